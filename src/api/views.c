#include "api/views.h"

#include "post/block.h"
#include "routing/handoff/notice.h"
#include "store/handoffs.h"

enum {
    LONGEST_FINDING = 120
};

struct stored_thread view_load_thread(struct transaction *tx, struct arena *arena, int64_t key)
{
    struct stored_thread stored;
    threads_load(tx->db, arena, (struct thread_request){.key = key}, &stored, &(struct error){0});
    return stored;
}

static void put_redacted(struct transaction *tx, struct arena *arena, json_object *object, const char *key,
                         const char *text)
{
    json_put_string(object, key, redact_text(arena, tx->config->policy.redactor, text));
}

static void put_particulars(struct transaction *tx, struct arena *arena, const struct handoff_view *view,
                            json_object *object)
{
    const struct policy *const policy = &tx->config->policy;
    const struct handoff *const handoff = &view->handoff;
    const struct quote quote = threads_quote_message(tx->db, arena, view->thread_key, &handoff->message);
    json_put_texts(object, "agents", &handoff->agents);
    json_put_number(object, "offers", handoff->offers);
    json_put_number(object, "hop", handoff->hop);
    json_put_bool(object, "trusted", handoff->message.trusted && quote.trusted);
    put_redacted(tx, arena, object, "body", quote.body || !handoff->message.post ? quote.body : TEXT_PRUNED);
    json_put(object, "block", notice_quoted_block(arena, policy, &quote));
    json_object *const stored = record_to_json(arena, &handoff_findings_shape, handoff);
    json_put(object, "findings", redact_json(arena, policy->redactor, json_at(stored, "findings")));
}

/* A comment has no title of its own, so its first words tell it from the others in its thread. */
static const char *name_finding(struct transaction *tx, struct arena *arena, const struct handoff_view *view)
{
    const struct handoff *const handoff = &view->handoff;
    const struct redactor *const redactor = tx->config->policy.redactor;
    const char *const title = handoff->findings.count ? handoff->findings.items->title : NULL;
    const char *const body =
        text_starts(handoff->message.post, "comment:") && text_equal(title, handoff->message.title)
            ? threads_quote_message(tx->db, arena, view->thread_key, &handoff->message).body
            : NULL;
    const char *const words =
        body ? markdown_first_prose(markdown_outline(arena, redact_text(arena, redactor, body))) : NULL;
    return words ? text_shorten(arena, words, LONGEST_FINDING) : redact_text(arena, redactor, title);
}

void view_handoff(struct transaction *tx, struct arena *arena, const char *id, bool whole,
                  json_object *object)
{
    const struct handoff_view view = handoffs_view(tx->db, arena, id);
    const struct handoff *const handoff = &view.handoff;
    const struct thread_address thread = threads_address(tx->db, arena, view.thread_key);
    json_put_string(object, "id", handoff->id);
    json_put_string(object, "state", handoff_state_names[handoff->state]);
    json_put_string(object, "agent", handoff->agent);
    if (handoff->agent && !policy_party(&tx->config->policy, handoff->agent))
        json_put_bool(object, "agent_removed", true);
    json_put_string(object, "sender", handoff->message.from);
    json_put_string(object, "thread", journal_thread_name(arena, thread.repository.name, thread.number));
    json_put_string(object, "thread_state", thread.state);
    json_put_time(object, "created_at", handoff->created_at);
    json_put_time(object, "acknowledged_at", handoff->acknowledged_at);
    json_put_time(object, "ended_at", handoff->ended_at);
    json_put_time(object, "due_at", handoff->due_at);
    json_put_string(object, "reason",
                    view.damage ? text_format(arena, "its record is damaged: %s", view.damage)
                                : handoff->reason);
    if (view.damage)
        return;
    json_put_time(object, "offered_at", handoff->offered_at);
    json_put_bool(object, "overdue", handoff->overdue && handoff_is_unfinished(handoff));
    json_put_number(object, "attempt", handoff->attempt);
    json_put_string(object, "note", handoff->run.note);
    json_put_string(object, "priority", handoff->priority);
    json_put_string(object, "action", text_or(action_names[handoff->action], NULL));
    json_put_string(object, "leader", handoff->leader);
    json_put_string(object, "chain", handoff_chain(handoff));
    json_put_string(object, "done_when", done_when_names[handoff->terms.done_when]);
    json_put_string(object, "commit", handoff->terms.commit);
    json_put_string(object, "url", repository_url(arena, &thread.repository, handoff->message.url));
    put_redacted(tx, arena, object, "title", handoff->message.title);
    handoff_order_put(object, &handoff->order);
    json_put_string(object, "approved_by", handoff->message.approved_by);
    json_put_string(object, "finding", name_finding(tx, arena, &view));
    json_put_number(object, "finding_count", (int64_t)handoff->findings.count);
    if (whole)
        put_particulars(tx, arena, &view, object);
    else
        json_put_bool(object, "trusted", handoff->message.trusted);
}

