#include "event/webhook.h"

#include <string.h>

#include "base/clock.h"
#include "base/digest.h"
#include "base/map.h"
#include "base/pattern.h"
#include "event/login.h"
#include "event/query.h"

static const char signature_prefix[] = "sha256=";

const char *webhook_sign(struct arena *arena, const char *secret, const char *body, size_t length)
{
    const struct digest digest = digest_hmac(secret, strlen(secret), body, length);
    return text_format(arena, "%s%s", signature_prefix, digest_hex(arena, digest, (size_t)DIGEST_SIZE * 2));
}

bool webhook_verify(const struct texts *secrets, const char *signature, const char *body, size_t length,
                    struct error *error)
{
    if (text_empty(signature))
        return FAIL(error, "the X-Hub-Signature-256 header is missing: set a webhook secret on GitHub");
    if (!text_starts(signature, signature_prefix))
        return FAIL(error, "the signature does not start with %s", signature_prefix);
    SCOPED_ARENA(arena);
    bool matched = false;
    ARRAY_EACH (secret, secrets)
        matched |= digest_same_secret(webhook_sign(arena, *secret, body, length), signature);
    return matched || FAIL(error, "the signature does not match: GitHub has another webhook secret, or "
                                  "something on the way changed the body");
}

/* The event, and the fields that only help to make it. */
struct payload {
    struct event event;
    const char *action, *state, *state_reason, *answer_url, *earlier_body;
    const char *sender_type, *author_type, *commenter_type;
    json_object *labels;
    const char *assignee_type;
    int64_t head_repository, merged_at;
    bool has_comment, is_pull_request, has_new_base;
};

enum field_type {
    FIELD_TEXT,
    FIELD_BODY, /* a text that may be long */
    FIELD_ID,
    FIELD_FLAG,
    FIELD_NOT_FLAG, /* the member is true if the value is false */
    FIELD_TIME,
    FIELD_LIST,
    FIELD_PRESENCE,
};

static const char *const field_type_words[] = {
    [FIELD_TEXT] = "a string",           [FIELD_ID] = "a positive whole number of at most 63 bits",
    [FIELD_TIME] = "a time in ISO 8601", [FIELD_LIST] = "an array",
    [FIELD_BODY] = "a string",           [FIELD_FLAG] = "true or false",
    [FIELD_NOT_FLAG] = "true or false",
};

/* The events that have a field: those about these kinds of post and, where that is said, of thread. */
#define ABOUT_OPENING (1 << POST_OPENING)
#define ABOUT_REVIEW (1 << POST_REVIEW)
#define ABOUT_REVIEW_COMMENT (1 << POST_REVIEW_COMMENT)
#define ABOUT_COMMENT (1 << POST_COMMENT | ABOUT_REVIEW | ABOUT_REVIEW_COMMENT)
#define ABOUT_EITHER (ABOUT_OPENING | ABOUT_COMMENT)
#define ONLY_COMMITS (1 << POST_KIND_COUNT)
#define ONLY_BY_NUMBER (2 << POST_KIND_COUNT)
#define ABOUT_PULL (ABOUT_EITHER | ONLY_COMMITS)
#define ABOUT_PULL_OPENING (ABOUT_OPENING | ONLY_COMMITS)
#define ABOUT_NUMBERED (ABOUT_EITHER | ONLY_BY_NUMBER)

/* The object that a field's path starts from. The kind of thread says where all but the root are. */
enum field_base {
    IN_ROOT,
    IN_THREAD,
    IN_COMMENT,
    IN_MOVED, /* the thread as a transfer has left it */
};

#define FIELD(about, base, path, member, type, required)                                                     \
    {                                                                                                        \
        path, offsetof(struct payload, member), ABOUT_##about, IN_##base, FIELD_##type, required             \
    }

