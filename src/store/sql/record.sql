-- The three lists of handoffs take the same filters: three states, an agent, whether overdue, a sender and a
-- repository, each '' or 0 for any; then the serial to stay below and the number of rows.

-- Reads only the index, so it takes neither a sender nor a repository.
-- name: list_handoffs_by_state
SELECT serial FROM handoffs
WHERE state IN ($1, $2, $3) AND ($4 = '' OR agent = $4) AND overdue >= $5 AND $6 = '' AND $7 = '' AND serial + 0 < $8
ORDER BY serial + 0 DESC LIMIT $9;

-- name: list_handoffs_down_to
SELECT serial FROM handoffs
WHERE serial >= $10 AND serial < $8
  AND ($1 = '' OR state IN ($1, $2, $3)) AND ($4 = '' OR agent = $4) AND overdue + 0 >= $5
  AND ($6 = '' OR lower(sender) = lower($6))
  AND ($7 = '' OR (SELECT lower(repository) FROM threads WHERE threads.id = thread_id) = lower($7))
ORDER BY serial DESC LIMIT $9;

-- name: list_handoffs_of_thread
SELECT serial FROM handoffs
WHERE thread_id = $10 AND serial + 0 < $8
  AND ($1 = '' OR state IN ($1, $2, $3)) AND ($4 = '' OR agent = $4) AND overdue + 0 >= $5
  AND ($6 = '' OR lower(sender) = lower($6))
  AND ($7 = '' OR (SELECT lower(repository) FROM threads WHERE threads.id = thread_id) = lower($7))
ORDER BY serial + 0 DESC LIMIT $9;

-- name: last_handoff_serial
SELECT max(serial) FROM handoffs;

-- name: handoff_serial
SELECT serial FROM handoffs WHERE id = $1;

-- name: handoff_record
SELECT handoffs.id, state, agent, sender, created_at, acknowledged_at, ended_at, handoffs.data,
       due_at + (SELECT postponed FROM rj_router WHERE one = 1) AS due_at, repository, number, threads.data AS thread_data
FROM handoffs CROSS JOIN threads WHERE serial = $1 AND threads.id = thread_id;

-- name: thread_by_name
SELECT id, repository, number, title, data FROM threads WHERE number = $2 AND lower(repository) = lower($1)
ORDER BY id DESC LIMIT 1;

-- name: event_ids_of_thread
SELECT id FROM events WHERE thread_id = $1 AND id + 0 > $2 ORDER BY id + 0 LIMIT $3;

-- name: some_webhook_of_thread
SELECT data FROM events WHERE thread_id = $1 AND digest IS NOT NULL AND data IS NOT NULL LIMIT 1;

-- name: event_record
SELECT id, received_at, source, delivery, kind, thread, sender, events.data,
       decided_at, outcome, config_version, rulings.data AS ruling
FROM events LEFT JOIN rulings ON event_id = id WHERE id = $1;

-- name: effects_of_events
SELECT * FROM outbox WHERE thread_id = $1 AND coalesce(event_id, 0) BETWEEN $2 AND $3
ORDER BY event_id NULLS FIRST, id;
