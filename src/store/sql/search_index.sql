-- A block is 1,024 event ids.

-- The block of the newest event is not full yet.
-- name: block_to_index
SELECT coalesce((SELECT min(block) FROM search_index WHERE bits IS NULL),
                (SELECT min(id) / 1024 FROM events WHERE id >= (SELECT coalesce(max(block) + 1, 0) * 1024 FROM search_index)),
                (SELECT max(id) / 1024 FROM events)) AS block,
       (SELECT max(id) / 1024 FROM events) AS newest;

-- name: save_block
INSERT INTO search_index (block, bits) VALUES ($1, $2) ON CONFLICT (block) DO UPDATE SET bits = $2;

-- name: delete_block
DELETE FROM search_index WHERE block = $1;

-- The thread's title has changed, or its events are about to be deleted.
-- name: outdate_blocks
UPDATE search_index SET bits = NULL WHERE block IN (SELECT id / 1024 FROM events WHERE thread_id = $1);

-- name: indexed_blocks
SELECT block, bits FROM search_index WHERE block <= $1 ORDER BY block DESC LIMIT $2;
