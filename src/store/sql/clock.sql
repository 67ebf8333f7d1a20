-- The clock was set back by $1, and now shows $2. These move whatever is timed by it.

-- name: set_back_router
UPDATE rj_router SET postponed = postponed - $1, alive_at = $2, created_at = created_at - $1;

-- name: set_back_replicas
UPDATE replicas SET seen_at = seen_at - $1;

-- name: set_back_usage
UPDATE usage SET at = at - $1;

-- name: set_back_lanes
UPDATE lanes SET wake_at = $2, retry_at = $2, last_mutation_at = last_mutation_at - $1,
                 blocked_until = CASE WHEN blocked_until > $1 THEN blocked_until - $1 ELSE 0 END;

-- name: set_back_waiting
UPDATE outbox SET due_at = due_at - $1 WHERE ended_at + 0 IS NULL AND state = 'waiting';

-- name: set_back_effects
UPDATE outbox SET created_at = CASE WHEN created_at > $2 THEN created_at - $1 ELSE created_at END,
                  first_tried_at = CASE WHEN first_tried_at > $2 THEN first_tried_at - $1 ELSE first_tried_at END,
                  first_failed_at = first_failed_at - $1,
                  ended_at = CASE WHEN ended_at > $2 THEN ended_at - $1 ELSE ended_at END
WHERE coalesce(ended_at + 0, $2 + 1) > $2;

-- name: set_back_events
UPDATE events SET received_at = received_at - $1 WHERE received_at > $2;

-- name: set_back_handoffs
UPDATE handoffs SET kept_since = kept_since - $1 WHERE kept_since IS NOT NULL AND kept_since > $2;

-- name: set_back_sweep
UPDATE sweep SET due_at = 0, blocked_until = blocked_until - $1;
