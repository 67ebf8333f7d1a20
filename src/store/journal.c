#include "store/journal.h"

#include <inttypes.h>
#include <string.h>

#include "base/digest.h"

/* It only has to tell apart the events of one thread. */
static int64_t digest_of(const char *data)
{
    return digest_number(digest_sha256(data, strlen(data)));
}

const char *journal_thread_name(struct arena *arena, const char *repository, int64_t number)
{
    return text_format(arena, "%s#%" PRId64, repository, number);
}

struct entry journal_entry(struct arena *arena, const struct event *event, const char *source)
{
    const char *const data = event_print(arena, event);
    return (struct entry){
        .thread_id = event->opening.id,
        .digest = event->handoff.id ? 0 : digest_of(data),
        .source = source,
        .kind = event->type->name,
        .thread = journal_thread_name(arena, event->repository, event->number),
        .sender = event->caller ? event->caller : event->sender,
        .data = data,
    };
}

bool journal_add(struct db *db, struct entry *entry, int64_t now)
{
    entry->received_at = now;
    entry->id = db_insert(db, "add_event",
                          VALUES(entry->thread_id, entry->digest, now, entry->source, entry->delivery,
                                 entry->kind, entry->thread, entry->sender, entry->data));
    return entry->id != 0;
}

bool journal_add_undecided(struct db *db, struct entry *entry, int64_t now)
{
    if (!journal_add(db, entry, now))
        return false;
    db_change(db, "add_undecided", VALUES(entry->id));
    return true;
}

struct entries journal_undecided(struct db *db, struct arena *arena, int64_t limit)
{
    struct entries entries = {0};
    const struct rows rows = db_query(db, arena, "undecided_events", VALUES(limit));
    ARRAY_EACH (row, &rows)
        *ARRAY_ADD(arena, &entries) = (struct entry){
            .id = row_number(row, "id"),
            .thread_id = row_number(row, "thread_id"),
            .received_at = row_number(row, "received_at"),
            .attempts = row_number(row, "attempts"),
            .tried_by = row_number(row, "tried_by"),
            .source = row_text(row, "source"),
            .delivery = row_text(row, "delivery"),
            .kind = row_text(row, "kind"),
            .thread = row_text(row, "thread"),
            .sender = row_text(row, "sender"),
            .data = row_text(row, "data"),
        };
    return entries;
}
