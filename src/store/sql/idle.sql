-- name: idle_schedule
SELECT (SELECT idle_due_at FROM threads WHERE idle_due_at IS NOT NULL ORDER BY idle_due_at LIMIT 1) AS next_at, idle_scan
FROM rj_router WHERE one = 1;

-- name: set_idle_rules
UPDATE rj_router SET idle_rules = $1, idle_scan = 1 WHERE idle_rules <> $1;

-- name: set_idle_scan
UPDATE rj_router SET idle_scan = $1;

-- name: threads_to_scan
SELECT id FROM threads WHERE id >= $1 ORDER BY id LIMIT $2;

-- name: set_idle_due
UPDATE threads SET idle_due_at = nullif(CAST($2 AS BIGINT), 0) WHERE id = $1 AND coalesce(idle_due_at, 0) <> $2;

-- name: idle_threads
SELECT id FROM threads WHERE idle_due_at IS NOT NULL AND idle_due_at <= $1 ORDER BY idle_due_at LIMIT $2;

-- name: idle_look_up_under_way
SELECT 1 FROM outbox
WHERE ended_at + 0 IS NULL AND kind || '' = 'look_up' AND priority = $1 AND state || '' IN ('ready', 'sending') LIMIT 1;
