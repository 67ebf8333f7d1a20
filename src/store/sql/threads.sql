-- name: thread
SELECT kind, title, threads.data, posts.data AS post, hash, hash_at, trusted, has_block,
       repository_id, coalesce(name, repository) AS name, former, named_at, repositories.node_id AS repository_node,
       installation, is_public, hidden_at
FROM threads LEFT JOIN posts ON posts.thread_id = $1 AND posts.post = $2
     LEFT JOIN repositories ON repositories.id = repository_id
WHERE threads.id = $1;

-- name: save_thread
UPDATE threads SET repository = $2, github_id = $3, node_id = $4, is_settled = $5, state = $6, title = $7, data = $8,
                   head_commit = $9, idle_due_at = nullif(CAST($10 AS BIGINT), 0), chain = $11, stage = nullif($12, ''),
                   merged_at = nullif(CAST($13 AS BIGINT), 0)
WHERE id = $1;

-- name: thread_address
SELECT kind, number, github_id, threads.node_id, state, is_settled,
       repository_id, coalesce(name, repository) AS name, former, named_at, repositories.node_id AS repository_node,
       installation, is_public, hidden_at
FROM threads LEFT JOIN repositories ON repositories.id = repository_id WHERE threads.id = $1 AND state IS NOT NULL;

-- name: save_post
INSERT INTO posts (thread_id, post, hash, hash_at, trusted, has_block, data) VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT (thread_id, post) DO UPDATE SET hash = $3, hash_at = $4, trusted = $5, has_block = $6, data = $7;

-- name: handoffs_of_thread
SELECT due_at + (SELECT postponed FROM rj_router WHERE one = 1) AS due_at, data,
       CASE WHEN $2 IN ('', id, post) THEN coalesce(findings, '{}') END AS findings
FROM handoffs WHERE thread_id = $1 ORDER BY serial;

-- name: save_handoff
INSERT INTO handoffs (id, thread_id, state, agent, agents, sender, rank, leader, overdue, created_at,
                      acknowledged_at, ended_at, due_at, post, data, findings, kept_since, chain, chain_serial, running_chain)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, nullif($11, 0), nullif($12, 0),
        nullif($13, 0) - (SELECT postponed FROM rj_router WHERE one = 1), $14, $15, $16, nullif($12, 0),
        $17, (SELECT serial FROM handoffs WHERE id = $17), $18)
ON CONFLICT (id) DO UPDATE
SET state = $3, agent = $4, agents = $5, sender = $6, rank = $7, leader = $8, overdue = $9,
    acknowledged_at = nullif($11, 0), ended_at = nullif($12, 0), due_at = excluded.due_at, post = $14, data = $15,
    running_chain = $18, findings = coalesce($16, handoffs.findings), kept_since = nullif($12, 0);

-- name: handoff_home
SELECT id, thread_id, (SELECT repository FROM threads WHERE threads.id = thread_id) AS repository,
       (SELECT number FROM threads WHERE threads.id = thread_id) AS number
FROM handoffs WHERE id = $1;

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

-- Unfinished ones follow by an event each.
-- name: rename_ended_handoffs
UPDATE handoffs SET agent = $2 WHERE state IN ('resolved', 'escalated', 'cancelled', 'joined') AND agent = $1;

-- name: next_queued
SELECT id, thread_id, (SELECT repository FROM threads WHERE threads.id = thread_id) AS repository,
       (SELECT number FROM threads WHERE threads.id = thread_id) AS number
FROM handoffs WHERE state || '' = 'queued' AND agent = $1 AND rank < $3
  AND (SELECT 1 FROM set_aside WHERE subject = handoffs.id) IS NULL
  AND (SELECT 1 FROM handoffs AS other WHERE other.running_chain = coalesce(handoffs.chain, handoffs.id) AND other.agent || '' = $1 LIMIT 1) IS NULL
ORDER BY rank, coalesce(chain_serial, serial), serial LIMIT $2;

-- name: agents_with_queues
WITH RECURSIVE queues (agent) AS (
    SELECT (SELECT agent FROM handoffs WHERE state || '' = 'queued' AND rank < $1 ORDER BY agent, rank LIMIT 1)
    UNION ALL
    SELECT (SELECT agent FROM handoffs WHERE state || '' = 'queued' AND rank < $1 AND agent > queues.agent
            ORDER BY agent, rank LIMIT 1)
    FROM queues WHERE queues.agent IS NOT NULL
)
SELECT agent FROM queues WHERE agent IS NOT NULL;

-- name: busy_agents
SELECT DISTINCT agent, (SELECT repository_id FROM threads WHERE threads.id = thread_id) AS repository_id
FROM handoffs WHERE state IN ('queued', 'open', 'acknowledged') AND agent IS NOT NULL;

-- name: unfinished_handoffs
SELECT id, thread_id, (SELECT repository FROM threads WHERE threads.id = thread_id) AS repository,
       (SELECT number FROM threads WHERE threads.id = thread_id) AS number
FROM handoffs WHERE state IN ('queued', 'open', 'acknowledged') AND agent = $1
  AND (SELECT coalesce(repository_id, 0) FROM threads WHERE threads.id = thread_id) = $2;

