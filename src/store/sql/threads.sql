-- name: thread
SELECT title, data, (SELECT data FROM posts WHERE thread_id = $1 AND comment_id = $2) AS post
FROM threads WHERE id = $1;

-- name: save_thread
INSERT INTO threads (id, repository, number, node_id, installation, title, data)
VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT (id) DO UPDATE
SET repository = $2, number = $3, node_id = $4, installation = $5, title = $6, data = $7;

-- name: thread_address
SELECT repository, number, node_id, installation FROM threads WHERE id = $1;

-- name: save_post
INSERT INTO posts (thread_id, comment_id, data) VALUES ($1, $2, $3)
ON CONFLICT (thread_id, comment_id) DO UPDATE SET data = $3;

-- name: handoffs_of_thread
SELECT due_at + (SELECT postponed FROM rj_router WHERE one = 1) AS due_at, data
FROM handoffs WHERE thread_id = $1 ORDER BY serial;

-- name: save_handoff
INSERT INTO handoffs (id, thread_id, state, agent, agents, sender, rank, leader, overdue, created_at,
                      acknowledged_at, ended_at, due_at, data, kept_since)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, nullif($11, 0), nullif($12, 0),
        nullif($13, 0) - (SELECT postponed FROM rj_router WHERE one = 1), $14, nullif($12, 0))
ON CONFLICT (id) DO UPDATE
SET state = $3, agent = $4, agents = $5, rank = $7, leader = $8, overdue = $9,
    acknowledged_at = nullif($11, 0), ended_at = nullif($12, 0), due_at = excluded.due_at, data = $14,
    kept_since = nullif($12, 0);

-- name: handoff_home
SELECT id, repository, number FROM threads WHERE id = (SELECT thread_id FROM handoffs WHERE id = $1);

-- Takes a handoff whose thread can't be read off the schedule, and shows it to the operator.
-- name: set_handoff_aside
UPDATE handoffs SET state = 'escalated', due_at = NULL, ended_at = $2, kept_since = $2 WHERE id = $1;

-- name: add_fingerprint
INSERT INTO fingerprints (repository_id, fingerprint, handoff_id, severity) VALUES ($1, $2, $3, $4)
ON CONFLICT (repository_id, fingerprint, handoff_id) DO UPDATE SET severity = $4;

-- name: precedents
SELECT severity, id, sender, agent, agents, state, ended_at
FROM fingerprints CROSS JOIN handoffs
WHERE repository_id = $1 AND fingerprint = $2 AND id = handoff_id AND thread_id <> $3
  AND state <> 'cancelled' AND (ended_at IS NULL OR ended_at > $4);

-- name: count_offered
SELECT count(*) FROM handoffs WHERE state IN ('open', 'acknowledged') AND agent = $1;

-- name: next_queued
SELECT id FROM handoffs WHERE state = 'queued' AND agent = $1 ORDER BY rank, serial LIMIT 1;

-- name: agents_with_queues
WITH RECURSIVE queues (agent) AS (
    SELECT min(agent) FROM handoffs WHERE state = 'queued'
    UNION ALL
    SELECT (SELECT min(agent) FROM handoffs WHERE state = 'queued' AND agent > queues.agent)
    FROM queues WHERE queues.agent IS NOT NULL
)
SELECT agent FROM queues WHERE agent IS NOT NULL;

-- name: busy_agents
SELECT DISTINCT agent FROM handoffs WHERE state IN ('queued', 'open', 'acknowledged') AND agent IS NOT NULL;

-- name: unfinished_handoffs
SELECT id FROM handoffs WHERE state IN ('queued', 'open', 'acknowledged') AND agent = $1;

-- name: followers
SELECT id FROM handoffs WHERE leader = $1 AND state IN ('joined', 'escalated') ORDER BY serial;

-- name: due_handoffs
SELECT id FROM handoffs WHERE due_at IS NOT NULL AND due_at <= $1 - (SELECT postponed FROM rj_router WHERE one = 1)
ORDER BY due_at LIMIT $2;

-- name: next_deadline
SELECT (SELECT min(due_at) FROM handoffs WHERE due_at IS NOT NULL) + postponed FROM rj_router WHERE one = 1;

-- name: postpone_deadlines
UPDATE rj_router SET postponed = postponed + $1;
