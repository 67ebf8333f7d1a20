/* The journal: every event, whether it has been decided, and the ruling on it. */
#pragma once

#include "event/event.h"
#include "store/db.h"

/* How an event reached the router. */
#define SOURCE_WEBHOOK "webhook"
#define SOURCE_RECOVERY "recovery"
#define SOURCE_BACKFILL "backfill"
#define SOURCE_ROUTER "router"
#define SOURCE_OPERATOR "operator"
#define SOURCE_TOOL "tool"

struct entry {
    int64_t id, thread_id;
    int64_t digest; /* 0 for an event about a handoff, which is never a duplicate */
    int64_t received_at;
    int64_t attempts; /* to decide it, that may have failed */
    int64_t tried_by; /* the running replica whose next attempt is among those; or 0 */
    const char *source, *delivery, *kind;
    const char *thread; /* owner/name#number */
    const char *sender;
    const char *data; /* the event as JSON, not redacted; NULL once pruned */
};

struct entries {
    struct entry *items;
    size_t count, capacity;
};

/* Needs no store, so any thread can prepare an entry. */
struct entry journal_entry(struct arena *arena, const struct event *event, const char *source);
const char *journal_thread_name(struct arena *arena, const char *repository, int64_t number);

/* Sets the id and the time. False if the journal has the same event already. */
bool journal_add(struct db *db, struct entry *entry, int64_t now);
/* Likewise, and leaves it for the decider. */
bool journal_add_undecided(struct db *db, struct entry *entry, int64_t now);
/* The oldest first. */
struct entries journal_undecided(struct db *db, struct arena *arena, int64_t limit);
