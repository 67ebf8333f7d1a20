-- The row with a table's highest id is never deleted, or SQLite would give that id out again.

-- name: pruned_through
SELECT pruned_through FROM rj_router;

-- name: set_pruned_through
UPDATE rj_router SET pruned_through = $1;

-- name: lower_pruned_through
UPDATE rj_router SET pruned_through = $1 WHERE pruned_through > $1;

-- name: events_to_prune
SELECT id, thread_id, thread_id AS home, post, coalesce(decided_at, 0) AS decided_at, received_at
FROM events LEFT JOIN rulings ON event_id = id WHERE id > $1 ORDER BY id LIMIT $2;

-- name: threads_with_early_answers
SELECT id, data
FROM (SELECT id, (SELECT data FROM threads WHERE threads.id = touched.id) AS data
      FROM (SELECT DISTINCT thread_id + 0 AS id FROM events WHERE events.id > $1 AND events.id <= $2) AS touched) AS found
WHERE data LIKE '%"early_answers"%';

-- name: set_thread_data
UPDATE threads SET data = $2 WHERE id = $1;

-- name: delete_own_events
DELETE FROM events
WHERE id > $1 AND id <= $2 AND source = 'router' AND digest + 0 IS NULL AND id < (SELECT max(id) FROM events)
  AND (SELECT outcome FROM rulings WHERE event_id = events.id) <> 'parked'
  AND NOT EXISTS (SELECT 1 FROM outbox WHERE outbox.thread_id = events.thread_id AND event_id = events.id
                                         AND state NOT IN ('done', 'dropped'));

-- name: delete_orphaned_rulings
DELETE FROM rulings
WHERE event_id > $1 AND event_id <= $2 AND NOT EXISTS (SELECT 1 FROM events WHERE id = event_id);

-- name: prune_events
UPDATE events SET data = NULL
WHERE id > $1 AND id <= $2 AND data IS NOT NULL
  AND (SELECT outcome FROM rulings WHERE event_id = events.id) <> 'parked';

-- An offer ends with its handoff instead.
-- name: expire_inbox_notices
UPDATE outbox SET state = 'dropped', cause = 'nobody took it', due_at = 0, ended_at = created_at
WHERE id IN (SELECT id FROM outbox WHERE kind = 'inbox' AND ended_at IS NULL AND offer IS NULL AND created_at < $1
             ORDER BY created_at LIMIT $2);

-- name: effects_to_prune
SELECT id, thread_id AS home, quoted_thread_id AS thread_id, quoted_post AS post FROM outbox
WHERE ended_at IS NOT NULL AND text IS NOT NULL AND ended_at < $1 ORDER BY ended_at LIMIT $2;

-- The rows of other kinds stay: they say which comment stands, and what a later change folds into.
-- name: delete_notice
DELETE FROM outbox
WHERE id = $1 AND is_notice = 1 AND id < (SELECT max(id) FROM outbox);

-- name: prune_effect
UPDATE outbox SET text = NULL, quoted_post = NULL WHERE id = $1;

-- An escalation is a person's unfinished work until its thread is closed or gone.
-- name: handoffs_to_prune
SELECT serial, thread_id, thread_id AS home, post, data, findings,
       (SELECT repository_id FROM threads WHERE threads.id = thread_id) AS repository_id,
       CASE WHEN state IN ('resolved', 'cancelled')
              OR state = 'escalated' AND (SELECT is_settled FROM threads WHERE threads.id = thread_id) = 1 THEN 1 ELSE 0
       END AS is_finished
FROM handoffs WHERE kept_since IS NOT NULL AND kept_since < $1 ORDER BY kept_since LIMIT $2;

-- name: prune_handoff
UPDATE handoffs SET data = $2, findings = $3, post = NULL, kept_since = NULL WHERE serial = $1;

-- name: delete_fingerprint
DELETE FROM fingerprints WHERE repository_id = $1 AND fingerprint = $2 AND handoff_id = $3;

-- name: keep_handoff
UPDATE handoffs SET kept_since = $2 WHERE serial = $1;

-- name: prune_usage
DELETE FROM usage WHERE (name, at) IN (SELECT name, at FROM usage WHERE at < $1 LIMIT $2);

-- These are the hourly counters, and strangers' overflow.
-- name: prune_tallies
DELETE FROM tallies WHERE kind IN ('events', 'offered', 'resolved', 'escalated', 'overflow') AND last_at < $1;

-- name: prune_facts
UPDATE rulings SET facts = NULL WHERE event_id > $1 AND event_id <= $2 AND facts IS NOT NULL;

