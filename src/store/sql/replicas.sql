-- What only a shared store needs, and the statements in which PostgreSQL differs.

-- The statements are written for their indexes, and a plan made
-- while a table was empty must not outlive that. A session whose router froze in the middle of a long answer
-- is not idle, so only TCP's limit ends it.
-- name: configure_session.postgres
SELECT set_config('enable_seqscan', 'off', false), set_config('jit', 'off', false),
       set_config('enable_bitmapscan', 'off', false), set_config('enable_mergejoin', 'off', false),
       set_config('max_parallel_workers_per_gather', '0', false),
       set_config('plan_cache_mode', 'force_generic_plan', false),
       set_config('idle_in_transaction_session_timeout', '5min', false),
       set_config('tcp_user_timeout', '10s', false),
       set_config('synchronous_commit',
                  replace(current_setting('synchronous_commit'), 'off', 'on'), false);

-- name: begin_writing.postgres
BEGIN ISOLATION LEVEL READ COMMITTED;

-- A frozen router would keep the lock, so it is cut off.
-- name: lock_store.postgres
SELECT set_config('idle_in_transaction_session_timeout', '5s', true),
       pg_advisory_xact_lock(hashtextextended('rj-router ' || current_schema(), 0));

-- name: begin_reading.postgres
BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;

-- name: clock.postgres
SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint;

-- name: forget_plans.postgres
DISCARD PLANS;

-- name: count_schemas.postgres
SELECT count(current_schema());

-- name: count_tables.postgres
SELECT count(*) AS total, count(*) FILTER (WHERE tablename = 'rj_router') AS ours
FROM pg_tables WHERE schemaname = current_schema();

-- name: listen.postgres
DO $$ BEGIN EXECUTE format('LISTEN %I', 'rj_router_' || md5(current_schema())); END $$;

-- name: announce.postgres
SELECT pg_notify('rj_router_' || md5(current_schema()), $1);

-- name: leave_replicas
DELETE FROM replicas WHERE id = $1;
