#include "event/event.h"

#include <inttypes.h>
#include <string.h>

#include "base/digest.h"
#include "post/comment.h"

static const struct member post_members[] = {
    MEMBER("id", post, id, MEMBER_NUMBER),
    MEMBER("node_id", post, node_id, MEMBER_TEXT),
    MEMBER("author", post, author, MEMBER_TEXT),
    MEMBER("url", post, url, MEMBER_TEXT),
    MEMBER("hash", post, hash, MEMBER_TEXT),
    MEMBER("marker", post, marker, MEMBER_TEXT),
    MEMBER("size", post, size, MEMBER_NUMBER),
    MEMBER("created_at", post, created_at, MEMBER_NUMBER),
    MEMBER("updated_at", post, updated_at, MEMBER_NUMBER),
    MEMBER("role", post, role, MEMBER_TEXT),
    MEMBER("edited_at", post, edited_at, MEMBER_NUMBER),
};
static const struct shape post_shape = SHAPE(post, post_members);

static const struct member handoff_members[] = {
    MEMBER("id", handoff_event, id, MEMBER_TEXT),       MEMBER("agent", handoff_event, agent, MEMBER_TEXT),
    MEMBER("state", handoff_event, state, MEMBER_TEXT), MEMBER("reason", handoff_event, reason, MEMBER_TEXT),
    MEMBER("news", handoff_event, news, MEMBER_JSON),   MEMBER("by", handoff_event, by, MEMBER_TEXT),
    MEMBER("via", handoff_event, via, MEMBER_TEXT),
};
static const struct shape handoff_shape = SHAPE(handoff_event, handoff_members);

static const struct member destination_members[] = {
    MEMBER("repository", destination, repository, MEMBER_TEXT),
    MEMBER("repository_node", destination, repository_node, MEMBER_TEXT),
    MEMBER("repository_id", destination, repository_id, MEMBER_NUMBER),
    MEMBER("number", destination, number, MEMBER_NUMBER),
    MEMBER("public", destination, is_public, MEMBER_FLAG),
    MEMBER("opening", destination, opening, MEMBER_RECORD, .shape = &post_shape),
};
static const struct shape destination_shape = SHAPE(destination, destination_members);

static const struct member event_members[] = {
    MEMBER("repository", event, repository, MEMBER_TEXT),
    MEMBER("repository_id", event, repository_id, MEMBER_NUMBER),
    MEMBER("repository_node", event, repository_node, MEMBER_TEXT),
    MEMBER("public", event, is_public, MEMBER_FLAG),
    MEMBER("installation", event, installation, MEMBER_NUMBER),
    MEMBER("sender", event, sender, MEMBER_TEXT),
    MEMBER("caller", event, caller, MEMBER_TEXT),
    MEMBER("number", event, number, MEMBER_NUMBER),
    MEMBER("title", event, title, MEMBER_TEXT),
    MEMBER("category", event, category, MEMBER_TEXT),
    MEMBER("category_slug", event, category_slug, MEMBER_TEXT),
    MEMBER("labels", event, labels, MEMBER_TEXTS),
    MEMBER("closed", event, closed, MEMBER_FLAG),
    MEMBER("locked", event, locked, MEMBER_FLAG),
    MEMBER("opening", event, opening, MEMBER_RECORD, .shape = &post_shape),
    MEMBER("comment", event, comment, MEMBER_RECORD, .shape = &post_shape),
    MEMBER("label", event, label, MEMBER_TEXT),
    MEMBER("body_edited", event, body_edited, MEMBER_FLAG),
    MEMBER("title_edited", event, title_edited, MEMBER_FLAG),
    MEMBER("replaced", event, replaced, MEMBER_TEXT),
    MEMBER("editor", event, editor, MEMBER_TEXT),
    MEMBER("moved", event, moved, MEMBER_RECORD, .shape = &destination_shape),
    MEMBER("arrived", event, has_arrived, MEMBER_FLAG),
    MEMBER("effect_id", event, effect_id, MEMBER_NUMBER),
    MEMBER("handoff", event, handoff, MEMBER_RECORD, .shape = &handoff_shape),
    MEMBER("title_editor", event, title_editor, MEMBER_TEXT),
    MEMBER("assignee", event, assignee, MEMBER_TEXT),
    MEMBER("pull", event, pull, MEMBER_RECORD, .shape = &pull_state_shape),
    MEMBER("review", event, review, MEMBER_RECORD, .shape = &review_details_shape),
    MEMBER("failed_checks", event, failed_checks, MEMBER_RECORDS, .shape = &check_link_shape),
    MEMBER("files", event, files, MEMBER_RECORD, .shape = &changed_files_shape),
    MEMBER("pulls", event, pulls, MEMBER_RECORDS, .shape = &pull_news_shape),
    MEMBER("answered", event, answered, MEMBER_FLAG),
    MEMBER("last_comment_at", event, last_comment_at, MEMBER_NUMBER),
    MEMBER("own_comment_at", event, own_comment_at, MEMBER_NUMBER),
    MEMBER("made_at", event, made_at, MEMBER_NUMBER),
    MEMBER("repeat", event, is_repeat, MEMBER_FLAG),
    MEMBER("command", event, command, MEMBER_TEXT),
};
static const struct shape event_shape = SHAPE(event, event_members);

