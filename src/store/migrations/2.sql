-- Format 2 knows a thread by its repository's id and its number, and keeps each version of a post's text once.
-- 2.c converts the rows afterwards. The columns marked "spare" are there so that new features need no migration.

ALTER TABLE rj_router ADD COLUMN migrated_at BIGINT NOT NULL DEFAULT 0; -- from format 1; see journal.c
ALTER TABLE rj_router ADD COLUMN idle_rules TEXT NOT NULL DEFAULT ''; -- their signature
ALTER TABLE rj_router ADD COLUMN idle_scan BIGINT NOT NULL DEFAULT 0; -- the next thread whose time is to follow them; or 0

-- A thread has its row from its first event on. Its id is the store's own, and is what thread_id means elsewhere.
DROP INDEX threads_by_number;
ALTER TABLE threads RENAME TO threads_1;
CREATE TABLE threads (
    id INTEGER PRIMARY KEY,
    number BIGINT NOT NULL,
    repository_id BIGINT, -- NULL only where format 1 did not say
    repository TEXT NOT NULL, -- its present name, repeated here for lists and searches
    kind TEXT NOT NULL,
    github_id BIGINT,
    node_id TEXT,
    state TEXT, -- open, closed or gone
    is_settled BIGINT NOT NULL DEFAULT 0, -- it is gone, or closed by someone who could settle its escalations
    idle_due_at BIGINT, -- when an idle rule may next act
    chain TEXT, -- of a pull request: the id of the first handoff of its chain
    stage TEXT, -- what it waits for, while it is open and has a chain
    merged_at BIGINT, -- when the router heard of its merge, if it has a chain
    head_commit TEXT, -- of an open pull request whose checks a rule could take
    title TEXT, -- redacted
    data TEXT -- NULL until an event of it has been routed
);
INSERT INTO threads (id, number, repository, kind, github_id, node_id, state, title, data)
SELECT id, number, repository, 'discussion', id, node_id, 'open', title, data FROM threads_1;
INSERT INTO threads (id, number, repository, kind)
SELECT DISTINCT thread_id, 0, '', 'discussion' FROM events
WHERE NOT EXISTS (SELECT 1 FROM threads_1 WHERE threads_1.id = thread_id);
DROP TABLE threads_1;
CREATE UNIQUE INDEX threads_by_number ON threads (number, repository_id);
CREATE INDEX threads_by_idle_time ON threads (idle_due_at) WHERE idle_due_at IS NOT NULL;
CREATE INDEX threads_by_chain ON threads (chain) WHERE chain IS NOT NULL;
CREATE INDEX threads_in_flight ON threads (stage, chain) WHERE stage IS NOT NULL;
CREATE INDEX threads_by_merge ON threads (merged_at) WHERE merged_at IS NOT NULL;
CREATE INDEX threads_by_commit ON threads (head_commit) WHERE head_commit IS NOT NULL;

-- Those that are served, or have been.
CREATE TABLE repositories (
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    former TEXT NOT NULL DEFAULT '', -- earlier names, joined by spaces
    named_at BIGINT NOT NULL DEFAULT 0,
    node_id TEXT,
    installation BIGINT NOT NULL DEFAULT 0,
    is_public BIGINT NOT NULL DEFAULT 0,
    hidden_at BIGINT NOT NULL DEFAULT 0
) WITHOUT ROWID;

-- All that is left of the events of a finished thread: what a replay is known by.
CREATE TABLE digests (digest BIGINT PRIMARY KEY) WITHOUT ROWID;

-- Each version of a post's body, not redacted. No other table holds such text.
CREATE TABLE texts (
    thread_id BIGINT NOT NULL,
    post TEXT NOT NULL, -- "opening" or "comment:ID"
    hash TEXT NOT NULL,
    editor TEXT, -- who wrote this version: a login, '' for an agent's tool, or NULL if no event has said
    last_event_id BIGINT NOT NULL, -- the newest event that showed it
    body TEXT NOT NULL,
    PRIMARY KEY (thread_id, post, hash)
);

ALTER TABLE posts RENAME TO posts_1;
CREATE TABLE posts (
    thread_id BIGINT NOT NULL,
    post TEXT NOT NULL,
    hash TEXT, -- of the newest version, which notices quote
    hash_at BIGINT NOT NULL DEFAULT 0,
    trusted BIGINT NOT NULL DEFAULT 0,
    has_block BIGINT NOT NULL DEFAULT 0,
    data TEXT NOT NULL,
    PRIMARY KEY (thread_id, post)
) WITHOUT ROWID;
INSERT INTO posts (thread_id, post, data)
SELECT thread_id, CASE comment_id WHEN 0 THEN 'opening' ELSE 'comment:' || comment_id END, data FROM posts_1;
DROP TABLE posts_1;

ALTER TABLE events ADD COLUMN post TEXT;
ALTER TABLE events ADD COLUMN hash TEXT; -- of its text in texts; NULL if none was to be kept

ALTER TABLE rulings ADD COLUMN turn BIGINT NOT NULL DEFAULT 0; -- the order in which events were decided
ALTER TABLE rulings ADD COLUMN facts TEXT; -- what other threads contributed, so that it can be decided again
UPDATE rulings SET turn = event_id, facts = '{}'; -- no later ruling has this, so it says that they are not known
CREATE INDEX rulings_by_turn ON rulings (turn);

