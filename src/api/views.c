#include "api/views.h"

#include <string.h>

#include "post/block.h"
#include "routing/reading.h"
#include "store/effects.h"
#include "store/journal.h"

struct thread view_read_thread(struct arena *arena, const char *data)
{
    struct thread thread = {0};
    struct error ignored;
    return record_parse(arena, &thread_shape, text_or(data, ""), &thread, &ignored) ? thread
                                                                                    : (struct thread){0};
}

const char *view_thread_state(const struct thread *thread)
{
    return thread->gone ? "gone" : thread_is_closed(thread) ? "closed" : "open";
}

const char *view_own_login(struct round *round, struct arena *arena)
{
    const struct row router = db_first(round->db, arena, "about_store", NO_VALUES);
    return row_text(&router, "own_login");
}

static void put_redacted(struct round *round, struct arena *arena, json_object *object, const char *key,
                         const char *text)
{
    json_put_string(object, key, redact_text(arena, round->config->policy.redactor, text));
}

/* The keys must outlive the object. */
static void put_texts(json_object *object, const struct row *row, const char *const *columns)
{
    for (; *columns; columns++)
        json_put_string(object, *columns, row_text(row, *columns));
}

static void put_times(json_object *object, const struct row *row, const char *const *columns)
{
    for (; *columns; columns++)
        json_put_time(object, *columns, row_number(row, *columns));
}

#define COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void put_particulars(struct round *round, struct arena *arena, const struct handoff *handoff,
                            json_object *object)
{
    json_put_texts(object, "agents", &handoff->agents);
    json_put_number(object, "offers", handoff->offers);
    json_put_number(object, "hop", handoff->hop);
    put_redacted(round, arena, object, "body", handoff->message.body);
    const struct redactor *const redactor = round->config->policy.redactor;
    json_put(object, "block", redact_json(arena, redactor, handoff->message.meta));
    json_object *const stored = record_to_json(arena, &handoff_shape, handoff);
    json_put(object, "findings", redact_json(arena, redactor, json_at(stored, "findings")));
}

void view_handoff(struct round *round, struct arena *arena, int64_t serial, bool whole, json_object *object)
{
    const struct row row = db_first(round->db, arena, "handoff_record", VALUES(serial));
    if (!row.found)
        return;
    const struct thread thread = view_read_thread(arena, row_text(&row, "thread_data"));
    put_texts(object, &row, COLUMNS("id", "state", "agent", "sender"));
    json_put_string(object, "thread",
                    journal_thread_name(arena, row_text(&row, "repository"), row_number(&row, "number")));
    json_put_string(object, "thread_state", view_thread_state(&thread));
    put_times(object, &row, COLUMNS("created_at", "acknowledged_at", "ended_at", "due_at"));

    struct handoff handoff = {0};
    struct error error;
    if (!record_parse(arena, &handoff_shape, row_text(&row, "data"), &handoff, &error)) {
        json_put_string(object, "reason", text_format(arena, "its record is damaged: %s", error.message));
        return;
    }
    json_put_time(object, "offered_at", handoff.offered_at);
    json_put_string(object, "reason", handoff.reason);
    json_put_bool(object, "overdue", handoff.overdue && handoff_is_unfinished(&handoff));
    json_put_number(object, "attempt", handoff.attempt);
    json_put_string(object, "priority", handoff.priority);
    json_put_string(object, "action", text_or(action_names[handoff.action], NULL));
    json_put_string(object, "leader", handoff.leader);
    json_put_string(object, "url", handoff.message.url);
    json_put_bool(object, "trusted", handoff.message.trusted);
    put_redacted(round, arena, object, "title", handoff.message.title);
    json_put_number(object, "finding_count", (int64_t)handoff.findings.count);
    if (whole)
        put_particulars(round, arena, &handoff, object);
}

