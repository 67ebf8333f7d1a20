-- The statements of reports.c take the time as $1.

-- name: journal_status
SELECT (SELECT count(*) FROM undecided) AS undecided,
       (SELECT count(*) FROM rulings WHERE outcome = 'parked') AS parked,
       (SELECT received_at FROM events ORDER BY id DESC LIMIT 1) AS last_event_at;

-- Notices in an inbox wait for their agent, not for the router.
-- name: outbox_status
SELECT count(*) FILTER (WHERE state <> 'parked' AND lane NOT LIKE 'inbox:%') AS pending,
       count(*) FILTER (WHERE state = 'parked') AS parked
FROM outbox WHERE ended_at IS NULL;

-- The two ranges step over the inboxes, however full they are.
-- name: outbox_status.sqlite
SELECT (SELECT count(*) FROM outbox WHERE ended_at IS NULL AND state <> 'parked' AND lane < 'inbox:')
       + (SELECT count(*) FROM outbox WHERE ended_at IS NULL AND state <> 'parked' AND lane >= 'inbox;') AS pending,
       (SELECT count(*) FROM outbox WHERE state = 'parked') AS parked;

-- name: unrouted_by_sender
SELECT name AS sender, count AS findings, last_at FROM tallies WHERE kind = 'unrouted'
ORDER BY last_at DESC LIMIT 20;

-- name: overflow_by_owner
SELECT name AS owner, count, last_at FROM tallies WHERE kind = 'overflow' ORDER BY last_at DESC LIMIT 20;

-- A lane with nothing left to send is no longer failing.
-- name: troubled_lanes
SELECT name, failing AS is_failing, CASE WHEN blocked_until > $1 THEN throttled ELSE 0 END AS is_throttled,
       CASE WHEN blocked_until > $1 THEN blocked_until END AS resumes_at, cause
FROM lanes
WHERE (blocked_until > $1 OR failing <> 0)
  AND (blocked_until > $1 AND throttled <> 0
       OR EXISTS (SELECT 1 FROM outbox WHERE lane = lanes.name AND ended_at IS NULL AND state <> 'parked'))
ORDER BY throttled, name LIMIT 20;

-- name: live_replicas
SELECT count(*) FROM replicas WHERE seen_at >= $1;

-- name: rule_hits
SELECT name, count AS hits, last_at AS last_hit_at FROM tallies WHERE kind = 'rule';

-- name: tally_count
SELECT count, last_at FROM tallies WHERE kind = $1 AND name = $2;

-- Under a backlog the newest are all queued, so those that ended last are taken too.
-- name: recent_handoff_times
SELECT agent, acknowledged_at - created_at AS acknowledging, CASE WHEN state = 'resolved' THEN ended_at - created_at END AS resolving
FROM handoffs
WHERE leader IS NULL AND serial IN (
    SELECT serial FROM (SELECT serial FROM handoffs ORDER BY serial DESC LIMIT 1000) AS newest
    UNION
    SELECT serial FROM (SELECT serial FROM handoffs WHERE kept_since IS NOT NULL
                        ORDER BY kept_since DESC LIMIT 1000) AS ended);

-- name: oldest_pending_effect
SELECT $1 - created_at AS age FROM outbox
WHERE id = (SELECT min(id) FILTER (WHERE state <> 'parked' AND lane NOT LIKE 'inbox:%')
            FROM outbox WHERE ended_at IS NULL);

-- name: oldest_pending_effect.sqlite
SELECT $1 - min(created_at) AS age FROM outbox
WHERE id IN (SELECT min(id) FROM outbox INDEXED BY outbox_by_lane
             WHERE ended_at IS NULL AND state <> 'parked' AND lane < 'inbox:'
             UNION ALL
             SELECT min(id) FROM outbox INDEXED BY outbox_by_lane
             WHERE ended_at IS NULL AND state <> 'parked' AND lane >= 'inbox;');

-- Closing or deleting a thread is how a person settles an escalation.
-- name: workloads
SELECT state, agent, count(*) AS handoffs, count(*) FILTER (WHERE overdue = 1) AS overdue
FROM handoffs WHERE state IN ('queued', 'open', 'acknowledged') GROUP BY state, agent
UNION ALL
SELECT state, agent, count(*), 0 FROM handoffs
WHERE state = 'escalated' AND (SELECT is_settled FROM threads WHERE threads.id = thread_id) = 0 GROUP BY state, agent;
