-- name: set_timer
INSERT INTO timers (thread_id, name, due_at) SELECT $1, $2, $3 - postponed FROM rj_router WHERE one = 1
ON CONFLICT (thread_id, name) DO UPDATE SET due_at = excluded.due_at;

-- name: clear_timer
DELETE FROM timers WHERE thread_id = $1 AND name = $2;

-- name: due_timers
SELECT thread_id, name FROM timers WHERE due_at <= $1 - (SELECT postponed FROM rj_router WHERE one = 1) ORDER BY due_at LIMIT $2;