void view_effect(struct transaction *tx, struct arena *arena, const struct stored_effect *stored,
                 json_object *object)
{
    const struct effect *const effect = &stored->effect;
    const struct effect_type *const type = &effect_types[effect->kind];
    json_put_number(object, "id", stored->id);
    effect_to_json(effect, object);
    json_put_string(object, "state", effect_state_names[stored->state]);
    json_put_string(object, "lane", stored->lane);
    put_redacted(tx, arena, object, "cause", stored->cause);
    json_put_string(object, "fix",
                    stored->state == EFFECT_PARKED
                        ? text_format(arena, "check %s, then retry",
                                      effect_fix(arena, effect->kind,
                                                 threads_address(tx->db, arena, stored->thread_key).kind))
                        : NULL);
    json_put_number(object, "attempts", stored->attempts);
    json_put_time(object, "created_at", stored->created_at);
    json_put_time(object, "first_tried_at", stored->first_tried_at);
    json_put_time(object, "due_at", stored->due_at);
    json_put_time(object, "ended_at", stored->ended_at);
    if (type->is_notice)
        json_put_string(object, "notice", json_string_at(json_parse_or_null(arena, effect->text), "type"));
    else if (effect->kind != EFFECT_LABELS && effect->kind != EFFECT_LOOK_UP)
        put_redacted(tx, arena, object, "text", effect->text);
}

static void put_post(struct transaction *tx, struct arena *arena, const struct event *event,
                     const struct thread *thread, json_object *object)
{
    const struct policy *const policy = &tx->config->policy;
    const struct post *const post = event_post(event);
    /* Anyone can copy a marker, so while the router's login is unknown no post counts as its own. */
    const char *const own_login = text_or(tx->own_login, "(unknown)");
    const struct reading reading = reading_of(arena, policy, event, thread, own_login);
    const bool own =
        reading.own_effect && (!event_is(event, EVENT_EDITED) || text_equal_nocase(event->sender, own_login));
    json_put_string(object, "author", post->author);
    json_put_bool(object, "own", own);
    json_put_bool(object, "trusted",
                  own || (reading.text_trusted && (event->comment.id || reading.title_trusted)));
    json_put_string(object, "url", post->url);
    json_put_time(object, "posted_at", reading_moment(event).at);
    put_redacted(tx, arena, object, "title", event->comment.id ? NULL : event->title);
    put_redacted(tx, arena, object, "body", post->body);
    json_put_string(object, "review", event->review.state);
    json_put_string(object, "commit", event->review.commit);
    put_redacted(tx, arena, object, "path", event->review.path);
    if (event->review.line)
        json_put_number(object, "line", event->review.line);
    json_put(object, "block",
             redact_json(arena, policy->redactor,
                         own ? block_last(arena, markdown_outline(arena, post->body)) : reading.meta.json));
}

json_object *view_decision(struct arena *arena, const struct entry *entry)
{
    json_object *const ruling = json_parse_or_null(arena, entry->ruling);
    if (!json_object_is_type(ruling, json_type_object))
        return NULL;
    json_put_string(ruling, "config_version", entry->config_version);
    json_put_time(ruling, "decided_at", entry->decided_at);
    return ruling;
}

void view_event(struct transaction *tx, struct arena *arena, struct entry entry,
                const struct stored_thread *stored, bool all_versions, json_object *object)
{
    const struct thread *const thread = stored ? &stored->thread : NULL;
    struct event *const event = &entry.event;
    json_put_number(object, "id", entry.id);
    json_put_time(object, "received_at", entry.received_at);
    json_put_string(object, "kind", entry.kind);
    json_put_string(object, "source", entry.source);
    json_put_string(object, "delivery", entry.delivery);
    json_put_string(object, "thread", entry.thread);
    json_put_string(object, "sender", entry.sender);
    json_put(object, "decision", view_decision(arena, &entry));
    if (entry.damage || (thread && !journal_load_text(tx->db, arena, &entry))) {
        json_put_bool(object, entry.damage && !entry.pruned ? "damaged" : "pruned", true);
        return;
    }
    json_put_string(object, "handoff_id", event->handoff.id);
    put_redacted(tx, arena, object, "label", event->command ? NULL : event->label);
    if (event_checks_result(event) || event_is(event, EVENT_PUSHED))
        json_put_string(object, "commit", event->pull.head);
    struct texts failed = {0};
    ARRAY_EACH (check, &event->failed_checks)
        texts_add(arena, &failed, redact_text(arena, tx->config->policy.redactor, check->name));
    if (failed.count)
        json_put_texts(object, "failed_checks", &failed);
    if (!thread || !event_brings_text(event))
        return;
    if (!all_versions && threads_has_newer_version(tx->db, entry.thread_key, event_post_key(arena, event),
                                                   event_post(event)->hash)) {
        json_put_bool(object, "superseded", true);
        return;
    }
    if (!all_versions && thread->title_hash &&
        !text_equal(thread->title_hash, event_hash_text(arena, event->title))) {
        json_put_bool(object, "retitled", true);
        event->title = text_or(stored->title, TEXT_PRUNED);
    }
    /* The text of an echo is in the outbox. */
    if (!event_post(event)->body)
        event_set_body(event, text_or(effects_by_key(tx->db, arena, entry.thread_key, EFFECT_COMMENT,
                                                     event_post(event)->marker)
                                          .effect.text,
                                      TEXT_PRUNED));
    put_post(tx, arena, event, thread, json_put_object(object, "post"));
}