static const struct field {
    const char *path;
    size_t offset;
    int about;
    enum field_base base;
    enum field_type type;
    bool required;
} fields[] = {
    FIELD(EITHER, ROOT, "action", action, TEXT, true),
    FIELD(EITHER, ROOT, "repository.full_name", event.repository, TEXT, true),
    FIELD(EITHER, ROOT, "repository.id", event.repository_id, ID, true),
    FIELD(EITHER, ROOT, "repository.node_id", event.repository_node, TEXT, false),
    FIELD(EITHER, ROOT, "repository.private", event.is_public, NOT_FLAG, false),
    FIELD(EITHER, ROOT, "installation.id", event.installation, ID, false),
    FIELD(EITHER, ROOT, "sender.login", event.sender, TEXT, false),
    FIELD(EITHER, ROOT, "sender.type", sender_type, TEXT, false),
    FIELD(EITHER, THREAD, "id", event.opening.id, ID, true),
    FIELD(EITHER, THREAD, "node_id", event.opening.node_id, TEXT, true),
    FIELD(EITHER, THREAD, "number", event.number, ID, true),
    FIELD(EITHER, THREAD, "title", event.title, TEXT, false),
    FIELD(EITHER, THREAD, "html_url", event.opening.url, TEXT, false),
    FIELD(EITHER, THREAD, "user.login", event.opening.author, TEXT, false),
    FIELD(EITHER, THREAD, "user.type", author_type, TEXT, false),
    FIELD(EITHER, THREAD, "created_at", event.opening.created_at, TIME, false),
    FIELD(EITHER, THREAD, "updated_at", event.opening.updated_at, TIME, false),
    FIELD(EITHER, THREAD, "category.name", event.category, TEXT, false),
    FIELD(EITHER, THREAD, "category.slug", event.category_slug, TEXT, false),
    FIELD(EITHER, THREAD, "labels", labels, LIST, false),
    FIELD(EITHER, THREAD, "state", state, TEXT, false),
    FIELD(EITHER, THREAD, "locked", event.locked, FLAG, false),
    FIELD(EITHER, THREAD, "state_reason", state_reason, TEXT, false),
    FIELD(EITHER, THREAD, "answer_html_url", answer_url, TEXT, false),
    FIELD(EITHER, ROOT, "changes.body", event.body_edited, PRESENCE, false),
    FIELD(EITHER, ROOT, "changes.body.from", earlier_body, BODY, false),
    FIELD(OPENING, ROOT, "changes.title", event.title_edited, PRESENCE, false),
    FIELD(OPENING, THREAD, "body", event.opening.body, BODY, false),
    FIELD(OPENING, THREAD, "author_association", event.opening.role, TEXT, false),
    FIELD(OPENING, ROOT, "label.name", event.label, TEXT, false),
    FIELD(OPENING, ROOT, "changes.new_repository.full_name", event.moved.repository, TEXT, false),
    FIELD(OPENING, ROOT, "changes.new_repository.id", event.moved.repository_id, ID, false),
    FIELD(OPENING, ROOT, "changes.new_repository.node_id", event.moved.repository_node, TEXT, false),
    FIELD(OPENING, ROOT, "changes.new_repository.private", event.moved.is_public, NOT_FLAG, false),
    FIELD(OPENING, MOVED, "id", event.moved.opening.id, ID, false),
    FIELD(OPENING, MOVED, "node_id", event.moved.opening.node_id, TEXT, false),
    FIELD(OPENING, MOVED, "number", event.moved.number, ID, false),
    FIELD(OPENING, MOVED, "html_url", event.moved.opening.url, TEXT, false),
    FIELD(OPENING, COMMENT, "", has_comment, PRESENCE, false),
    FIELD(COMMENT, COMMENT, "id", event.comment.id, ID, true),
    FIELD(COMMENT, COMMENT, "node_id", event.comment.node_id, TEXT, true),
    FIELD(COMMENT, COMMENT, "html_url", event.comment.url, TEXT, false),
    FIELD(COMMENT, COMMENT, "user.login", event.comment.author, TEXT, false),
    FIELD(COMMENT, COMMENT, "user.type", commenter_type, TEXT, false),
    FIELD(COMMENT, COMMENT, "author_association", event.comment.role, TEXT, false),
    FIELD(COMMENT, COMMENT, "created_at", event.comment.created_at, TIME, false),
    FIELD(COMMENT, COMMENT, "updated_at", event.comment.updated_at, TIME, false),
    FIELD(COMMENT, COMMENT, "body", event.comment.body, BODY, false),
    FIELD(NUMBERED, THREAD, "pull_request", is_pull_request, PRESENCE, false),
    FIELD(NUMBERED, ROOT, "assignee.login", event.assignee, TEXT, false),
    FIELD(NUMBERED, ROOT, "assignee.type", assignee_type, TEXT, false),
    FIELD(PULL, THREAD, "head.sha", event.pull.head, TEXT, true),
    FIELD(PULL, THREAD, "head.ref", event.pull.branch, TEXT, false),
    FIELD(PULL, THREAD, "head.repo.id", head_repository, ID, false),
    FIELD(PULL, THREAD, "base.ref", event.pull.base_branch, TEXT, false),
    FIELD(PULL, THREAD, "draft", event.pull.is_draft, FLAG, false),
    FIELD(PULL, THREAD, "merged", event.pull.is_merged, FLAG, false),
    FIELD(PULL, THREAD, "merged_at", merged_at, TIME, false),
    FIELD(PULL_OPENING, ROOT, "before", event.pull.earlier_head, TEXT, false),
    FIELD(PULL_OPENING, ROOT, "changes.base", has_new_base, PRESENCE, false),
    FIELD(REVIEW, COMMENT, "submitted_at", event.comment.created_at, TIME, false),
    FIELD(REVIEW, COMMENT, "state", event.review.state, TEXT, false),
    FIELD(REVIEW, COMMENT, "commit_id", event.review.commit, TEXT, false),
    FIELD(REVIEW_COMMENT, COMMENT, "pull_request_review_id", event.review.id, ID, false),
    FIELD(REVIEW_COMMENT, COMMENT, "path", event.review.path, TEXT, false),
    FIELD(REVIEW_COMMENT, COMMENT, "line", event.review.line, ID, false),
};

