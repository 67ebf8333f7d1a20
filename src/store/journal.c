#include "store/journal.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/digest.h"
#include "routing/reading.h"
#include "store/db/query.h"
#include "store/migrations/2.h"

/* More than GitHub's clock is ever ahead of ours. */
#define CLOCK_MARGIN DAY

const char *journal_thread_name(struct arena *arena, const char *repository, int64_t number)
{
    return repository ? text_format(arena, "%s#%" PRId64, repository, number) : "";
}

/*
 * A pruned event can't be hashed anew, so whatever is old enough to have been stored in format 1 is hashed as
 * it was then.
 */
static bool has_old_digest(const struct db *db, const struct event *event)
{
    return db->migrated_at && event->type->thread == DISCUSSION &&
           event_post(event)->updated_at < db->migrated_at + CLOCK_MARGIN;
}

/* What a replay is known by, among the events of one thread. */
static int64_t digest_of(const struct db *db, struct arena *arena, const struct event *event,
                         const char *data)
{
    if (event_is_internal(event) || db->role == DB_SCRATCH)
        return 0;
    if (has_old_digest(db, event)) {
        data = migration_2_old_record(arena, event);
    } else if (event_only_repeats_text(event) && event->opening.hash) {
        /* An echo's text is not read, and a replay may come when the router knows better what is an echo. */
        struct event bare = *event;
        bare.opening.hash = bare.opening.marker = NULL;
        bare.opening.size = 0;
        data = event_print(arena, &bare);
    }
    return digest_number(digest_sha256(data, strlen(data)));
}

bool journal_needs_text(const struct db *db, const struct event *event, const char *own_login)
{
    return !event_only_repeats_text(event) || !reading_is_by_router(event, own_login) ||
           has_old_digest(db, event);
}

static const char *editor_of(const struct event *event)
{
    if (!event_is(event, EVENT_CREATED) && !event->body_edited)
        return NULL;
    return event->caller ? ""
                         : text_or(event->body_edited ? event->sender : event_post(event)->author, "ghost");
}

void journal_add(struct db *db, struct arena *arena, struct entry *entry, const char *own_login)
{
    SCOPED_ARENA(scratch);
    struct event *const event = &entry->event;
    const struct post *const post = event_post(event);
    if (!journal_needs_text(db, event, own_login))
        event->opening.body = NULL;
    event_seal(arena, event);
    const char *const data = event_print(scratch, event);
    const bool by_router = reading_is_by_router(event, own_login);
    entry->id = ++db->last_event;
    entry->received_at = db->now;
    entry->kind = event->type->name;
    entry->thread = journal_thread_name(arena, event->repository, event->number);
    entry->sender = event->caller ? event->caller : event->sender;
    entry->has_text = post->body && !(by_router && !event_brings_text(event));

    if (!event_is_internal(event))
        db_change(db, "add_thread",
                  VALUES(event->number, event->repository_id, event->repository, event->type->thread->name));
    db_change_counted(db, "add_event",
                      VALUES(entry->id, entry->thread_key, event->number, event->repository_id,
                             digest_of(db, scratch, event, data), db->now, entry->source, entry->delivery,
                             entry->kind, entry->thread, entry->sender,
                             post->body ? event_post_key(scratch, event) : NULL,
                             entry->has_text ? post->hash : NULL, data),
                      &entry->added);
    if (entry->has_text)
        db_change(db, "add_text",
                  VALUES(entry->id, editor_of(event), post->body, by_router ? post->marker : NULL,
                         entry->is_foreign ? event->repository_id : 0));
    if (event->comment.id && event->opening.body && !entry->is_foreign)
        db_change(db, "add_opening_text", VALUES(entry->id, event->opening.hash, event->opening.body));
}

bool journal_confirm(struct db *db, struct entry *entry)
{
    entry->thread_key = db_number(db, "thread_of_event", VALUES(entry->id));
    return entry->added != 0;
}

void journal_queue(struct db *db, int64_t id, int64_t attempts)
{
    db_change(db, "add_undecided", VALUES(id, attempts));
}

void journal_dequeue(struct db *db, const struct entry *entry)
{
    db_change(db, "remove_undecided", VALUES(entry->id));
    if (text_equal(entry->source, SOURCE_ROUTER) && !text_equal(entry->outcome, OUTCOME_PARKED))
        journal_release(db, entry->id);
}

void journal_strip(struct db *db, int64_t id)
{
    db_change(db, "strip_text", VALUES(id));
    db_change(db, "strip_event", VALUES(id));
}

void journal_add_ruling(struct db *db, const struct entry *entry)
{
    db_change(db, "add_ruling",
              VALUES(entry->id, ++db->last_turn, db->now, entry->outcome, entry->config_version,
                     entry->ruling, entry->facts));
}

void journal_remove_ruling(struct db *db, int64_t id)
{
    db_change(db, "remove_ruling", VALUES(id));
    /* Pruning has had to pass over it. */
    db_change(db, "lower_pruned_through", VALUES(id - 1));
}

void journal_requeue(struct db *db, int64_t id)
{
    db_change(db, "requeue_event", VALUES(id));
    journal_remove_ruling(db, id);
}