void view_effect(struct round *round, struct arena *arena, const struct row *row, json_object *object)
{
    const struct stored_effect stored = effects_read(arena, row);
    const struct effect *const effect = &stored.effect;
    json_put_number(object, "id", stored.id);
    put_texts(object, row, COLUMNS("kind", "state", "lane", "agent", "offer"));
    put_redacted(round, arena, object, "cause", stored.cause);
    json_put_string(object, "fix",
                    stored.state == EFFECT_PARKED
                        ? text_format(arena, "check %s, then retry", effect_types[effect->kind].fix)
                        : NULL);
    json_put_number(object, "attempts", stored.attempts);
    put_times(object, row, COLUMNS("created_at", "first_tried_at", "due_at", "ended_at"));
    if (effect->kind == EFFECT_LABELS) {
        json_put_texts(object, "add", &effect->add);
        json_put_texts(object, "remove", &effect->remove);
    } else if (!effect_types[effect->kind].is_notice) {
        put_redacted(round, arena, object, "text", effect->text);
    } else {
        json_put_string(object, "notice", json_string_at(json_parse_or_null(arena, effect->text), "type"));
    }
}

/* A reading passes over the blocks that the router wrote. */
static json_object *own_block(struct arena *arena, const char *body)
{
    const struct blocks blocks = block_find_all(arena, markdown_outline(arena, body));
    struct error ignored;
    return blocks.count ? block_parse(arena, &blocks.items[blocks.count - 1], &ignored) : NULL;
}

static void put_post(struct round *round, struct arena *arena, const struct event *event,
                     const struct thread *thread, json_object *object)
{
    const struct policy *const policy = &round->config->policy;
    const struct post *const post = event_post(event);
    /* Anyone can copy a marker, so while the router's login is unknown no post counts as its own. */
    const char *const own_login = text_or(view_own_login(round, arena), "(unknown)");
    const struct reading reading = reading_of(arena, policy, event, thread, own_login);
    const bool own =
        reading.own_effect && (!event_is(event, EVENT_EDITED) || text_equal_nocase(event->sender, own_login));
    json_put_string(object, "author", post->author);
    json_put_bool(object, "own", own);
    json_put_bool(object, "trusted",
                  own || (reading.text_trusted && (event->comment.id || reading.title_trusted)));
    json_put_string(object, "url", post->url);
    json_put_time(object, "posted_at", reading_moment(event).at);
    put_redacted(round, arena, object, "title", event->comment.id ? NULL : event->title);
    put_redacted(round, arena, object, "body", post->body);
    json_put(object, "block",
             redact_json(arena, policy->redactor, own ? own_block(arena, post->body) : reading.meta.json));
}

static void put_decision(const struct row *row, json_object *ruling, json_object *object)
{
    if (!json_object_is_type(ruling, json_type_object))
        return;
    put_texts(ruling, row, COLUMNS("config_version"));
    put_times(ruling, row, COLUMNS("decided_at"));
    json_put(object, "decision", ruling);
}

size_t view_event(struct round *round, struct arena *arena, int64_t id, const struct thread *thread,
                  json_object *object)
{
    const struct row row = db_first(round->db, arena, "event_record", VALUES(id));
    const char *const data = row_text(&row, "data");
    json_put_number(object, "id", id);
    put_times(object, &row, COLUMNS("received_at"));
    put_texts(object, &row, COLUMNS("kind", "source", "delivery", "thread", "sender"));

    struct event event = {0};
    struct error ignored;
    if (!data || !event_parse(arena, data, &event, &ignored)) {
        json_put_bool(object, data ? "damaged" : "pruned", true);
    } else {
        json_put_string(object, "handoff_id", event.handoff.id);
        put_redacted(round, arena, object, "label", event.label);
        if (thread && event_brings_text(&event))
            put_post(round, arena, &event, thread, json_put_object(object, "post"));
    }
    put_decision(&row, json_parse_or_null(arena, row_text(&row, "ruling")), object);
    return data ? strlen(data) : 0;
}
