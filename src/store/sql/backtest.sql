-- "+ 0" keeps a search on its index, where the order of ids would tempt the planner into a scan.

-- name: backtest_window
SELECT (SELECT min(id + 0) FROM events WHERE received_at >= $1) AS first_id, (SELECT max(id) FROM events) AS last_id;

-- The threads whose last event up to $3 lies from $1 to $2, so that each thread falls to just one range.
-- name: backtest_threads
SELECT id, thread_id, thread FROM events
WHERE id >= $1 AND id <= $2
  AND NOT EXISTS (SELECT 1 FROM events AS later WHERE later.thread_id = events.thread_id
                                                  AND later.id + 0 > events.id AND later.id + 0 <= $3)
ORDER BY id DESC;

-- name: backtest_event_ids
SELECT id FROM events WHERE thread_id = $1 AND id + 0 <= $2 ORDER BY id + 0;

-- name: backtest_event
SELECT received_at, source, events.data AS data, outcome FROM events LEFT JOIN rulings ON event_id = id WHERE id = $1;
