-- name: repository_by_id
SELECT id AS repository_id, name, former, named_at, node_id AS repository_node, installation, is_public, hidden_at
FROM repositories WHERE id = $1;

-- name: repository_by_name
SELECT id AS repository_id, name, former, named_at, node_id AS repository_node, installation, is_public, hidden_at
FROM repositories WHERE lower(name) = lower($1) ORDER BY named_at DESC LIMIT 1;

-- name: renamed_repositories
SELECT id AS repository_id, name, former, named_at, node_id AS repository_node, installation, is_public, hidden_at
FROM repositories WHERE former <> '' ORDER BY name;

-- name: repositories_with_writes
SELECT id AS repository_id, name, former, named_at, node_id AS repository_node, installation, is_public, hidden_at
FROM repositories
WHERE id IN (SELECT (SELECT repository_id FROM threads WHERE threads.id = thread_id) FROM outbox
             WHERE ended_at + 0 IS NULL AND is_notice = 0);

-- name: save_repository
INSERT INTO repositories (id, name, former, named_at, node_id, installation, is_public, hidden_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
ON CONFLICT (id) DO UPDATE
SET name = $2, former = $3, named_at = $4, node_id = $5, installation = $6, is_public = $7, hidden_at = $8;

-- name: rename_threads
UPDATE threads SET repository = $2 WHERE repository_id + 0 = $1;

-- name: drop_writes_to_repository
UPDATE outbox SET state = 'dropped', due_at = 0, cause = $2, ended_at = $3
WHERE ended_at + 0 IS NULL AND is_notice = 0 AND (SELECT repository_id FROM threads WHERE threads.id = thread_id) = $1;