static bool has_field(const struct event_type *type, const struct field *field)
{
    return field->about & 1 << type->post && (!(field->about & ONLY_COMMITS) || type->thread->has_commits) &&
           (!(field->about & ONLY_BY_NUMBER) || type->thread->is_known_by_number);
}

static const char *path_of(struct arena *arena, const struct field *field, const struct event_type *type)
{
    const struct post_source *const source = &type->thread->posts[type->post];
    if (field->base == IN_ROOT)
        return field->path;
    if (field->base == IN_MOVED)
        return text_format(arena, "changes.new_%s.%s", source->thread_path, field->path);
    const char *const base = field->base == IN_THREAD ? source->thread_path : source->post_path;
    return *field->path ? text_format(arena, "%s.%s", base, field->path) : base;
}

/*
 * The query's first column is an array of the short values, in the table's order. What may hold a body stays
 * out of it, so that json-c need not decode that again: a column gives its type, and the next a body's text.
 */
static struct sqlite3_stmt *query_for(struct arena *arena, const struct event_type *type)
{
    static _Thread_local struct map prepared;
    struct sqlite3_stmt *query = map_get(&prepared, type->name);
    if (query)
        return query;
    struct buffer array = {.arena = arena}, columns = {.arena = arena};
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++) {
        if (!has_field(type, field))
            continue;
        const char *const path = path_of(arena, field, type);
        if (field->type == FIELD_BODY || field->type == FIELD_PRESENCE)
            buffer_format(&columns, ", nullif(json_type(?1, '$.%s'), 'null')", path);
        else
            buffer_format(&array, ", '$.%s'", path);
        if (field->type == FIELD_BODY)
            buffer_format(&columns, ", json_extract(?1, '$.%s')", path);
    }
    query = query_prepare(
        text_format(arena, "SELECT json_extract(?1%s)%s", buffer_text(&array), buffer_text(&columns)));
    map_put(arena_of_thread(), &prepared, type->name, query);
    return query;
}