static void requeue_all(struct db *db, const char *statement, int64_t value)
{
    SCOPED_ARENA(arena);
    const struct rows rows = db_query(db, arena, statement, VALUES(value));
    ARRAY_EACH (row, &rows)
        journal_requeue(db, row_number(row, "id"));
}

void journal_requeue_later_refusals(struct db *db, int64_t id)
{
    requeue_all(db, "later_refusals_of_post", id);
}

void journal_requeue_refusals_since(struct db *db, int64_t time)
{
    requeue_all(db, "refusals_since", time);
}

void journal_set_aside(struct db *db, const struct entry *entry)
{
    SCOPED_ARENA(arena);
    const struct event *const event = &entry->event;
    if (event->effect_id || event->handoff.id)
        db_change(db, "set_aside",
                  VALUES(text_or(event->handoff.id, text_number(arena, event->effect_id)), entry->id));
}

void journal_release(struct db *db, int64_t id)
{
    db_change(db, "release_subject", VALUES(id));
}

static struct entries read_entries(struct db *db, struct arena *arena, const char *statement,
                                   struct values values)
{
    const struct rows rows = db_query(db, arena, statement, values);
    struct entries entries = {0};
    ARRAY_EACH (row, &rows) {
        struct entry *const entry = ARRAY_ADD(arena, &entries);
        *entry = (struct entry){
            .id = row_number(row, "id"),
            .thread_key = row_number(row, "thread_id"),
            .received_at = row_number(row, "received_at"),
            .source = row_text(row, "source"),
            .delivery = row_text(row, "delivery"),
            .kind = row_text(row, "kind"),
            .thread = row_text(row, "thread"),
            .sender = row_text(row, "sender"),
            .pruned = !row_text(row, "data"),
            .has_text = row_text(row, "hash") != NULL,
            .attempts = row_number(row, "attempts"),
            .tried_by = row_number(row, "tried_by"),
            .turn = row_number(row, "turn"),
            .decided_at = row_number(row, "decided_at"),
            .outcome = row_text(row, "outcome"),
            .config_version = row_text(row, "config_version"),
            .ruling = row_text(row, "ruling"),
            .facts = row_text(row, "facts"),
        };
        struct error error;
        if (!event_parse(arena, text_or(row_text(row, "data"), ""), &entry->event, &error))
            entry->damage = text_copy(arena, error.message);
    }
    return entries;
}

struct entry journal_entry(struct db *db, struct arena *arena, int64_t id)
{
    const struct entries entries = read_entries(db, arena, "event_by_id", VALUES(id));
    return entries.count ? entries.items[0]
                         : (struct entry){.pruned = true, .damage = "there is no such event"};
}

bool journal_load_text(struct db *db, struct arena *arena, struct entry *entry)
{
    const struct post *const post = event_post(&entry->event);
    if (!entry->has_text || entry->damage || post->body)
        return true;
    const struct texts found =
        db_texts(db, arena, "text_of_version",
                 VALUES(entry->thread_key, event_post_key(arena, &entry->event), post->hash));
    event_set_body(&entry->event, found.count ? found.items[0] : NULL);
    return found.count || post->marker;
}

struct entries journal_undecided(struct db *db, struct arena *arena, int64_t limit)
{
    return read_entries(db, arena, "undecided_events", VALUES(limit));
}

struct entries journal_decided(struct db *db, struct arena *arena, int64_t after_turn, int64_t limit)
{
    return read_entries(db, arena, "events_by_turn", VALUES(after_turn, limit));
}

struct entries journal_of_thread(struct db *db, struct arena *arena, int64_t thread_key, int64_t after,
                                 int64_t limit)
{
    return read_entries(db, arena, "events_of_thread", VALUES(thread_key, after, limit));
}

struct entries journal_history(struct db *db, struct arena *arena, int64_t thread_key, int64_t before_turn,
                               int64_t limit)
{
    return read_entries(db, arena, "history_of_thread", VALUES(thread_key, before_turn, limit));
}

struct entry journal_last_of_thread(struct db *db, struct arena *arena, int64_t thread_key)
{
    return journal_entry(db, arena, db_number(db, "last_event_of_thread", VALUES(thread_key)));
}

struct journal_extent journal_extent(struct db *db)
{
    SCOPED_ARENA(arena);
    const struct row row = db_first(db, arena, "journal_extent", NO_VALUES);
    return (struct journal_extent){row_number(&row, "last_event"), row_number(&row, "last_turn"),
                                   row_number(&row, "first_undecided"), row_number(&row, "last_undecided"),
                                   row_number(&row, "undecided_since")};
}

void journal_count_attempt(struct db *db, int64_t id, int64_t replica)
{
    db_change(db, "count_attempt", VALUES(id, replica));
}

void journal_blame_next(struct db *db, int64_t events, int64_t attempts, int64_t replica)
{
    db_change(db, "blame_events", VALUES(events, attempts, replica));
}

void journal_suspect_next(struct db *db, int64_t events, int64_t attempts)
{
    db_change(db, "suspect_events", VALUES(attempts, events));
}
