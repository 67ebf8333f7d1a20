-- name: journal_status
SELECT (SELECT count(*) FROM undecided) AS undecided,
       (SELECT count(*) FROM rulings WHERE outcome = 'parked') AS parked,
       (SELECT received_at FROM events ORDER BY id DESC LIMIT 1) AS last_event_at;

-- Notices in an inbox wait for their agent, not for the router.
-- name: outbox_status
SELECT count(*) FILTER (WHERE state <> 'parked') AS pending, count(*) FILTER (WHERE state = 'parked') AS parked
FROM outbox WHERE ended_at IS NULL AND lane NOT LIKE 'inbox:%';