/* SQLite gives no cause, so json-c is asked for one. It can tell too deep from malformed. */
static bool refuse_json(struct arena *arena, const char *json, size_t length, struct error *error)
{
    if (json_parse(arena, json, length, error))
        return FAIL(error, "the payload is not valid JSON");
    return FAIL(error, "the payload is not valid JSON of at most %d levels: %s", JSON_MAX_DEPTH,
                error->message);
}

static bool store(void *member, enum field_type type, json_object *value)
{
    switch (type) {
    case FIELD_TEXT:
        return (*(const char **)member = json_string_at(value, NULL)) != NULL;
    case FIELD_ID:
        /* json-c saturates, which the unsigned reading gives away. */
        return (*(int64_t *)member = json_number_at(value, NULL)) > 0 &&
               json_object_get_uint64(value) <= INT64_MAX;
    case FIELD_FLAG:
    case FIELD_NOT_FLAG:
        *(bool *)member = json_true_at(value, NULL) == (type == FIELD_FLAG);
        return json_object_is_type(value, json_type_boolean);
    case FIELD_TIME:
        return clock_parse(json_string_at(value, NULL), member);
    case FIELD_LIST:
        return json_object_is_type(*(json_object **)member = value, json_type_array);
    default:
        return false;
    }
}

static bool read_fields(struct arena *arena, json_object *values, const char **column,
                        const struct event_type *type, struct payload *payload, struct error *error)
{
    size_t index = 0;
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++) {
        if (!has_field(type, field))
            continue;
        void *const member = (char *)payload + field->offset;
        bool fits = true;
        if (field->type == FIELD_PRESENCE) {
            *(bool *)member = *column++ != NULL;
        } else if (field->type == FIELD_BODY) {
            fits = text_equal(text_or(*column++, "text"), "text");
            *(const char **)member = *column++;
        } else {
            json_object *const value = json_object_array_get_idx(values, index++);
            if (field->required && (!value || text_equal(json_string_at(value, NULL), "")))
                return FAIL(error, "the payload has no %s", path_of(arena, field, type));
            fits = !value || store(member, field->type, value);
        }
        if (!fits)
            return FAIL(error, "the payload's %s is not %s", path_of(arena, field, type),
                        field_type_words[field->type]);
    }
    return true;
}

static struct fixed_pattern full_name = {.source = "^\\w[\\w.-]{0,99}/(?!\\.\\.?\\z)[\\w.-]{1,100}\\z"};

static bool check(const struct payload *payload, const struct event_type *type, struct error *error)
{
    static struct fixed_pattern word = {.source = "^[a-z][a-z0-9_]{0,63}\\z"};
    if (payload->has_comment)
        return FAIL(error, "X-GitHub-Event says %s, but the payload is about a comment",
                    event_type_webhook(type));
    if (!PATTERN_FITS(&word, payload->action))
        return FAIL(error, "the payload's action is not a plain word");
    if (!PATTERN_FITS(&full_name, payload->event.repository))
        return FAIL(error, "the payload's repository.full_name is not of the form owner/name");
    /* GitHub's schema lets the other kinds leave a label out. */
    if (type->thread != DISCUSSION)
        return true;
    if ((text_equal(payload->action, "labeled") || text_equal(payload->action, "unlabeled")) &&
        text_empty(payload->event.label))
        return FAIL(error, "the payload has no label.name");
    JSON_EACH (label, payload->labels)
        if (!json_string_at(label.value, "name"))
            return FAIL(error, "one of the payload's discussion.labels has no name");
    return true;
}

static void complete_post(struct arena *arena, struct post *post, const char *author_type, bool is_subject)
{
    post->author = login_of(arena, post->author, text_equal(author_type, "Bot"));
    if (!post->updated_at)
        post->updated_at = post->created_at;
    if (is_subject)
        post->body = text_or(post->body, "");
}