char *event_print(struct arena *arena, const struct event *event)
{
    struct buffer out = record_begin(arena);
    record_write_key(&out, "kind");
    json_quote(&out, event->type->name);
    if (event->type->thread && event->type->thread != DISCUSSION) {
        record_write_key(&out, "thread");
        json_quote(&out, event->type->thread->name);
    }
    record_write(&out, &event_shape, event);
    return buffer_text(&out);
}

bool event_parse(struct arena *arena, const char *text, struct event *event, struct error *error)
{
    SCOPED_ARENA(scratch);
    json_object *const json = json_parse(scratch, text, strlen(text), error);
    record_from_json(arena, &event_shape, json, event);
    event->type = event_type_named(arena, thread_kind_named(json_string_at(json, "thread")),
                                   json_string_at(json, "kind"));
    return json && ((event->type && (event->repository || event->effect_id)) ||
                    FAIL(error, "it lacks its kind or its repository"));
}

const char *event_hash_text(struct arena *arena, const char *text)
{
    enum {
        DIGITS = 24
    };
    return digest_of_text(arena, text_or(text, ""), DIGITS);
}

void event_seal(struct arena *arena, struct event *event)
{
    struct post *const post = event->comment.id ? &event->comment : &event->opening;
    if (!post->body || post->hash)
        return;
    if (event->comment.id && event->opening.body)
        event->opening.hash = event_hash_text(arena, event->opening.body);
    post->hash = event_hash_text(arena, post->body);
    post->marker =
        comment_effect(arena, event->comment.id ? event->opening.id : COMMENT_NO_THREAD, post->body);
    post->size = (int64_t)strlen(post->body);
}

void event_set_body(struct event *event, const char *body)
{
    (event->comment.id ? &event->comment : &event->opening)->body = body;
}

const char *event_post_key(struct arena *arena, const struct event *event)
{
    if (event->type->post == POST_REVIEW)
        return text_format(arena, "review:%" PRId64, event->comment.id);
    if (event->type->post == POST_REVIEW_COMMENT)
        return text_format(arena, "review:%" PRId64 "/comment:%" PRId64, event->review.id, event->comment.id);
    return event->comment.id ? text_format(arena, "comment:%" PRId64, event->comment.id) : POST_KEY_OPENING;
}

bool event_is_internal(const struct event *event)
{
    return !event->type->thread;
}

const struct post *event_post(const struct event *event)
{
    return event->comment.id ? &event->comment : &event->opening;
}

bool event_is(const struct event *event, enum event_action action)
{
    return event->type->action == action;
}

void event_retype(struct event *event, enum post_kind post, enum event_action action)
{
    event->type = event_type_of(event->type->thread, post, action);
}

struct event event_arrival(const struct event *transfer)
{
    const struct destination *const moved = &transfer->moved;
    struct event event = *transfer;
    event.repository = moved->repository;
    event.repository_node = moved->repository_node;
    event.repository_id = moved->repository_id;
    event.is_public = moved->is_public;
    event.installation = 0;
    event.number = moved->number;
    event.opening.id = moved->opening.id;
    event.opening.node_id = moved->opening.node_id;
    event.opening.url = moved->opening.url;
    event.labels = (struct texts){0};
    event.moved = (struct destination){0};
    event.has_arrived = true;
    return event;
}

bool event_may_assign(const struct event *event)
{
    return event->comment.body && event_is(event, EVENT_CREATED) && !event->caller &&
           strcasestr(event->comment.body, "/rj");
}

bool event_brings_text(const struct event *event)
{
    return event_is(event, EVENT_CREATED) || event_is(event, EVENT_EDITED);
}

bool event_only_repeats_text(const struct event *event)
{
    return event->type->post == POST_OPENING &&
           (event_is(event, EVENT_LABELED) || event_is(event, EVENT_UNLABELED) ||
            event_is(event, EVENT_OTHER));
}

enum checks_result event_checks_result(const struct event *event)
{
    return event_is(event, EVENT_CHECKS_PASSED)   ? CHECKS_PASSED
           : event_is(event, EVENT_CHECKS_FAILED) ? CHECKS_FAILED
                                                  : CHECKS_NONE;
}

bool event_type_is_verdict(const struct event_type *type)
{
    return type->action == EVENT_CHECKS_PASSED || type->action == EVENT_CHECKS_FAILED ||
           (type->post == POST_REVIEW && type->action == EVENT_CREATED);
}
