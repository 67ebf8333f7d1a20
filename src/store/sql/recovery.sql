-- name: sweep_state
SELECT read_to, due_at, blocked_until,
       CASE WHEN owner <> $1 AND owner IN (SELECT id FROM replicas) THEN 1 ELSE 0 END AS taken,
       (SELECT created_at FROM rj_router) AS created_at, (SELECT max(id) FROM events) AS last_event
FROM sweep;

-- name: set_read_to
UPDATE sweep SET read_to = $1;

-- name: move_marks
UPDATE sweep SET older_mark = newer_mark, newer_mark = $1, marked_at = $2 WHERE marked_at <= $3;

-- name: fail_sweep
UPDATE sweep SET cause = $1, blocked_until = $2;

-- name: assign_sweep
UPDATE sweep SET owner = nullif($1, 0), due_at = $2;

-- name: finish_sweep
UPDATE sweep SET finished_at = $1, recovered = $2, cause = NULL;

-- name: add_missed
INSERT INTO missed (guid, attempt_id, event, delivered_at, was_accepted, comment_in)
VALUES ($1, $2, $3, $4, $5, nullif($6, 0))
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

-- What was accepted once, or has been passed over before, is not taken for an echo.
-- name: next_missed
SELECT guid, attempt_id, event, delivered_at, asks,
       CASE WHEN was_accepted = 0 AND post IS NULL THEN comment_in END AS comment_in
FROM missed
WHERE state = 'wanted' AND (delivered_at, attempt_id) > ($1, $2)
ORDER BY delivered_at, attempt_id LIMIT 1;

-- The condition on text is that of the index outbox_to_prune.
-- name: due_echoes
SELECT id, ended_at, count(*) OVER () AS due FROM outbox
WHERE ended_at >= $3 AND text IS NOT NULL AND echo_is_due = 1 AND comment_id IS NOT NULL
  AND (SELECT repository_id FROM threads
       WHERE threads.id = outbox.thread_id AND CASE WHEN threads.kind = 'discussion' THEN 1 ELSE 0 END = $2) = $1
  AND (SELECT 1 FROM events WHERE events.thread_id = outbox.thread_id AND post = 'comment:' || comment_id LIMIT 1) IS NULL
ORDER BY ended_at LIMIT 1;

-- name: count_wanted_comments
SELECT count(*) FROM missed WHERE state = 'wanted' AND delivered_at >= $3 AND comment_in = $1 AND event = $2;

-- name: pass_over_echo
UPDATE missed SET state = 'echo', (thread_id, post) = (SELECT thread_id, 'comment:' || comment_id FROM outbox WHERE id = $2)
WHERE guid = $1;

-- name: settle_echo
UPDATE outbox SET echo_is_due = 0 WHERE id = $1;

-- An echo is stored although another delivery was taken for it, or a comment is lost and may have been such an echo.
-- Any that was passed over in that repository may be the odd one.
-- name: want_doubted_echoes
UPDATE missed SET state = 'wanted'
WHERE state = 'echo' AND delivered_at >= $1 AND comment_in IN (
    SELECT comment_in FROM missed AS doubt
    WHERE state IN ('echo', 'lost') AND delivered_at >= $1
      AND (state = 'lost' OR (SELECT 1 FROM events WHERE events.thread_id = doubt.thread_id AND events.post = doubt.post
                                                     AND kind LIKE '%.created' LIMIT 1) IS NOT NULL));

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