/* The state "locked" hides whether a thread is closed; the reason still tells. */
static bool is_closed(const struct payload *payload)
{
    return text_equal(payload->state, "closed") || text_equal(payload->action, "closed") ||
           (text_equal(payload->state, "locked") && payload->state_reason &&
            !text_equal(payload->state_reason, "reopened"));
}

/* GitHub has one action for a merge and a close, and one for new text and a new base. */
static const char *action_of(const struct payload *payload)
{
    const struct event *const event = &payload->event;
    if (text_equal(payload->action, "closed") && event->pull.is_merged)
        return "merged";
    if (text_equal(payload->action, "edited") && payload->has_new_base && !event->body_edited &&
        !event->title_edited)
        return "base_changed";
    return payload->action;
}

static void complete_pull(struct arena *arena, struct event *event, const struct payload *payload)
{
    event->pull.is_fork = event->pull.head && payload->head_repository != event->repository_id;
    event->pull.is_merged |= payload->merged_at != 0;
    event->review.state = event->review.state ? text_lower(arena, event->review.state) : NULL;
    /* A review does not always say when it was edited. */
    if (event->type->post == POST_REVIEW && !event->comment.updated_at && event_is(event, EVENT_EDITED))
        event->comment.updated_at = event->opening.updated_at;
}

static struct event event_of(struct arena *arena, const struct event_type *sibling,
                             const struct payload *payload)
{
    const struct thread_kind *const kind = payload->is_pull_request ? PULL_REQUEST : sibling->thread;
    struct event event = payload->event;
    event.type = event_type_named(
        arena, kind, text_format(arena, "%s.%s", event_type_webhook(sibling), action_of(payload)));
    if (!event.type)
        return event;
    /* No webhook may pass for what the router has looked up. */
    if (!event_type_webhook(event.type))
        return (struct event){0};
    event.opening.id = thread_kind_id(kind, event.repository_id, event.number, event.opening.id);
    event.assignee = event_is(&event, EVENT_ASSIGNED)
                         ? login_of(arena, event.assignee, text_equal(payload->assignee_type, "Bot"))
                         : NULL;
    complete_pull(arena, &event, payload);
    event.sender = login_of(arena, event.sender, text_equal(payload->sender_type, "Bot"));
    event.title = text_or(event.title, "");
    event.closed = is_closed(payload);
    event.answered = (payload->answer_url || event_is(&event, EVENT_ANSWERED)) &&
                     !text_equal(payload->action, "unanswered");
    event.locked = (event.locked || event_is(&event, EVENT_LOCKED)) && !event_is(&event, EVENT_UNLOCKED);
    if (!event.moved.repository || !event.moved.repository_id || !event.moved.number ||
        !event.moved.opening.id || !event.moved.opening.node_id)
        event.moved = (struct destination){0};
    else
        event.moved.opening.id =
            thread_kind_id(kind, event.moved.repository_id, event.moved.number, event.moved.opening.id);
    complete_post(arena, &event.opening, payload->author_type, !event.comment.id);
    complete_post(arena, &event.comment, payload->commenter_type, event.comment.id != 0);
    JSON_EACH (label, payload->labels)
        if (json_string_at(label.value, "name"))
            texts_add(arena, &event.labels, json_string_at(label.value, "name"));
    const bool edited = event_is(&event, EVENT_EDITED);
    event.body_edited = edited && (event.body_edited || event.comment.id);
    event.title_edited &= edited;
    event.replaced = edited && payload->earlier_body ? event_hash_text(arena, payload->earlier_body) : NULL;
    return event;
}

/* The query's first column; or NULL, with the cause. */
static json_object *run_query(struct arena *arena, struct sqlite3_stmt *query, const char *json,
                              size_t length, struct texts *columns, struct error *error)
{
    const size_t valid = pattern_valid_utf8(json, length);
    json_object *values = NULL;
    if (!length)
        error_set(error, "the payload is empty");
    else if (memchr(json, '\0', length))
        error_set(error, "the payload holds a NUL byte");
    else if (valid < length)
        error_set(error, "the payload is not UTF-8 at byte %zu", valid + 1);
    else if (!(values = query_json(arena, query, json, length, columns)))
        refuse_json(arena, json, length, error);
    return values;
}

