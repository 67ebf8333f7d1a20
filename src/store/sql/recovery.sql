-- name: sweep_state
SELECT read_to, due_at, blocked_until,
       CASE WHEN owner <> $1 AND owner IN (SELECT id FROM replicas) THEN 1 ELSE 0 END AS taken,
       (SELECT created_at FROM rj_router) AS created_at, (SELECT max(id) FROM events) AS last_event
FROM sweep;

-- name: set_read_to
UPDATE sweep SET read_to = $1;

-- name: set_hook_is_down
UPDATE sweep SET hook_is_down = $1;

-- name: hook_is_down
SELECT hook_is_down FROM sweep;

-- name: move_marks
UPDATE sweep SET older_mark = newer_mark, newer_mark = $1, marked_at = $2 WHERE marked_at <= $3;

-- name: fail_sweep
UPDATE sweep SET cause = $1, blocked_until = $2;

-- name: assign_sweep
UPDATE sweep SET owner = nullif($1, 0), due_at = $2;

-- name: finish_sweep
UPDATE sweep SET finished_at = $1, recovered = $2, cause = NULL;

-- name: add_missed
INSERT INTO missed (guid, attempt_id, event, delivered_at, was_accepted, repository_id, action)
VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT (guid) DO UPDATE
SET attempt_id = CASE WHEN missed.attempt_id > $2 THEN $2 ELSE missed.attempt_id END,
    delivered_at = CASE WHEN missed.attempt_id > $2 THEN $4 ELSE missed.delivered_at END, was_accepted = missed.was_accepted | $5
WHERE missed.state = 'wanted';

-- name: count_accepted_missed
SELECT count(*) FROM missed WHERE state = 'wanted' AND was_accepted = 1;

-- ARRAY and IS TRUE rule out a join, which could read the events once for each missed delivery.
-- name: drop_stored_missed
DELETE FROM missed
WHERE state = 'wanted' AND guid = ANY (ARRAY(
    SELECT delivery FROM events
    WHERE id > (SELECT older_mark FROM sweep)
      AND (delivery IN (SELECT guid FROM missed WHERE state = 'wanted')) IS TRUE));

-- name: drop_stored_missed.sqlite
DELETE FROM missed
WHERE state = 'wanted' AND guid IN (
    SELECT delivery FROM events
    WHERE id > (SELECT older_mark FROM sweep));

-- name: forget_missed
DELETE FROM missed WHERE state IN ('stored', 'lost', 'echo') AND delivered_at < $1;

-- name: next_missed
SELECT guid, attempt_id, event, delivered_at, asks, passed_in FROM missed
WHERE state = 'wanted' AND (delivered_at, attempt_id) > ($1, $2)
ORDER BY delivered_at, attempt_id LIMIT 1;

-- name: set_missed
UPDATE missed SET state = $2, asks = $3 WHERE guid = $1;

-- name: count_wanted
SELECT count(*) FROM missed WHERE state = 'wanted';

-- name: recovery_status
SELECT CASE WHEN owner IN (SELECT id FROM replicas) THEN 1 ELSE 0 END AS is_sweeping,
       finished_at AS last_sweep_at, recovered, cause,
       (SELECT count(*) FROM missed WHERE state = 'wanted') AS wanted,
       (SELECT count(*) FROM missed WHERE state = 'lost') AS lost
FROM sweep;

-- name: add_missed_hint
INSERT INTO missed (guid, attempt_id, event, delivered_at, state) VALUES ($1, $2, $3, $4, 'stored') ON CONFLICT DO NOTHING;
