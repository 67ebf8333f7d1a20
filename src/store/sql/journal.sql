-- name: add_event
INSERT INTO events (thread_id, digest, received_at, source, delivery, kind, thread, sender, data)
VALUES ($1, nullif($2, 0), $3, $4, $5, $6, $7, $8, $9)
ON CONFLICT DO NOTHING
RETURNING id;

-- RETURNING would have SQLite build a temporary table for each delivery.
-- name: add_event.sqlite
INSERT INTO events (thread_id, digest, received_at, source, delivery, kind, thread, sender, data)
VALUES ($1, nullif($2, 0), $3, $4, $5, $6, $7, $8, $9)
ON CONFLICT DO NOTHING;

-- name: add_undecided
INSERT INTO undecided (event_id) VALUES ($1);

-- name: undecided_events
SELECT id, attempts, (SELECT replicas.id FROM replicas WHERE replicas.id = tried_by) AS tried_by,
       thread_id, received_at, source, delivery, kind, thread, sender, data
FROM undecided CROSS JOIN events
WHERE id = event_id
ORDER BY event_id LIMIT $1;

-- LIMIT 1 keeps it from walking through all events to find the few undecided.
-- name: undecided_events.postgres
SELECT id, attempts, (SELECT replicas.id FROM replicas WHERE replicas.id = tried_by) AS tried_by,
       thread_id, received_at, source, delivery, kind, thread, sender, data
FROM undecided CROSS JOIN LATERAL (SELECT * FROM events WHERE id = event_id LIMIT 1) AS event
ORDER BY event_id LIMIT $1;

-- name: oldest_undecided
SELECT received_at FROM events WHERE id = (SELECT min(event_id) FROM undecided);

-- name: suspect_events
UPDATE undecided SET attempts = attempts + 1
WHERE attempts < $1 AND event_id IN (SELECT event_id FROM undecided ORDER BY event_id LIMIT $2);

-- name: count_attempt
UPDATE undecided SET attempts = attempts + 1, tried_by = nullif($2, 0) WHERE event_id = $1;

-- name: remove_undecided
DELETE FROM undecided WHERE event_id = $1;

-- name: add_ruling
INSERT INTO rulings (event_id, decided_at, outcome, config_version, data) VALUES ($1, $2, $3, $4, $5);
