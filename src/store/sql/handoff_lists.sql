-- The three lists of handoffs take the same filters: three states, an agent, whether overdue, a sender and a
-- repository, each '' or 0 for any; then the serial to stay below, the number of rows, and whether to leave out
-- settled threads.

-- Reads only the index unless it tests threads, so it takes neither a sender nor a repository.
-- name: list_handoffs_by_state
SELECT serial, (SELECT id FROM handoffs WHERE handoffs.serial = found.serial) AS id
FROM (SELECT serial FROM handoffs
      WHERE state IN ($1, $2, $3) AND ($4 = '' OR coalesce(agent, '(none)') = $4) AND overdue >= $5
        AND $6 = '' AND $7 = '' AND serial + 0 < $8
        AND ($10 = 0 OR (SELECT is_settled FROM threads WHERE threads.id = thread_id) = 0)
      ORDER BY serial + 0 DESC LIMIT $9) AS found
ORDER BY serial DESC;

-- name: list_handoffs_down_to
SELECT serial, id FROM handoffs
WHERE serial >= $11 AND serial < $8
  AND ($1 = '' OR state IN ($1, $2, $3)) AND ($4 = '' OR coalesce(agent, '(none)') = $4) AND overdue + 0 >= $5
  AND ($6 = '' OR lower(sender) = lower($6))
  AND ($7 = '' OR (SELECT lower(repository) FROM threads WHERE threads.id = thread_id) = lower($7))
  AND ($10 = 0 OR (SELECT is_settled FROM threads WHERE threads.id = thread_id) = 0)
ORDER BY serial DESC LIMIT $9;

-- name: list_handoffs_of_thread
SELECT serial, id FROM handoffs
WHERE thread_id = $11 AND serial + 0 < $8
  AND ($1 = '' OR state IN ($1, $2, $3)) AND ($4 = '' OR coalesce(agent, '(none)') = $4) AND overdue + 0 >= $5
  AND ($6 = '' OR lower(sender) = lower($6))
  AND ($7 = '' OR (SELECT lower(repository) FROM threads WHERE threads.id = thread_id) = lower($7))
  AND ($10 = 0 OR (SELECT is_settled FROM threads WHERE threads.id = thread_id) = 0)
ORDER BY serial + 0 DESC LIMIT $9;

-- These two take an agent, the lowest serial, the one to stay below and the number of rows.
-- name: list_handoffs_of_agent
SELECT serial, id FROM handoffs
WHERE serial >= $2 AND serial < $3 AND lower($1) IN (lower(agent), lower(sender))
ORDER BY serial DESC LIMIT $4;

-- name: list_unfinished_of_agent
SELECT serial, id FROM handoffs
WHERE state IN ('queued', 'open', 'acknowledged') AND serial + 0 >= $2 AND serial + 0 < $3
  AND lower($1) IN (lower(agent), lower(sender))
ORDER BY serial + 0 DESC LIMIT $4;

-- For an OR over two indexes PostgreSQL would read the whole table, since its bitmap scans are off.
-- name: list_handoffs_of_chain
SELECT serial, id
FROM (SELECT serial, id, state FROM handoffs WHERE id = $1 UNION SELECT serial, id, state FROM handoffs WHERE chain = $1) AS members
WHERE ($2 = 0 OR state || '' IN ('queued', 'open', 'acknowledged')) AND serial + 0 < $3
ORDER BY serial + 0 DESC LIMIT $4;

-- An open pull request with nothing unfinished is soon escalated as stalled, so it needs no test of its own.
-- name: chain_goes_on
SELECT 1
FROM (SELECT state, thread_id FROM handoffs WHERE id = $1 UNION ALL SELECT state, thread_id FROM handoffs WHERE chain = $1) AS members
WHERE state || '' IN ('queued', 'open', 'acknowledged', 'joined')
   OR state || '' = 'escalated' AND (SELECT is_settled FROM threads WHERE threads.id = thread_id) = 0
LIMIT 1;

-- name: last_handoff_serial
SELECT max(serial) FROM handoffs;
