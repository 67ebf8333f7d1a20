-- name: add_event
INSERT INTO events (id, thread_id, digest, received_at, source, delivery, kind, thread, sender, post, hash, data)
SELECT $1, coalesce(nullif($2, 0), (SELECT id FROM threads WHERE number = $3 AND repository_id = $4), 0),
       nullif($5, 0), $6, $7, $8, $9, $10, $11, $12, $13, $14
WHERE NOT EXISTS (SELECT 1 FROM digests WHERE digest = $5)
ON CONFLICT DO NOTHING;

-- name: add_undecided
INSERT INTO undecided (event_id, attempts) SELECT id, $2 FROM events WHERE id = $1;

-- name: requeue_event
INSERT INTO undecided (event_id, attempts, earlier)
SELECT event_id, 0, CASE WHEN outcome = 'waiting' THEN data END FROM rulings WHERE event_id = $1;

-- name: undecided_events
SELECT id, attempts, (SELECT replicas.id FROM replicas WHERE replicas.id = tried_by) AS tried_by,
       thread_id, received_at, source, delivery, kind, thread, sender, hash, data,
       0 AS turn, 0 AS decided_at, NULL AS outcome, NULL AS config_version, earlier AS ruling, NULL AS facts
FROM undecided CROSS JOIN events
WHERE id = event_id
ORDER BY event_id LIMIT $1;

-- LIMIT 1 keeps it from walking through all events to find the few undecided.
-- name: undecided_events.postgres
SELECT id, attempts, (SELECT replicas.id FROM replicas WHERE replicas.id = tried_by) AS tried_by,
       thread_id, received_at, source, delivery, kind, thread, sender, hash, data,
       0 AS turn, 0 AS decided_at, NULL AS outcome, NULL AS config_version, earlier AS ruling, NULL AS facts
FROM undecided CROSS JOIN LATERAL (SELECT * FROM events WHERE id = event_id LIMIT 1) AS event
ORDER BY event_id LIMIT $1;

-- name: suspect_events
UPDATE undecided SET attempts = attempts + 1
WHERE attempts < $1 AND event_id IN (SELECT event_id FROM undecided ORDER BY event_id LIMIT $2);

-- name: count_attempt
UPDATE undecided SET attempts = attempts + 1, tried_by = $2 WHERE event_id = $1;

-- name: remove_undecided
DELETE FROM undecided WHERE event_id = $1;

-- name: add_ruling
INSERT INTO rulings (event_id, turn, decided_at, outcome, config_version, data, facts) VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: add_thread
INSERT INTO threads (number, repository_id, repository, kind) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING;

-- A duplicate has no row in events, and so adds nothing. $4 is the key of the comment that the event is an echo of.
-- $5 is a repository that is not served by its name, or 0. It may still be served by an earlier one.
-- name: add_text
INSERT INTO texts (thread_id, post, hash, editor, last_event_id, body)
SELECT thread_id, post, hash, $2, id, $3 FROM events
WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM outbox WHERE outbox.thread_id = events.thread_id
                                                     AND outbox.kind = 'comment' AND key = $4 AND text IS NOT NULL)
  AND ($5 = 0 OR EXISTS (SELECT 1 FROM repositories WHERE repositories.id = $5))
ON CONFLICT (thread_id, post, hash) DO UPDATE SET last_event_id = $1, editor = coalesce(texts.editor, $2);

-- name: add_opening_text
INSERT INTO texts (thread_id, post, hash, last_event_id, body)
SELECT thread_id, 'opening', $2, id, $3 FROM events WHERE id = $1
ON CONFLICT (thread_id, post, hash) DO UPDATE SET last_event_id = $1;

-- name: strip_event
UPDATE events SET data = NULL WHERE id = $1;

-- name: strip_text
DELETE FROM texts
WHERE (thread_id, post, hash) = (SELECT thread_id, post, hash FROM events WHERE id = $1)
  AND NOT EXISTS (SELECT 1 FROM posts WHERE posts.thread_id = texts.thread_id AND posts.post = texts.post AND posts.hash = texts.hash);

-- name: blame_events
UPDATE undecided SET attempts = CASE WHEN attempts < $2 THEN $2 ELSE attempts END, tried_by = nullif(tried_by, $3)
WHERE event_id IN (SELECT event_id FROM undecided ORDER BY event_id LIMIT $1);

-- name: remove_ruling
DELETE FROM rulings WHERE event_id = $1;

-- name: set_aside
INSERT INTO set_aside (subject, event_id) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: release_subject
DELETE FROM set_aside WHERE event_id = $1;

-- name: thread_of_event
SELECT thread_id FROM events WHERE id = $1;

-- name: text_of_version
SELECT body FROM texts WHERE thread_id = $1 AND post = $2 AND hash = $3;

-- name: event_by_id
SELECT id, thread_id, received_at, source, delivery, kind, thread, sender, hash, events.data,
       turn, decided_at, outcome, config_version, rulings.data AS ruling, facts, 0 AS attempts, 0 AS tried_by
FROM events LEFT JOIN rulings ON event_id = id WHERE id = $1;

-- name: events_by_turn
SELECT id, thread_id, received_at, source, delivery, kind, thread, sender, hash, events.data,
       turn, decided_at, outcome, config_version, rulings.data AS ruling, facts, 0 AS attempts, 0 AS tried_by
FROM (SELECT * FROM rulings WHERE turn > $1 ORDER BY turn LIMIT $2) AS rulings LEFT JOIN events ON id = event_id
ORDER BY turn;

-- "+ 0" keeps a search on its index, where the order of ids would tempt the planner into a scan.
-- name: events_of_thread
SELECT id, thread_id, received_at, source, delivery, kind, thread, sender, hash, events.data,
       turn, decided_at, outcome, config_version, rulings.data AS ruling, facts, 0 AS attempts, 0 AS tried_by
FROM events LEFT JOIN rulings ON event_id = id
WHERE id IN (SELECT id FROM events WHERE thread_id = $1 AND id + 0 > $2 ORDER BY id + 0 LIMIT $3) ORDER BY id + 0;

-- name: history_of_thread
SELECT id, thread_id, received_at, source, delivery, kind, thread, sender, hash, events.data,
       turn, decided_at, outcome, config_version, rulings.data AS ruling, facts, 0 AS attempts, 0 AS tried_by
FROM events LEFT JOIN rulings ON event_id = id
WHERE thread_id = $1 AND outcome || '' <> 'parked' AND turn + 0 < $2 ORDER BY turn + 0 LIMIT $3;

-- name: last_event_of_thread
SELECT max(id + 0) FROM events WHERE thread_id = $1 AND digest IS NOT NULL;

-- name: journal_extent
SELECT (SELECT max(id) FROM events) AS last_event, (SELECT max(turn) FROM rulings) AS last_turn,
       (SELECT min(event_id) FROM undecided) AS first_undecided, (SELECT max(event_id) FROM undecided) AS last_undecided,
       (SELECT received_at FROM events WHERE id = (SELECT min(event_id) FROM undecided)) AS undecided_since;

-- name: later_refusals_of_post
SELECT later.id FROM events AS first, events AS later
WHERE first.id = $1 AND later.thread_id = first.thread_id AND later.id + 0 > $1 AND later.post = first.post
  AND later.data IS NOT NULL AND (SELECT outcome FROM rulings WHERE event_id = later.id) = 'refused';

-- name: refusals_since
SELECT id FROM events WHERE received_at >= $1 AND post IS NOT NULL AND data IS NOT NULL
  AND (SELECT outcome FROM rulings WHERE event_id = events.id) = 'refused';