ALTER TABLE undecided ADD COLUMN earlier TEXT; -- the ruling with which it began to wait for a look-up

-- A handoff or an effect that nothing may schedule, because deciding this event about it keeps failing.
CREATE TABLE set_aside (
    subject TEXT PRIMARY KEY,
    event_id BIGINT NOT NULL
) WITHOUT ROWID;

ALTER TABLE handoffs ADD COLUMN post TEXT; -- whose text it keeps in the store; NULL once it is pruned
ALTER TABLE handoffs ADD COLUMN chain TEXT; -- the id of the first handoff of its chain; NULL if it is that
ALTER TABLE handoffs ADD COLUMN chain_serial BIGINT; -- that one's serial, which is its age in a queue
ALTER TABLE handoffs ADD COLUMN findings TEXT;
ALTER TABLE handoffs ADD COLUMN running_chain TEXT; -- its chain, while its agent reports progress on it
CREATE INDEX handoffs_running ON handoffs (running_chain) WHERE running_chain IS NOT NULL;
CREATE INDEX handoffs_going_on ON handoffs (chain_serial)
    WHERE chain_serial IS NOT NULL AND state || '' IN ('queued', 'open', 'acknowledged', 'escalated');
CREATE INDEX handoffs_by_chain ON handoffs (chain) WHERE chain IS NOT NULL;
CREATE INDEX handoffs_in_queues ON handoffs (agent, rank, (coalesce(chain_serial, serial)), serial) WHERE state || '' = 'queued';

ALTER TABLE outbox ADD COLUMN is_notice BIGINT NOT NULL DEFAULT 0;
UPDATE outbox SET is_notice = 1 WHERE kind IN ('dispatch', 'push', 'trigger', 'inbox');
-- The post whose newest text a notice gets when it is sent.
ALTER TABLE outbox ADD COLUMN quoted_thread_id BIGINT;
ALTER TABLE outbox ADD COLUMN quoted_post TEXT;
ALTER TABLE outbox ADD COLUMN handoff TEXT; -- whose titles a notice gets when it is sent
ALTER TABLE outbox ADD COLUMN named_as TEXT; -- see routing/effect.h
CREATE INDEX outbox_dropped ON outbox (id) WHERE state = 'dropped';

-- GitHub's log says that the router had stored it, so the store is older than it should be.
ALTER TABLE missed ADD COLUMN was_accepted BIGINT NOT NULL DEFAULT 0;
ALTER TABLE missed ADD COLUMN repository_id BIGINT;
ALTER TABLE missed ADD COLUMN action TEXT;
ALTER TABLE missed ADD COLUMN passed_in BIGINT; -- the sweep that gave it the state 'echo'

-- The deliveries that the router's own writes have caused, while the sweep replaces the webhook.
CREATE TABLE echoes (
    thread_id BIGINT NOT NULL,
    action TEXT NOT NULL,
    subject TEXT NOT NULL, -- a comment's key, a label as an event's data has it, or ''
    at BIGINT NOT NULL, -- when the write began
    repository_id BIGINT NOT NULL,
    event TEXT NOT NULL,
    is_stored BIGINT NOT NULL DEFAULT 0, -- the journal has it, or a delivery that tells of the same change
    passed_in BIGINT, -- the sweep that passed over a delivery for it
    PRIMARY KEY (thread_id, action, subject, at)
) WITHOUT ROWID;
CREATE INDEX echoes_by_time ON echoes (at);
ALTER TABLE sweep ADD COLUMN hook_is_down BIGINT NOT NULL DEFAULT 0; -- by the newest row of GitHub's log

-- Two places in the journal. A sweep looks for deliveries after the older, whatever the clock has done meanwhile.
ALTER TABLE sweep ADD COLUMN older_mark BIGINT NOT NULL DEFAULT 0;
ALTER TABLE sweep ADD COLUMN newer_mark BIGINT NOT NULL DEFAULT 0;
ALTER TABLE sweep ADD COLUMN marked_at BIGINT NOT NULL DEFAULT 0; -- the newer, by GitHub's clock
UPDATE sweep SET older_mark = coalesce((SELECT max(id) FROM events WHERE received_at < read_to - 3600000), 0);
UPDATE sweep SET newer_mark = older_mark;

-- What falls due in a thread, other than a handoff's deadline.
CREATE TABLE timers (
    thread_id BIGINT NOT NULL,
    name TEXT NOT NULL, -- of the event that it becomes
    due_at BIGINT NOT NULL, -- less rj_router.postponed
    PRIMARY KEY (thread_id, name)
) WITHOUT ROWID;
CREATE INDEX timers_by_time ON timers (due_at);

-- For each full block of 1,024 event ids, a Bloom filter of what a search looks at. See store/search_index.h.
CREATE TABLE search_index (
    block INTEGER PRIMARY KEY,
    bits TEXT -- NULL while it is out of date
);
CREATE INDEX search_index_outdated ON search_index (block) WHERE bits IS NULL;
