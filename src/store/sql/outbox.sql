-- "ended_at IS NULL" lets a statement use the index of lanes. Those about one thread test the state instead,
-- to stay off it.

-- $5 says whether it folds. Changes of labels pile up, in order, until they have been sent.
-- name: add_effect
INSERT INTO outbox (thread_id, kind, key, lane, state, priority, uncertain, created_at, event_id, agent, offer,
                    not_before, labels, text, quoted_thread_id, quoted_post, is_notice, handoff, named_as)
VALUES ($1, $2, $3, $4,
        CASE WHEN $2 = 'trigger' AND (SELECT state FROM outbox WHERE thread_id = $1 AND kind = 'labels' AND key = 'labels')
                                     NOT IN ('parked', 'done', 'dropped') THEN 'held' ELSE 'ready' END,
        $6, $7, $8, $9, $10, $11, $12, $13, $14, nullif($15, 0), $16, $17, $18, $19)
ON CONFLICT (thread_id, kind, key) DO UPDATE
SET event_id = $9, text = $14, ended_at = NULL,
    named_as = CASE WHEN outbox.ended_at IS NULL THEN coalesce($19, outbox.named_as) ELSE $19 END,
    labels = CASE WHEN outbox.state = 'done' THEN $13 ELSE coalesce(outbox.labels, '') || $13 END,
    priority = CASE WHEN outbox.state IN ('done', 'dropped') OR $6 < outbox.priority THEN $6 ELSE outbox.priority END,
    lane = CASE WHEN outbox.state = 'sending' THEN outbox.lane ELSE $4 END,
    superseded = CASE WHEN outbox.state = 'sending' THEN 1 ELSE 0 END,
    state = CASE WHEN outbox.state IN ('sending', 'waiting') THEN outbox.state ELSE 'ready' END,
    attempts = CASE WHEN outbox.state IN ('done', 'dropped', 'parked') THEN 0 ELSE outbox.attempts END,
    first_failed_at = CASE WHEN outbox.state IN ('done', 'dropped', 'parked') THEN NULL ELSE outbox.first_failed_at END,
    created_at = CASE WHEN outbox.ended_at IS NULL THEN outbox.created_at ELSE $8 END
WHERE $5 = 1;

-- Each call puts the look-up off anew.
-- name: await_checks
INSERT INTO outbox (thread_id, kind, key, lane, state, priority, due_at, cause, created_at)
SELECT id, 'look_up', 'checks', $3, 'waiting', 0, $4, 'the checks have yet to settle', $5
FROM threads WHERE head_commit = $2 AND repository_id + 0 = $1
ON CONFLICT (thread_id, kind, key) DO UPDATE
SET due_at = $4, ended_at = NULL, first_failed_at = NULL, attempts = 0, cause = excluded.cause,
    lane = CASE WHEN outbox.state = 'sending' THEN outbox.lane ELSE $3 END,
    superseded = CASE WHEN outbox.state = 'sending' THEN 1 ELSE 0 END,
    state = CASE WHEN outbox.state = 'sending' THEN 'sending' ELSE 'waiting' END,
    created_at = CASE WHEN outbox.ended_at IS NULL THEN outbox.created_at ELSE $5 END;

-- name: watched_heads
SELECT repository_id, repository, head_commit FROM threads WHERE head_commit IS NOT NULL AND CAST($1 AS BIGINT) IN (0, repository_id + 0);

-- name: rewrite_comment
UPDATE outbox SET text = $3 WHERE thread_id = $1 AND kind IN ('comment', 'edit_comment') AND key = $2;

-- name: effect_of_comment
SELECT * FROM outbox WHERE thread_id = $1 AND kind = 'comment' AND comment_id = $2;

-- name: agents_with_notices
SELECT DISTINCT agent FROM outbox WHERE ended_at + 0 IS NULL AND is_notice = 1 AND agent IS NOT NULL;

-- One that is being sent keeps its lane, which awaits the answer.
-- name: readdress_notices
UPDATE outbox SET agent = $2, lane = CASE WHEN lane = kind || ':' || $1 AND state <> 'sending' THEN kind || ':' || $2 ELSE lane END
WHERE ended_at + 0 IS NULL AND is_notice = 1 AND agent = $1;

-- name: effect_by_key
SELECT * FROM outbox WHERE thread_id = $1 AND kind = $2 AND key = $3;

-- name: effect_by_id
SELECT * FROM outbox WHERE id = $1;

-- The last failure stays on record. An inbox's causes are not failures.
-- name: withdraw_offers
UPDATE outbox
SET superseded = 1, due_at = 0,
    cause = CASE WHEN superseded = 1 THEN cause
                 ELSE 'the offer is no longer current' || coalesce(CASE WHEN kind <> 'inbox' THEN ' after: ' || cause END, '') END,
    ended_at = CASE WHEN state = 'sending' THEN NULL ELSE CAST($3 AS BIGINT) END,
    state = CASE WHEN state = 'sending' THEN state ELSE 'dropped' END
WHERE thread_id = $1 AND offer = $2 AND state NOT IN ('done', 'dropped');

-- An agent that has asked for a pause can't put off its deadlines by that.
-- name: when_told
SELECT CASE WHEN kind = 'labels' THEN coalesce(ended_at, CASE WHEN state = 'parked' THEN first_failed_at END)
            WHEN kind = 'inbox' THEN created_at
            ELSE coalesce(first_tried_at, ended_at,
                          (SELECT created_at FROM lanes WHERE name = lane AND kind <> 'dispatch' AND blocked_until > $3))
       END AS told_at
