-- What migrations/2.c needs.

-- name: count_rows_to_convert
SELECT (SELECT count(*) FROM events) + (SELECT count(*) FROM handoffs) + (SELECT count(*) FROM threads);

-- name: events_to_convert
SELECT id, thread_id, data FROM events WHERE id > $1 ORDER BY id LIMIT $2;

-- name: handoffs_to_convert
SELECT serial AS id, thread_id, data FROM handoffs WHERE serial > $1 ORDER BY serial LIMIT $2;

-- name: threads_to_convert
SELECT id, id AS thread_id, number, repository, title, data, (SELECT own_login FROM rj_router) AS own_login,
       (SELECT string_agg(hash || ' ' || editor, chr(10)) FROM texts WHERE thread_id = id AND post = 'opening') AS versions
FROM threads WHERE id > $1 ORDER BY id LIMIT $2;

-- name: threads_to_convert.sqlite
SELECT id, id AS thread_id, number, repository, title, data, (SELECT own_login FROM rj_router) AS own_login,
       (SELECT group_concat(hash || ' ' || editor, char(10)) FROM texts WHERE thread_id = id AND post = 'opening') AS versions
FROM threads WHERE id > $1 ORDER BY id LIMIT $2;

-- name: convert_text
INSERT INTO texts (thread_id, post, hash, editor, last_event_id, body) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (thread_id, post, hash) DO UPDATE SET last_event_id = $5, editor = coalesce(texts.editor, $4)
WHERE $5 > texts.last_event_id;

-- name: convert_event
UPDATE events SET post = $2, hash = $3, data = $4 WHERE id = $1;

-- name: convert_post
INSERT INTO posts (thread_id, post, hash, hash_at, trusted, has_block, data) VALUES ($1, $2, $3, $4, $5, $6, '{}')
ON CONFLICT (thread_id, post) DO UPDATE SET hash = $3, hash_at = $4, trusted = $5, has_block = $6;

-- name: convert_handoff
UPDATE handoffs SET post = $2, findings = $3, data = $4 WHERE serial = $1;

-- name: convert_thread
UPDATE threads SET state = $2, is_settled = CASE $2 WHEN 'open' THEN 0 ELSE 1 END, data = $3 WHERE id = $1;

-- The newest thread has the last word.
-- name: convert_repository
INSERT INTO repositories (id, name, installation) VALUES ($1, $2, $3)
ON CONFLICT (id) DO UPDATE SET name = $2, installation = $3;

-- Made-up discussions could share a number. The first keeps it.
-- name: identify_thread
UPDATE threads SET repository_id = $2, number = $3, repository = CASE repository WHEN '' THEN $4 ELSE repository END
WHERE id = $1 AND repository_id IS NULL AND NOT EXISTS (SELECT 1 FROM threads WHERE number = $3 AND repository_id = $2);

-- name: forget_deleted_texts
DELETE FROM texts
WHERE EXISTS (SELECT 1 FROM posts WHERE posts.thread_id = texts.thread_id AND posts.post = texts.post
                                    AND data LIKE '%"deleted":true%')
   OR thread_id IN (SELECT thread_id FROM events WHERE kind = 'discussion.deleted');

-- name: set_migrated_at
UPDATE rj_router SET migrated_at = $1;

-- name: advance_thread_ids.postgres
SELECT setval(pg_get_serial_sequence('threads', 'id'), max(id)) FROM threads HAVING max(id) > 0;
