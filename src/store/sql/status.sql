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

-- name: unfinished_by_agent
SELECT state, agent, count(*) AS handoffs, count(*) FILTER (WHERE overdue = 1) AS overdue
FROM handoffs WHERE state IN ('queued', 'open', 'acknowledged') GROUP BY state, agent;

-- Closing or deleting a thread is how a person settles an escalation.
-- name: escalated_by_agent
SELECT state, agent, count(*) AS handoffs, 0 AS overdue
FROM handoffs CROSS JOIN threads
WHERE state = 'escalated' AND threads.id = thread_id AND threads.data::json ->> 'gone' IS NULL
  AND coalesce((threads.data::json ->> 'closed_at')::bigint, 0)
      <= coalesce((threads.data::json ->> 'reopened_at')::bigint, 0)
GROUP BY state, agent;

-- name: escalated_by_agent.sqlite
SELECT state, agent, count(*) AS handoffs, 0 AS overdue
FROM handoffs CROSS JOIN threads
WHERE state = 'escalated' AND threads.id = thread_id AND threads.data ->> 'gone' IS NULL
  AND coalesce(threads.data ->> 'closed_at', 0) <= coalesce(threads.data ->> 'reopened_at', 0)
GROUP BY state, agent;

-- name: unrouted_by_sender
SELECT name AS sender, count AS findings, last_at FROM tallies WHERE kind = 'unrouted'
ORDER BY last_at DESC LIMIT $1;

-- name: troubled_lanes
SELECT name, failing AS is_failing, CASE WHEN blocked_until > $1 THEN throttled ELSE 0 END AS is_throttled,
       CASE WHEN blocked_until > $1 THEN blocked_until END AS resumes_at, cause
FROM lanes WHERE blocked_until > $1 OR failing <> 0 ORDER BY throttled, name LIMIT $2;

-- name: live_replicas
SELECT count(*) FROM replicas WHERE seen_at >= $1;

-- name: rule_hits
SELECT name, count AS hits, last_at AS last_hit_at FROM tallies WHERE kind = 'rule';

-- name: tally_count
SELECT count, last_at FROM tallies WHERE kind = $1 AND name = $2;

-- Under a backlog the newest are all queued, so those that ended last are taken too.
-- name: recent_handoff_times
SELECT agent, created_at, acknowledged_at, CASE WHEN state = 'resolved' THEN ended_at END AS resolved_at
FROM handoffs
WHERE leader IS NULL AND serial IN (
    SELECT serial FROM (SELECT serial FROM handoffs ORDER BY serial DESC LIMIT $1) AS newest
    UNION
    SELECT serial FROM (SELECT serial FROM handoffs WHERE kept_since IS NOT NULL
                        ORDER BY kept_since DESC LIMIT $1) AS ended);

-- name: oldest_pending_effect
SELECT created_at FROM outbox
WHERE id = (SELECT min(id) FILTER (WHERE state <> 'parked' AND lane NOT LIKE 'inbox:%')
            FROM outbox WHERE ended_at IS NULL);

-- name: oldest_pending_effect.sqlite
SELECT min(created_at) FROM outbox
WHERE id IN (SELECT min(id) FROM outbox INDEXED BY outbox_by_lane
             WHERE ended_at IS NULL AND state <> 'parked' AND lane < 'inbox:'
             UNION ALL
             SELECT min(id) FROM outbox INDEXED BY outbox_by_lane
             WHERE ended_at IS NULL AND state <> 'parked' AND lane >= 'inbox;');
