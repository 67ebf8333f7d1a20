-- What agents write through their tools.

-- name: last_event_of_thread
SELECT id, data FROM events
WHERE id = (SELECT max(id + 0) FROM events WHERE thread_id = $1 AND digest IS NOT NULL);

-- name: events_received_at
SELECT count(*) FROM events WHERE received_at = $1;

-- One that has not been sent yet stands for its repeats however old it is.
-- name: same_write
SELECT id FROM outbox
WHERE thread_id = $1 AND kind = $2 AND key LIKE $3 AND (created_at > $4 OR ended_at IS NULL)
  AND (state <> 'dropped' OR $5 = 1)
ORDER BY id DESC LIMIT 1;

-- name: set_event_of_effect
UPDATE outbox SET event_id = $2 WHERE id = $1;

-- name: progress_of_write
SELECT outbox.*, (SELECT data FROM rulings WHERE rulings.event_id = outbox.event_id) AS ruling,
       lanes.blocked_until, lanes.cause AS lane_cause
FROM outbox LEFT JOIN lanes ON lanes.name = outbox.lane WHERE outbox.id = $1;
