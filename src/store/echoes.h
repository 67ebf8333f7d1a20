/* The deliveries that the router's writes have caused, and the rows of GitHub's log that may be those. */
#pragma once

#include "event/event.h"
#include "store/db.h"

/* All that the log's list says of a delivery, beside its time. */
struct delivery_kind {
    int64_t repository_id;
    const char *event, *action;
};

/* Oldest first. */
NAMED_ARRAY(moments, int64_t);

struct echo {
    struct delivery_kind kind;
    int64_t thread_key;
    int64_t comment_id; /* or 0 */
    const char *label;  /* or NULL */
    int64_t at;         /* when its write began */
};

void echoes_add(struct db *db, const struct echo *echo);
/* Notes those that the journal has. An earlier event of the same change may count too, which only costs
 * requests. */
void echoes_note_stored(struct db *db);
/* The same for that of a label or a move which has come, but is kept out of the journal. */
void echoes_note_fetched(struct db *db, const struct event *event);

struct wanted_group {
    struct delivery_kind kind;
    struct moments delivered_at; /* by GitHub's clock */
};

NAMED_ARRAY(wanted_groups, struct wanted_group);

/* The wanted deliveries of the repositories in which the router has written since then. */
struct wanted_groups echoes_candidates(struct db *db, struct arena *arena, int64_t since);
/* Of the writes between those times whose echoes are neither stored nor passed over. */
struct moments echoes_due(struct db *db, struct arena *arena, const struct delivery_kind *kind, int64_t from,
                          int64_t to);
/* Takes the wanted deliveries of that kind for those echoes. */
void echoes_settle(struct db *db, const struct delivery_kind *kind, int64_t from, int64_t to);
/* Wants again what was passed over since then, if a real echo has come after all or may be lost. Forgets
 * older echoes. */
void echoes_want_doubted(struct db *db, int64_t since);