-- name: followers
SELECT id, thread_id, (SELECT repository FROM threads WHERE threads.id = thread_id) AS repository,
       (SELECT number FROM threads WHERE threads.id = thread_id) AS number
FROM handoffs WHERE leader = $1 AND state IN ('joined', 'escalated') ORDER BY serial;

-- name: due_handoffs
SELECT id, thread_id, (SELECT repository FROM threads WHERE threads.id = thread_id) AS repository,
       (SELECT number FROM threads WHERE threads.id = thread_id) AS number
FROM handoffs WHERE due_at IS NOT NULL AND due_at <= $1 - (SELECT postponed FROM rj_router WHERE one = 1)
  AND (SELECT 1 FROM set_aside WHERE subject = handoffs.id) IS NULL
ORDER BY due_at LIMIT $2;

-- name: postpone_deadlines
UPDATE rj_router SET postponed = postponed + $1;

-- name: handoff_schedule
SELECT (SELECT due_at FROM handoffs WHERE due_at IS NOT NULL AND (SELECT 1 FROM set_aside WHERE subject = handoffs.id) IS NULL
        ORDER BY due_at LIMIT 1) + postponed AS next_deadline,
       (SELECT agent FROM handoffs WHERE state || '' = 'queued' AND rank < $1 ORDER BY agent, rank LIMIT 1) AS queued_for,
       (SELECT min(due_at) FROM timers) + postponed AS next_timer
FROM rj_router WHERE one = 1;

-- name: handoff_by_id
SELECT id, thread_id, state, agent, sender, created_at, acknowledged_at, ended_at, data, findings,
       due_at + (SELECT postponed FROM rj_router WHERE one = 1) AS due_at
FROM handoffs WHERE id = $1;

-- name: thread_by_identity
SELECT id FROM threads WHERE number = $2 AND repository_id = $1;

-- Of two repositories that are known by one name, the one that took it last has it.
-- name: thread_by_name
SELECT threads.id FROM threads LEFT JOIN repositories ON repositories.id = repository_id
WHERE number = $2 AND state IS NOT NULL
  AND (lower(repository) = lower($1) OR replace(' ' || lower(former) || ' ', ' ' || lower($1) || ' ', '') <> ' ' || lower(former) || ' ')
ORDER BY lower(repository) = lower($1) DESC, coalesce(named_at, 0) DESC, threads.id + 0 DESC LIMIT 1;

-- name: undescribed_thread_by_name
SELECT id FROM threads
WHERE number = $2 AND state IS NULL AND lower(repository) = lower($1) AND EXISTS (SELECT 1 FROM events WHERE thread_id = threads.id)
ORDER BY id + 0 DESC LIMIT 1;

-- name: newest_text
SELECT trusted, has_block, (SELECT body FROM texts WHERE thread_id = $1 AND post = $2 AND texts.hash = posts.hash) AS body
FROM posts WHERE thread_id = $1 AND post = $2 AND hash IS NOT NULL;

-- name: has_newer_version
SELECT count(*) FROM posts WHERE thread_id = $1 AND post = $2 AND hash <> $3;

-- name: delete_texts
DELETE FROM texts WHERE thread_id = $1 AND post = $2;

-- These take a transferred thread's work from $1 to $2.
-- name: move_thread
UPDATE threads SET data = coalesce(data, $3) WHERE id = $2 AND id <> $1;

-- name: move_posts
INSERT INTO posts (thread_id, post, hash, hash_at, trusted, has_block, data)
SELECT $2, post, hash, hash_at, trusted, has_block, data FROM posts WHERE thread_id = $1 ON CONFLICT DO NOTHING;

-- name: move_texts
INSERT INTO texts (thread_id, post, hash, editor, last_event_id, body)
SELECT $2, post, hash, editor, last_event_id, body FROM texts
WHERE thread_id = $1
  AND (post IN (SELECT post FROM handoffs WHERE thread_id = $1
                UNION SELECT quoted_post FROM outbox WHERE thread_id = $1 AND ended_at + 0 IS NULL)
       OR $3 LIKE '%"post":"' || post || '"%')
ON CONFLICT DO NOTHING;

-- name: move_handoffs
UPDATE handoffs SET thread_id = $2 WHERE thread_id = $1;

-- name: move_notices
UPDATE outbox SET thread_id = $2, quoted_thread_id = CASE quoted_thread_id WHEN $1 THEN $2 ELSE quoted_thread_id END
WHERE thread_id = $1 AND is_notice = 1;

-- name: suspended_handoffs
SELECT data FROM handoffs WHERE state IN ('queued', 'open', 'acknowledged') AND agent IS NOT NULL AND data LIKE '%"suspended":%';

-- name: inline_comments
SELECT data, trusted, has_block,
       (SELECT body FROM texts WHERE thread_id = $1 AND texts.post = posts.post AND texts.hash = posts.hash) AS body
FROM posts WHERE thread_id = $1 AND post LIKE $2 || '/%' ORDER BY length(post), post LIMIT $3;

-- name: agents_running
SELECT agent FROM handoffs WHERE running_chain = $1 AND thread_id + 0 <> $2;

-- name: agent_is_running
SELECT 1 FROM handoffs WHERE running_chain IS NOT NULL AND agent || '' = $1 LIMIT 1;
