/* The journal: every event, the text that it brought, whether it has been decided, and the ruling on it. */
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
#define SOURCE_LOOK_UP "look-up"

/* The outcome of an event that could not be decided. */
#define OUTCOME_PARKED "parked"

struct entry {
    /* For journal_add. Only an internal event needs its thread's key. */
    struct event event;
    const char *source, *delivery;
    int64_t thread_key;
    bool is_foreign;  /* its repository is not served by that name, so its text is kept only if it has been
                         served */
    bool is_rebuilt;  /* from the echo of what a tool posted */
    bool is_complete; /* all that a look-up could add has been read with it, so it waits for none */

    int64_t id, received_at;
    int64_t added; /* after journal_add and a wait: 0 if the journal had the same event */
    const char *kind, *thread, *sender; /* thread is owner/name#number */
    const char *damage;                 /* why the event can't be read; or NULL */
    bool pruned, has_text;

    /* While it is undecided. */
    int64_t attempts; /* to decide it, that may have failed */
    int64_t tried_by; /* the running replica whose next attempt is among those; or 0 */

    /* Once it is decided. The ruling and the facts are JSON. One that has waited is queued with its ruling so
     * far. */
    int64_t turn, decided_at;
    const char *outcome, *config_version, *ruling, *facts;
};

NAMED_ARRAY(entries, struct entry);

const char *journal_thread_name(struct arena *arena, const char *repository, int64_t number);

/* False for an echo whose text is not even hashed. */
bool journal_needs_text(const struct db *db, const struct event *event, const char *own_login);
/* Seals the event, and fills in the entry. It keeps no text of an echo that the store has already. */
void journal_add(struct db *db, struct arena *arena, struct entry *entry, const char *own_login);
/* Waits for that, and sets the thread's key. False if the event is a duplicate. */
bool journal_confirm(struct db *db, struct entry *entry);
/* Leaves it, if it was added, to be decided in its turn. */
void journal_queue(struct db *db, int64_t id, int64_t attempts);
void journal_dequeue(struct db *db, const struct entry *entry);
/* Leaves only what lists show of it. */
void journal_strip(struct db *db, int64_t id);
void journal_add_ruling(struct db *db, const struct entry *entry);
void journal_remove_ruling(struct db *db, int64_t id);
/* Takes away its ruling, and queues it. */
void journal_requeue(struct db *db, int64_t id);
/* Likewise for the refused events that follow that one about the same post, and for all since a time. */
void journal_requeue_later_refusals(struct db *db, int64_t id);
void journal_requeue_refusals_since(struct db *db, int64_t time);
/* Nothing schedules an internal event's handoff or effect until the event is dequeued or released. */
void journal_set_aside(struct db *db, const struct entry *entry);
void journal_release(struct db *db, int64_t id);

/* Its id is 0 if there is none. No entry comes with its text. */
struct entry journal_entry(struct db *db, struct arena *arena, int64_t id);
/* Gives the event its body. False if that is pruned or deleted. */
bool journal_load_text(struct db *db, struct arena *arena, struct entry *entry);
/* The oldest first. */
struct entries journal_undecided(struct db *db, struct arena *arena, int64_t limit);
/* In the order in which they were decided. */
struct entries journal_decided(struct db *db, struct arena *arena, int64_t after_turn, int64_t limit);
/* Of one thread: by id, or by turn up to a given one. */
struct entries journal_of_thread(struct db *db, struct arena *arena, int64_t thread_key, int64_t after,
                                 int64_t limit);
struct entries journal_history(struct db *db, struct arena *arena, int64_t thread_key, int64_t before_turn,
                               int64_t limit);
/* The newest that came from GitHub or a tool. */
struct entry journal_last_of_thread(struct db *db, struct arena *arena, int64_t thread_key);

/* Each is 0 if there is none. */
struct journal_extent {
    int64_t last_event, last_turn;
    int64_t first_undecided, last_undecided, undecided_since;
};
struct journal_extent journal_extent(struct db *db);

/* Counts an attempt that this replica is about to make. */
void journal_count_attempt(struct db *db, int64_t id, int64_t replica);
/* A failure raises the next events' attempts to that number; a crash raises them by one, up to it. */
void journal_blame_next(struct db *db, int64_t events, int64_t attempts, int64_t replica);
void journal_suspect_next(struct db *db, int64_t events, int64_t attempts);
