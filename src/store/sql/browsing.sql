-- lists.c says what each scan_ statement takes.

-- name: scan_events
SELECT id, kind, source, sender, thread, delivery, (SELECT title FROM threads WHERE threads.id = thread_id) AS title,
       (SELECT repository FROM threads WHERE threads.id = thread_id) AS repository,
       coalesce(outcome, 'undecided') AS outcome
FROM events LEFT JOIN rulings ON event_id = id WHERE id < $1 ORDER BY id DESC LIMIT $2;

-- name: scan_events_of_thread
SELECT id, kind, source, sender, thread, delivery, (SELECT title FROM threads WHERE threads.id = thread_id) AS title,
       (SELECT repository FROM threads WHERE threads.id = thread_id) AS repository,
       coalesce(outcome, 'undecided') AS outcome
FROM events LEFT JOIN rulings ON event_id = id WHERE thread_id = $3 AND id + 0 < $1 ORDER BY id + 0 DESC LIMIT $2;

-- As a range, the outcome keeps PostgreSQL on its index even if it has seen only one.
-- name: scan_events_by_outcome
SELECT id, kind, source, sender, thread, delivery, (SELECT title FROM threads WHERE threads.id = thread_id) AS title,
       (SELECT repository FROM threads WHERE threads.id = thread_id) AS repository,
       outcome
FROM (SELECT outcome, event_id FROM rulings WHERE outcome >= $3 AND (outcome, event_id) < ($3, $1)
      ORDER BY outcome DESC, event_id DESC LIMIT $2) AS found CROSS JOIN events
WHERE id = event_id ORDER BY event_id DESC;

-- name: scan_events_by_outcome.sqlite
SELECT id, kind, source, sender, thread, delivery, (SELECT title FROM threads WHERE threads.id = thread_id) AS title,
       (SELECT repository FROM threads WHERE threads.id = thread_id) AS repository,
       outcome
FROM rulings CROSS JOIN events WHERE outcome = $3 AND event_id < $1 AND id = event_id ORDER BY event_id DESC LIMIT $2;

-- name: scan_undecided_events
SELECT id, kind, source, sender, thread, delivery, (SELECT title FROM threads WHERE threads.id = thread_id) AS title,
       (SELECT repository FROM threads WHERE threads.id = thread_id) AS repository,
       'undecided' AS outcome
FROM (SELECT event_id FROM undecided WHERE event_id < $1 ORDER BY event_id DESC LIMIT $2) AS found
     LEFT JOIN events ON id = event_id
ORDER BY event_id DESC;

-- name: count_events
SELECT count(*) FROM events;

-- name: count_events_by_outcome
SELECT (SELECT count(*) FROM rulings WHERE outcome = $1) + (SELECT count(*) FROM undecided WHERE $1 = 'undecided');

-- name: scan_effects
SELECT id, state, kind, agent, lane,
       (SELECT repository || '#' || number FROM threads WHERE threads.id = thread_id) AS thread
FROM outbox WHERE id < $1 ORDER BY id DESC LIMIT $2;

-- name: scan_unfinished_effects
SELECT id, state, kind, agent, lane,
       (SELECT repository || '#' || number FROM threads WHERE threads.id = thread_id) AS thread
FROM outbox WHERE ended_at + 0 IS NULL AND id < $1 ORDER BY id DESC LIMIT $2;

-- name: scan_parked_effects
SELECT id, state, kind, agent, lane,
       (SELECT repository || '#' || number FROM threads WHERE threads.id = thread_id) AS thread
FROM outbox WHERE state = 'parked' AND id < $1 ORDER BY id DESC LIMIT $2;

-- name: scan_dropped_effects
SELECT id, state, kind, agent, lane,
       (SELECT repository || '#' || number FROM threads WHERE threads.id = thread_id) AS thread
FROM outbox WHERE state = 'dropped' AND id < $1 ORDER BY id DESC LIMIT $2;

-- name: scan_effects_of_thread
SELECT id, state, kind, agent, lane,
       (SELECT repository || '#' || number FROM threads WHERE threads.id = thread_id) AS thread
FROM outbox WHERE thread_id = $3 AND id + 0 < $1 ORDER BY id + 0 DESC LIMIT $2;

-- name: scan_unfinished_effects_of_thread
SELECT id, state, kind, agent, lane,
       (SELECT repository || '#' || number FROM threads WHERE threads.id = thread_id) AS thread
FROM outbox WHERE thread_id = $3 AND state NOT IN ('done', 'dropped') AND id + 0 < $1 ORDER BY id + 0 DESC LIMIT $2;

-- name: offer_is_current
SELECT count(*) FROM handoffs WHERE id = $1 AND agent = $2 AND state IN ('open', 'acknowledged');

-- Naming the states lets it use their index.
-- name: agent_has_handoffs
SELECT 1 FROM handoffs
WHERE state IN ('queued', 'open', 'acknowledged', 'resolved', 'escalated', 'cancelled', 'joined') AND agent = $1
LIMIT 1;
