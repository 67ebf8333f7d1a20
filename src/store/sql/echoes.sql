-- A read that lags can show the same change as new twice.
-- name: add_echo
INSERT INTO echoes (thread_id, action, subject, at, repository_id, event)
SELECT $1, $2, $3, $4, $5, $6
WHERE NOT EXISTS (SELECT 1 FROM echoes WHERE thread_id = $1 AND action = $2 AND subject = $3 AND at > $7);

-- By place in the journal, since the clock may have been stepped between a write and its echo.
-- name: note_stored_echoes
UPDATE echoes SET is_stored = 1
WHERE is_stored = 0 AND thread_id IN (SELECT thread_id FROM events WHERE id > (SELECT older_mark FROM sweep))
  AND (SELECT 1 FROM events
       WHERE events.thread_id = echoes.thread_id AND kind LIKE '%.' || action AND id > (SELECT older_mark FROM sweep)
         AND (subject IN ('', post) OR replace(data, subject, '') <> data) LIMIT 1) IS NOT NULL;

-- name: note_fetched_echo
UPDATE echoes SET is_stored = 1
WHERE thread_id = (SELECT id FROM threads WHERE number = $1 AND repository_id = $2) AND $3 LIKE '%.' || action AND subject = $4;

-- What was accepted once, or has been passed over before, is not taken for an echo.
-- name: possible_echoes
SELECT repository_id, event, action, delivered_at FROM missed
WHERE state = 'wanted' AND was_accepted = 0 AND passed_in IS NULL AND action IS NOT NULL
  AND repository_id IN (SELECT repository_id FROM echoes WHERE at >= $1)
ORDER BY repository_id, event, action, delivered_at;

-- name: due_echoes
SELECT at FROM echoes
WHERE at BETWEEN $4 AND $5 AND repository_id = $1 AND event = $2 AND action = $3 AND is_stored = 0 AND passed_in IS NULL
ORDER BY at;

-- name: settle_echoes
UPDATE echoes SET passed_in = $6
WHERE at BETWEEN $4 AND $5 AND repository_id = $1 AND event = $2 AND action = $3 AND is_stored = 0 AND passed_in IS NULL;

-- name: pass_over_echoes
UPDATE missed SET state = 'echo', passed_in = $4
WHERE state = 'wanted' AND was_accepted = 0 AND passed_in IS NULL AND repository_id = $1 AND event = $2 AND action = $3;

-- An echo is stored although another delivery was taken for it, or a delivery is lost that may have been such an echo.
-- name: want_doubted_echoes
UPDATE missed SET state = 'wanted'
WHERE state = 'echo' AND delivered_at >= $1
  AND ((repository_id, event, action, passed_in) IN (SELECT repository_id, event, action, passed_in FROM echoes WHERE is_stored = 1)
       OR (repository_id, event, action) IN (SELECT repository_id, event, action FROM missed WHERE state = 'lost' AND delivered_at >= $1));

-- name: forget_echoes
DELETE FROM echoes WHERE at < $1;