/* Few comments need it, so it is not among the fields. */
static const char *read_opening_body(struct arena *arena, const struct event_type *type, const char *json,
                                     size_t length)
{
    static _Thread_local struct map prepared;
    const char *const thread = type->thread->posts[type->post].thread_path;
    if (!map_get(&prepared, thread))
        map_put(arena_of_thread(), &prepared, thread,
                query_prepare(text_format(
                    arena, "SELECT '[]', iif(json_type(?1, '$.%s.body') = 'text', ?1 ->> '$.%s.body', '')",
                    thread, thread)));
    struct texts columns = {0};
    query_json(arena, map_get(&prepared, thread), json, length, &columns);
    return columns.count ? columns.items[0] : "";
}

static bool read_body(struct arena *arena, const char *json, const char **body, struct error *error)
{
    return !*body || (*body = query_text(arena, json, *body)) ||
           FAIL(error, "the payload is not valid JSON: a body holds a bad escape or a control character");
}

bool webhook_skim(struct arena *arena, const char *name, const char *json, size_t length, struct event *event,
                  struct skipped_text *skipped, struct error *error)
{
    *event = (struct event){0};
    *skipped = (struct skipped_text){.json = json};
    const struct event_type *const type = event_type_of_webhook(name);
    if (!type) {
        const struct texts routed = thread_kinds_webhooks(arena, NULL);
        return FAIL(error, "only these events are routed: %s", texts_join(arena, &routed, ", "));
    }
    struct texts columns = {0};
    json_object *const values = run_query(arena, query_for(arena, type), json, length, &columns, error);
    struct payload payload = {0};
    if (!values || !read_fields(arena, values, columns.items, type, &payload, error) ||
        !check(&payload, type, error))
        return false;
    *event = event_of(arena, type, &payload);
    if (!event->type)
        return true;
    if (event_only_repeats_text(event) && query_is_reference(event->opening.body)) {
        skipped->reference = event->opening.body;
        event->opening.body = NULL;
    }
    if (!read_body(arena, json, &event->comment.body, error))
        return false;
    if (event_may_assign(event))
        event->opening.body = read_opening_body(arena, type, json, length);
    return read_body(arena, json, &event->opening.body, error);
}

bool webhook_read_skipped(struct arena *arena, const struct skipped_text *skipped, struct event *event,
                          struct error *error)
{
    if (skipped->reference)
        event->opening.body = skipped->reference;
    return read_body(arena, skipped->json, &event->opening.body, error);
}

bool webhook_read(struct arena *arena, const char *name, const char *json, size_t length, struct event *event,
                  struct error *error)
{
    struct skipped_text skipped;
    return webhook_skim(arena, name, json, length, event, &skipped, error) &&
           webhook_read_skipped(arena, &skipped, event, error);
}

bool webhook_read_hint(struct arena *arena, const struct hint_source *source, const char *json, size_t length,
                       struct hint *hint, struct error *error)
{
    static _Thread_local struct map prepared;
    if (!map_get(&prepared, source->webhook))
        map_put(arena_of_thread(), &prepared, source->webhook,
                query_prepare(text_format(
                    arena, "SELECT json_extract(?1, '$.repository.full_name', '$.%s', '$.repository.id')",
                    source->commit_path)));
    json_object *const values =
        run_query(arena, map_get(&prepared, source->webhook), json, length, &(struct texts){0}, error);
    *hint =
        (struct hint){json_string_at(values, "0"), json_string_at(values, "1"), json_number_at(values, "2")};
    if (!values)
        return false;
    if (!hint->repository || !PATTERN_FITS(&full_name, hint->repository) || hint->repository_id <= 0)
        return FAIL(error, "the payload does not name a repository by its id and its full_name");
    return !text_empty(hint->commit) || FAIL(error, "the payload has no %s", source->commit_path);
}
