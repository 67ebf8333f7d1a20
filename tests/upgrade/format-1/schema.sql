CREATE TABLE rj_router (
    one BIGINT PRIMARY KEY,
    format_version BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    alive_at BIGINT NOT NULL, -- when a router last showed that it was running
    pruned_through BIGINT NOT NULL DEFAULT 0, -- the last event that pruning has passed
    postponed BIGINT NOT NULL DEFAULT 0, -- by how much deadlines have been put off, in all
    own_login TEXT
);
CREATE TABLE replicas (
    id BIGINT PRIMARY KEY,
    seen_at BIGINT NOT NULL
);
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    thread_id BIGINT NOT NULL,
    digest BIGINT, -- of data, so that a replay is known; NULL for the router's own events
    received_at BIGINT NOT NULL,
    source TEXT NOT NULL,
    delivery TEXT,
    kind TEXT NOT NULL,
    thread TEXT NOT NULL, -- owner/name#number
    sender TEXT,
    data TEXT -- NULL once pruned
);
CREATE UNIQUE INDEX events_by_thread ON events (thread_id, digest);
CREATE INDEX events_by_time ON events (received_at);
CREATE TABLE undecided (
    event_id INTEGER PRIMARY KEY,
    attempts BIGINT NOT NULL DEFAULT 0,
    tried_by BIGINT -- the replica whose next attempt is counted already
);
CREATE TABLE rulings (
    event_id INTEGER PRIMARY KEY,
    decided_at BIGINT NOT NULL,
    outcome TEXT NOT NULL,
    config_version TEXT NOT NULL,
    data TEXT NOT NULL
);
CREATE INDEX rulings_by_outcome ON rulings (outcome, event_id);
CREATE TABLE threads (
    id INTEGER PRIMARY KEY,
    repository TEXT NOT NULL,
    number BIGINT NOT NULL,
    node_id TEXT NOT NULL,
    installation BIGINT NOT NULL,
    title TEXT, -- redacted
    data TEXT NOT NULL
);
CREATE INDEX threads_by_number ON threads (number);
CREATE TABLE posts (
    thread_id BIGINT NOT NULL,
    comment_id BIGINT NOT NULL, -- 0 for the opening post
    data TEXT NOT NULL,
    PRIMARY KEY (thread_id, comment_id)
) WITHOUT ROWID;
CREATE TABLE handoffs (
    serial INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    thread_id BIGINT NOT NULL,
    state TEXT NOT NULL,
    agent TEXT,
    agents TEXT NOT NULL, -- all that it was ever put to, joined by spaces
    sender TEXT,
    rank BIGINT NOT NULL,
    leader TEXT,
    overdue BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    acknowledged_at BIGINT,
    ended_at BIGINT,
    due_at BIGINT, -- less rj_router.postponed, so that one write puts off every deadline
    kept_since BIGINT, -- its retention runs from then; NULL before it ends, and once it is pruned
    data TEXT NOT NULL
);
CREATE INDEX handoffs_by_thread ON handoffs (thread_id);
CREATE INDEX handoffs_by_state ON handoffs (state, agent, rank, serial, overdue);
CREATE INDEX handoffs_by_deadline ON handoffs (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX handoffs_to_prune ON handoffs (kept_since) WHERE kept_since IS NOT NULL;
CREATE INDEX handoffs_by_leader ON handoffs (leader) WHERE leader IS NOT NULL;
CREATE TABLE fingerprints (
    repository_id BIGINT NOT NULL,
    fingerprint TEXT NOT NULL,
    handoff_id TEXT NOT NULL,
    severity TEXT,
    PRIMARY KEY (repository_id, fingerprint, handoff_id)
) WITHOUT ROWID;
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY,
    thread_id BIGINT NOT NULL,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    lane TEXT NOT NULL,
    state TEXT NOT NULL,
    priority BIGINT NOT NULL,
    due_at BIGINT NOT NULL DEFAULT 0, -- 0 unless it is waiting
    owner BIGINT, -- the replica that is sending it
    superseded BIGINT NOT NULL DEFAULT 0, -- it was folded into, or withdrawn, while it was being sent
    uncertain BIGINT NOT NULL DEFAULT 0, -- it may have been applied already
    attempts BIGINT NOT NULL DEFAULT 0,
    cause TEXT,
    created_at BIGINT NOT NULL,
    first_tried_at BIGINT,
    first_failed_at BIGINT,
    ended_at BIGINT, -- when it was done or dropped
    event_id BIGINT,
    agent TEXT,
    offer TEXT,
    not_before BIGINT NOT NULL DEFAULT 0,
    comment_id BIGINT,
    comment_node_id TEXT,
    labels TEXT, -- one a line, each after "+" or "-"
    text TEXT
);
CREATE UNIQUE INDEX outbox_by_thread ON outbox (thread_id, kind, key);
CREATE INDEX outbox_by_lane ON outbox (lane, state, due_at, priority, id) WHERE ended_at IS NULL;
CREATE INDEX outbox_unfinished ON outbox (id) WHERE ended_at + 0 IS NULL;
CREATE INDEX outbox_parked ON outbox (id) WHERE state = 'parked';
CREATE INDEX outbox_to_prune ON outbox (ended_at) WHERE ended_at IS NOT NULL AND text IS NOT NULL;
CREATE INDEX outbox_to_confirm ON outbox (key) WHERE kind || '' = 'inbox';
CREATE INDEX outbox_to_expire ON outbox (created_at) WHERE kind = 'inbox' AND ended_at IS NULL AND offer IS NULL;
CREATE TABLE lanes (
    name TEXT PRIMARY KEY,
    wake_at BIGINT NOT NULL,
    retry_at BIGINT NOT NULL,
    blocked_until BIGINT NOT NULL,
    throttled BIGINT NOT NULL, -- the block is the other side's wish, so a restart does not lift it
    blocks BIGINT NOT NULL,
    failing BIGINT NOT NULL,
    last_mutation_at BIGINT NOT NULL,
    cause TEXT
) WITHOUT ROWID;
CREATE TABLE usage (
    name TEXT NOT NULL,
    at BIGINT NOT NULL
);
CREATE INDEX usage_by_time ON usage (name, at);
CREATE TABLE tallies (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    count BIGINT NOT NULL,
    last_at BIGINT NOT NULL,
    PRIMARY KEY (kind, name)
) WITHOUT ROWID;
CREATE TABLE sweep (
    one BIGINT PRIMARY KEY,
    read_to BIGINT NOT NULL DEFAULT 0, -- by GitHub's clock, when its log was last read whole
    owner BIGINT, -- the replica that is sweeping
    due_at BIGINT NOT NULL DEFAULT 0,
    blocked_until BIGINT NOT NULL DEFAULT 0, -- GitHub's wish, so a restart does not lift it
    finished_at BIGINT,
    recovered BIGINT NOT NULL DEFAULT 0, -- by the sweep that finished then
    cause TEXT -- of a failure since
);
CREATE TABLE missed (
    guid TEXT PRIMARY KEY,
    attempt_id BIGINT NOT NULL,
    event TEXT NOT NULL,
    delivered_at BIGINT NOT NULL, -- by GitHub's clock
    state TEXT NOT NULL DEFAULT 'wanted', -- then 'stored' or 'lost'
    asks BIGINT NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX missed_by_state ON missed (state, delivered_at, attempt_id);
