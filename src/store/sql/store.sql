-- name: begin_writing
BEGIN IMMEDIATE;

-- name: begin_reading
BEGIN;

-- name: commit
COMMIT;

-- name: copy_store.sqlite
VACUUM INTO $1;

-- name: count_tables
SELECT count(*) AS total, count(*) FILTER (WHERE name = 'rj_router') AS ours
FROM sqlite_schema;

-- name: format_version
SELECT format_version FROM rj_router;

-- name: set_format_version
INSERT INTO rj_router (one, format_version, created_at, alive_at) VALUES (1, $1, $2, $2)
ON CONFLICT (one) DO UPDATE SET format_version = $1;

-- name: about_store
SELECT alive_at, own_login, migrated_at, (SELECT max(id) FROM events) AS last_event, (SELECT max(turn) FROM rulings) AS last_turn
FROM rj_router;

-- name: set_own_login
UPDATE rj_router SET own_login = $1;

-- name: set_alive
UPDATE rj_router SET alive_at = $1;

-- name: renew_replica
INSERT INTO replicas (id, seen_at) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET seen_at = $2;

-- name: forget_replicas
DELETE FROM replicas WHERE id <> $1 AND seen_at < $2;

-- name: add_usage
INSERT INTO usage (name, at) VALUES ($1, $2);

-- name: recent_usage
SELECT count(*) AS count, min(at) AS oldest
FROM (SELECT at FROM usage WHERE name = $1 AND at > $2 ORDER BY at DESC LIMIT $3) AS newest;

-- name: add_tally
INSERT INTO tallies (kind, name, count, last_at) VALUES ($1, $2, $3, $4)
ON CONFLICT (kind, name) DO UPDATE SET count = tallies.count + $3, last_at = $4;

-- name: begin_preview
SAVEPOINT preview;

-- name: end_preview
ROLLBACK TO SAVEPOINT preview;
