-- name: event_to_explain
SELECT id, thread_id, events.data AS event, decided_at, outcome, config_version, rulings.data AS ruling
FROM events LEFT JOIN rulings ON event_id = id WHERE id = $1;

-- name: events_decided_before
SELECT id FROM events CROSS JOIN rulings
WHERE thread_id = $1 AND event_id = id AND outcome <> 'parked' AND (decided_at, id) < ($2, $3)
ORDER BY decided_at, id LIMIT $4;
