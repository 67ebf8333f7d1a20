-- $1 is the time after which a merge still shows. store/board.h names the stages' numbers.
-- $2 is a stage, or -1 for all; $3 the serial to stay above; $4 the rows for each stage.
-- A chain has a part for each handoff that waits and for each pull request, and the lowest rank gives its stage.
-- Most chains are one handoff, of which the index of states says enough. Only the others are grouped.
-- name: board
WITH later AS MATERIALIZED (
    SELECT serial, chain_serial FROM handoffs
    WHERE chain_serial IS NOT NULL AND state || '' IN ('queued', 'open', 'acknowledged', 'escalated')
), pulls (serial, rank) AS MATERIALIZED (
    SELECT (SELECT serial FROM handoffs WHERE id = threads.chain),
           CASE stage WHEN 'under_review' THEN 2 WHEN 'draft' THEN 6 WHEN 'checks' THEN 7 WHEN 'failed' THEN 8 ELSE 9 END
    FROM threads WHERE stage IS NOT NULL
    UNION ALL
    SELECT (SELECT serial FROM handoffs WHERE id = threads.chain), 5 FROM threads WHERE merged_at IS NOT NULL AND merged_at > $1
), members (serial) AS MATERIALIZED (
    SELECT serial FROM later UNION SELECT chain_serial FROM later UNION SELECT serial FROM pulls WHERE serial IS NOT NULL
    UNION SELECT serial FROM handoffs WHERE state = 'escalated'
), parts (serial, rank) AS (
    SELECT coalesce(chain_serial, handoffs.serial), CASE state WHEN 'escalated' THEN 1 WHEN 'acknowledged' THEN 3 ELSE 4 END
    FROM members CROSS JOIN handoffs
    WHERE handoffs.serial = members.serial
      AND (state || '' IN ('queued', 'open', 'acknowledged')
           OR state || '' = 'escalated' AND (SELECT is_settled FROM threads WHERE threads.id = thread_id) = 0)
    UNION ALL
    SELECT serial, rank FROM pulls WHERE serial IS NOT NULL
), grouped (serial, stage) AS MATERIALIZED (
    SELECT serial, CASE min(rank) WHEN 1 THEN 4 WHEN 3 THEN 1 WHEN 4 THEN 0 WHEN 5 THEN 5 WHEN 6 THEN 1 WHEN 7 THEN 2 WHEN 8 THEN 0 ELSE 3 END
    FROM parts GROUP BY serial
), lone AS NOT MATERIALIZED (
    SELECT serial, state FROM handoffs WHERE serial + 0 NOT IN (SELECT serial FROM members)
), candidates (serial, stage) AS (
    SELECT serial, stage FROM grouped WHERE $4 > 0 AND serial > $3
    UNION ALL
    SELECT serial, 0 FROM (SELECT serial FROM lone WHERE state IN ('queued', 'open') AND serial + 0 > $3 ORDER BY serial + 0 LIMIT $4) AS waiting
    UNION ALL
    SELECT serial, 1 FROM (SELECT serial FROM lone WHERE state = 'acknowledged' AND serial + 0 > $3 ORDER BY serial + 0 LIMIT $4) AS at_work
)
SELECT stage, count(*) AS total, 0 AS serial FROM grouped GROUP BY stage
UNION ALL
SELECT 0, count(*), 0 FROM lone WHERE state IN ('queued', 'open')
UNION ALL
SELECT 1, count(*), 0 FROM lone WHERE state = 'acknowledged'
UNION ALL
SELECT stage, 0, serial
FROM (SELECT stage, serial, row_number() OVER (PARTITION BY stage ORDER BY serial) AS place
      FROM candidates WHERE CAST($2 AS BIGINT) IN (-1, stage)) AS listed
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
