-- A chain has a part for each handoff that waits, and for each pull request. The lowest rank gives its stage.
-- $1 is the time after which a merge still shows. store/board.c names the stages' numbers.
-- $2 is a stage, or -1 for all; $3 the serial to stay above; $4 the rows for each stage.
-- name: board
WITH parts (serial, rank) AS (
    SELECT coalesce(chain_serial, serial), CASE state WHEN 'acknowledged' THEN 3 ELSE 4 END
    FROM handoffs WHERE state IN ('queued', 'open', 'acknowledged')
    UNION ALL
    SELECT coalesce(chain_serial, serial), 1 FROM handoffs
    WHERE state = 'escalated' AND (SELECT is_settled FROM threads WHERE threads.id = thread_id) = 0
    UNION ALL
    SELECT (SELECT serial FROM handoffs WHERE id = threads.chain),
           CASE stage WHEN 'under_review' THEN 2 WHEN 'draft' THEN 6 WHEN 'checks' THEN 7 WHEN 'failed' THEN 8 ELSE 9 END
    FROM threads WHERE stage IS NOT NULL
    UNION ALL
    SELECT (SELECT serial FROM handoffs WHERE id = threads.chain), 5 FROM threads WHERE merged_at IS NOT NULL AND merged_at > $1
), chains (serial, stage) AS (
    SELECT serial, CASE min(rank) WHEN 1 THEN 4 WHEN 3 THEN 1 WHEN 4 THEN 0 WHEN 5 THEN 5 WHEN 6 THEN 1 WHEN 7 THEN 2 WHEN 8 THEN 0 ELSE 3 END
    FROM parts WHERE serial IS NOT NULL GROUP BY serial
)
SELECT stage, count(*) AS total, 0 AS serial FROM chains GROUP BY stage
UNION ALL
SELECT stage, 0, serial
FROM (SELECT stage, serial, row_number() OVER (PARTITION BY stage ORDER BY serial) AS place
      FROM chains WHERE $4 > 0 AND CAST($2 AS BIGINT) IN (-1, stage) AND serial > $3) AS listed
WHERE place <= $4 ORDER BY serial;

-- name: handoff_of_serial
SELECT id FROM handoffs WHERE serial = $1;

-- name: pulls_of_chain
SELECT id FROM threads WHERE chain = $1 ORDER BY number + 0;

-- Each name is an hour, a measure and an agent. All hours have 13 digits.
-- name: measures_since
SELECT substr(name, 15) AS name, CAST(sum(count) AS BIGINT) AS amount FROM tallies WHERE kind = 'agent_hour' AND name >= $1
GROUP BY substr(name, 15);

-- name: measures_in_all
SELECT name, count AS amount FROM tallies WHERE kind = 'agent';

-- name: prune_measures
DELETE FROM tallies WHERE kind = 'agent_hour' AND name < $1;