-- A repeat's sender hears of a response in another thread, so a parked notice may quote one from anywhere.
-- name: release_texts
DELETE FROM texts
WHERE thread_id = $1 AND post = $2 AND last_event_id <= (SELECT pruned_through FROM rj_router)
  AND NOT EXISTS (SELECT 1 FROM rulings WHERE outcome = 'parked'
                  AND (SELECT hash FROM events WHERE id = event_id) = texts.hash)
  AND NOT EXISTS (SELECT 1 FROM handoffs WHERE thread_id = $1 AND post = $2 AND data LIKE '%"pinned":"' || texts.hash || '"%')
  AND NOT (EXISTS (SELECT 1 FROM posts WHERE thread_id = $1 AND post = $2 AND posts.hash = texts.hash)
           AND (EXISTS (SELECT 1 FROM handoffs WHERE thread_id = $1 AND post = $2)
                OR EXISTS (SELECT 1 FROM outbox WHERE thread_id = $1 AND quoted_post = $2)
                OR EXISTS (SELECT 1 FROM outbox WHERE state = 'parked' AND quoted_thread_id = $1 AND quoted_post = $2)));

-- name: thread_is_finished
SELECT 1 FROM rj_router
WHERE NOT EXISTS (SELECT 1 FROM events WHERE thread_id = $1 AND (id + 0 > pruned_through OR data IS NOT NULL))
  AND NOT EXISTS (SELECT 1 FROM handoffs WHERE thread_id = $1 AND coalesce(kept_since, CASE WHEN ended_at IS NULL THEN 1 END) > 0)
  AND NOT EXISTS (SELECT 1 FROM outbox WHERE thread_id = $1 AND (state NOT IN ('done', 'dropped') OR text || '' IS NOT NULL));

-- name: keep_digests
INSERT INTO digests (digest) SELECT digest FROM events WHERE thread_id = $1 AND digest + 0 IS NOT NULL ON CONFLICT DO NOTHING;

-- name: shrink_rulings
DELETE FROM rulings
WHERE event_id IN (SELECT id FROM events WHERE thread_id = $1 AND id + 0 < (SELECT max(id) FROM events));

-- name: shrink_events
DELETE FROM events WHERE thread_id = $1 AND id + 0 < (SELECT max(id) FROM events);

-- name: shrink_effects
DELETE FROM outbox WHERE thread_id = $1 AND kind <> 'comment' AND id + 0 < (SELECT max(id) FROM outbox);

-- name: forget_title
UPDATE threads SET title = NULL WHERE id = $1;

-- name: forget_texts
DELETE FROM texts WHERE thread_id = $1;

-- $2 is the event that is being decided, or 0. The router's own events hold no text.
-- name: forget_events
UPDATE events SET data = NULL
WHERE thread_id = $1 AND data IS NOT NULL AND (digest + 0 IS NOT NULL OR post IS NOT NULL)
  AND (id + 0 = $2 OR NOT EXISTS (SELECT 1 FROM undecided WHERE event_id = events.id));

-- The reason for refusing a block may repeat a little of it.
-- name: forget_refusals
UPDATE rulings SET data = '{"outcome":"refused","reason":"(text pruned)"}'
WHERE outcome || '' = 'refused' AND event_id IN (SELECT id FROM events WHERE thread_id = $1);

-- A notice about a handoff has no text of its own, and is still sent.
-- name: drop_effects_with_text
UPDATE outbox SET state = 'dropped', due_at = 0, cause = 'its text was removed from the store', ended_at = $2
WHERE thread_id = $1 AND state NOT IN ('done', 'dropped') AND text IS NOT NULL AND handoff IS NULL
  AND (is_notice = 1 OR kind IN ('comment', 'edit_comment', 'edit'));

-- name: forget_effects
UPDATE outbox SET text = NULL WHERE thread_id = $1 AND state IN ('done', 'dropped') AND handoff IS NULL;

-- name: forget_creation
UPDATE outbox SET text = NULL
WHERE thread_id = 0 AND kind = 'create' AND comment_id = (SELECT github_id FROM threads WHERE id = $1);

-- name: handoffs_to_forget
SELECT serial, data, findings FROM handoffs WHERE thread_id = $1;

-- name: forget_handoff
UPDATE handoffs SET data = $2, findings = $3 WHERE serial = $1;

-- name: data_of_thread
SELECT id, data FROM threads WHERE id = $1 AND data IS NOT NULL;

-- name: count_undecided_of_thread
SELECT count(*) FROM undecided WHERE (SELECT thread_id FROM events WHERE id = event_id) = $1;
