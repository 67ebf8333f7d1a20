-- A notice that has been handed out is "waiting": its lease ends at due_at.

-- name: inbox_notice
SELECT * FROM outbox WHERE kind || '' = 'inbox' AND key = $2 AND agent = $1;

-- name: end_leases
UPDATE outbox
SET state = CASE WHEN attempts >= $3 THEN 'parked' ELSE 'ready' END, due_at = 0,
    first_failed_at = coalesce(first_failed_at, $2), cause = 'it was handed out, but not confirmed'
WHERE lane = $1 AND state = 'waiting' AND due_at <= $2 AND ended_at IS NULL;

-- name: next_notice
SELECT * FROM outbox AS notice
WHERE lane = $1 AND state = 'ready' AND due_at = 0 AND ended_at IS NULL
  AND NOT EXISTS (SELECT 1 FROM outbox AS earlier
                  WHERE earlier.thread_id = notice.thread_id AND earlier.kind = 'inbox'
                    AND earlier.agent = notice.agent AND earlier.id < notice.id
                    AND earlier.state IN ('ready', 'waiting'))
ORDER BY priority, id LIMIT 1;

-- name: lease_notice
UPDATE outbox
SET state = 'waiting', due_at = $3, cause = 'it was handed out', attempts = attempts + 1,
    first_tried_at = coalesce(first_tried_at, $2)
WHERE id = $1;

-- name: inbox_depths
SELECT agent, count(*) AS notices FROM outbox
WHERE ended_at IS NULL AND lane LIKE 'inbox:%' AND state <> 'parked' GROUP BY agent;

-- The range is all that starts with "inbox:", and needs only the index.
-- name: inbox_depths.sqlite
SELECT substr(lane, 7) AS agent, count(*) AS notices FROM outbox INDEXED BY outbox_by_lane
WHERE ended_at IS NULL AND lane >= 'inbox:' AND lane < 'inbox;' AND state <> 'parked' GROUP BY lane;

-- name: spent_leases
SELECT id, thread_id, kind, 0 AS owner FROM outbox
WHERE lane = $1 AND state = 'waiting' AND due_at <= $2 AND ended_at IS NULL AND attempts >= $3;