FROM outbox WHERE thread_id = $1 AND key = $2
ORDER BY kind = 'inbox', told_at NULLS LAST LIMIT 1;

-- name: ways_of_notice
SELECT kind, cause, CASE WHEN state = 'done' OR kind = 'inbox' AND attempts > 0 THEN 1 ELSE 0 END AS has_arrived
FROM outbox WHERE thread_id = $1 AND key = $2 ORDER BY kind = 'inbox', kind || '';

-- name: sending_effects
SELECT id, thread_id, kind, (SELECT replicas.id FROM replicas WHERE replicas.id = outbox.owner) AS owner
FROM outbox WHERE lane = $1 AND state = 'sending' AND ended_at IS NULL
  AND NOT EXISTS (SELECT 1 FROM set_aside WHERE subject = CAST(outbox.id AS TEXT));

-- name: ready_effects
SELECT id, thread_id, kind, 0 AS owner FROM outbox WHERE lane = $1 AND state = 'ready' AND due_at = 0 AND ended_at IS NULL
ORDER BY priority, id LIMIT $2;

-- In no order: SQLite's sorting would cost more than the rest.
-- name: ready_of_thread
SELECT * FROM outbox WHERE thread_id = $1 AND state = 'ready' AND is_notice = 0 AND kind <> 'look_up';

-- name: claim_effect
UPDATE outbox
SET state = 'sending', owner = $2, superseded = 0, attempts = attempts + 1,
    first_tried_at = coalesce(first_tried_at, $3)
WHERE id = $1;

-- name: finish_effect
UPDATE outbox SET state = 'done', cause = NULL, ended_at = $3, comment_id = nullif($4, 0), comment_node_id = $5
WHERE id = $1 AND owner = $2 AND state = 'sending' AND superseded = 0 AND coalesce(comment_id, $4) = $4;

-- name: set_effect_state
UPDATE outbox
SET state = $2, due_at = $3, cause = $4, uncertain = $5, first_failed_at = nullif($6, 0), ended_at = nullif($7, 0),
    attempts = $8
WHERE id = $1;

-- name: set_comment
UPDATE outbox SET comment_id = $2, comment_node_id = $3 WHERE id = $1;

-- name: promote_effects
UPDATE outbox SET state = 'ready', due_at = 0
WHERE id IN (SELECT id FROM outbox WHERE lane = $1 AND state = $2 AND due_at <= $3 AND ended_at IS NULL
             ORDER BY due_at, priority, id LIMIT $4);

-- name: next_unsettled
SELECT id FROM (SELECT id, kind, uncertain FROM outbox
                WHERE lane = $1 AND state = 'waiting' AND due_at <= $2 AND ended_at IS NULL
                ORDER BY due_at, priority, id LIMIT $3) AS due
WHERE kind = 'comment' AND uncertain = 1 LIMIT 1;

-- name: first_due
SELECT due_at FROM outbox WHERE lane = $1 AND state = $2 AND ended_at IS NULL ORDER BY due_at LIMIT 1;

-- name: lane
SELECT * FROM lanes WHERE name = $1;

-- name: due_lanes
SELECT name FROM lanes WHERE wake_at <= $1 ORDER BY wake_at LIMIT $2;

-- name: next_lane_time
SELECT min(wake_at) FROM lanes;

-- name: save_lane
INSERT INTO lanes (name, wake_at, retry_at, blocked_until, throttled, blocks, failing, last_mutation_at, cause)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
ON CONFLICT (name) DO UPDATE
SET wake_at = $2, retry_at = $3, blocked_until = $4, throttled = $5, blocks = $6, failing = $7,
    last_mutation_at = $8, cause = $9
WHERE (lanes.wake_at, lanes.retry_at, lanes.blocked_until, lanes.throttled, lanes.blocks, lanes.failing,
       lanes.last_mutation_at, coalesce(lanes.cause, '')) <> ($2, $3, $4, $5, $6, $7, $8, coalesce($9, ''));

-- name: wake_lanes
UPDATE lanes SET wake_at = $1, retry_at = $1, blocked_until = CASE WHEN throttled = 1 THEN blocked_until ELSE 0 END;

-- One that has not been sent yet stands for its repeats however old it is.
-- name: same_write
SELECT id FROM outbox
WHERE thread_id = $1 AND kind = $2 AND key LIKE $3 || '%' AND (created_at > $4 OR ended_at IS NULL)
  AND (state <> 'dropped' OR $5 = 1 OR cause = $6)
ORDER BY id DESC LIMIT 1;

-- name: set_event_of_effect
UPDATE outbox SET event_id = $2 WHERE id = $1;

-- name: drop_effects
UPDATE outbox SET state = 'dropped', due_at = 0, ended_at = $4,
    cause = $3 || coalesce(CASE WHEN is_notice = 1 AND kind <> 'inbox' THEN ' after: ' || cause END, '')
WHERE thread_id = $1 AND state NOT IN ('done', 'dropped')
  AND ($2 = 0 OR is_notice = 0);

-- name: drop_unsent
UPDATE outbox SET state = 'dropped', due_at = 0, cause = $4, ended_at = $5
WHERE thread_id = $1 AND kind = $2 AND priority + 0 >= $3 AND state NOT IN ('done', 'dropped', 'sending');

-- name: release_triggers
UPDATE outbox SET state = 'ready' WHERE thread_id = $1 AND kind = 'trigger' AND state = 'held';

-- name: disown_effect
UPDATE outbox SET owner = NULL WHERE id = $1;

-- name: effects_of_events
SELECT * FROM outbox WHERE thread_id = $1 AND coalesce(event_id, 0) BETWEEN $2 AND $3
ORDER BY event_id NULLS FIRST, id;
