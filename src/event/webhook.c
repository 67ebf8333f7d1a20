#include "event/webhook.h"

#include <pthread.h>
#include <string.h>

#include "base/clock.h"
#include "base/digest.h"
#include "base/pattern.h"
#include "event/query.h"

static const char signature_prefix[] = "sha256=";

const char *webhook_sign(struct arena *arena, const char *secret, const char *body, size_t length)
{
    struct buffer signature = {.arena = arena};
    buffer_add(&signature, signature_prefix);
    buffer_add(&signature,
               digest_hex(arena, digest_hmac(secret, strlen(secret), body, length), (size_t)DIGEST_SIZE * 2));
    return buffer_text(&signature);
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

bool webhook_is_routed(const char *name)
{
    return event_type_of_webhook(name) != NULL;
}

/* The event, and the fields that only help to make it. */
struct payload {
    struct event event;
    const char *action, *state, *state_reason, *earlier_body;
    const char *sender_type, *author_type, *commenter_type;
    json_object *labels;
    bool has_comment;
};

enum field_type {
    FIELD_TEXT,
    FIELD_ID,
    FIELD_TIME,
    FIELD_LIST,
    FIELD_PRESENCE,
};

static const char *const field_type_words[] = {
    [FIELD_TEXT] = "a string",           [FIELD_ID] = "a positive whole number of at most 63 bits",
    [FIELD_TIME] = "a time in ISO 8601", [FIELD_LIST] = "an array",
    [FIELD_PRESENCE] = "a value",
};

enum subject {
    ABOUT_OPENING,
    ABOUT_COMMENT,
    ABOUT_EITHER,
};

#define FIELD(subject, path, member, type, required)                                                         \
    {                                                                                                        \
        path, offsetof(struct payload, member), ABOUT_##subject, FIELD_##type, required                      \
    }

static const struct field {
    const char *path;
    size_t offset;
    enum subject subject;
    enum field_type type;
    bool required;
} fields[] = {
    FIELD(EITHER, "action", action, TEXT, true),
    FIELD(EITHER, "repository.full_name", event.repository, TEXT, true),
    FIELD(EITHER, "repository.id", event.repository_id, ID, true),
    FIELD(EITHER, "installation.id", event.installation, ID, false),
    FIELD(EITHER, "sender.login", event.sender, TEXT, false),
    FIELD(EITHER, "sender.type", sender_type, TEXT, false),
    FIELD(EITHER, "discussion.id", event.opening.id, ID, true),
    FIELD(EITHER, "discussion.node_id", event.opening.node_id, TEXT, true),
    FIELD(EITHER, "discussion.number", event.number, ID, true),
    FIELD(EITHER, "discussion.title", event.title, TEXT, false),
    FIELD(EITHER, "discussion.html_url", event.opening.url, TEXT, false),
    FIELD(EITHER, "discussion.user.login", event.opening.author, TEXT, false),
    FIELD(EITHER, "discussion.user.type", author_type, TEXT, false),
    FIELD(EITHER, "discussion.created_at", event.opening.created_at, TIME, false),
    FIELD(EITHER, "discussion.updated_at", event.opening.updated_at, TIME, false),
    FIELD(EITHER, "discussion.category.name", event.category, TEXT, false),
    FIELD(EITHER, "discussion.category.slug", event.category_slug, TEXT, false),
    FIELD(EITHER, "discussion.labels", labels, LIST, false),
    FIELD(EITHER, "discussion.state", state, TEXT, false),
    FIELD(EITHER, "discussion.state_reason", state_reason, TEXT, false),
    FIELD(EITHER, "changes.body", event.body_edited, PRESENCE, false),
    FIELD(EITHER, "changes.body.from", earlier_body, TEXT, false),
    FIELD(OPENING, "changes.title", event.title_edited, PRESENCE, false),
    FIELD(OPENING, "discussion.body", event.opening.body, TEXT, false),
    FIELD(OPENING, "label.name", event.label, TEXT, false),
    FIELD(OPENING, "comment", has_comment, PRESENCE, false),
    FIELD(COMMENT, "comment.id", event.comment.id, ID, true),
    FIELD(COMMENT, "comment.node_id", event.comment.node_id, TEXT, true),
    FIELD(COMMENT, "comment.html_url", event.comment.url, TEXT, false),
    FIELD(COMMENT, "comment.user.login", event.comment.author, TEXT, false),
    FIELD(COMMENT, "comment.user.type", commenter_type, TEXT, false),
    FIELD(COMMENT, "comment.created_at", event.comment.created_at, TIME, false),
    FIELD(COMMENT, "comment.updated_at", event.comment.updated_at, TIME, false),
    FIELD(COMMENT, "comment.body", event.comment.body, TEXT, false),
};

static bool applies(const struct field *field, enum subject subject)
{
    return field->subject == subject || field->subject == ABOUT_EITHER;
}

/* For each subject, the query that gives its fields as one array, in the table's order. */
static char extractions[ABOUT_EITHER][COUNT_OF(fields) * 40];

static void write_extractions(void)
{
    for (enum subject subject = 0; subject < ABOUT_EITHER; subject++) {
        char *end = stpcpy(extractions[subject], "SELECT json_extract(?1");
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            if (applies(&fields[i], subject))
                end = stpcpy(stpcpy(stpcpy(end, ", '$."), fields[i].path), "'");
        stpcpy(end, ")");
    }
}

static json_object *extract(struct arena *arena, enum subject subject, const char *json, size_t length)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, write_extractions);
    char *values;
    if (!query_json(arena, extractions[subject], json, length, &values) || !values)
        return NULL;
    for (char *nul = values; (nul = json_find_nul(nul));)
        nul = mempcpy(nul, "\\ufffd", 6);
    return json_parse_or_null(arena, values);
}

/* SQLite gives no cause, and would have JSON that is only too deep called malformed. json-c tells them apart.
 */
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
    case FIELD_TIME:
        return clock_parse(json_string_at(value, NULL), member);
    case FIELD_LIST:
        return json_object_is_type(*(json_object **)member = value, json_type_array);
    case FIELD_PRESENCE:
        return *(bool *)member = true;
    }
    return false;
}

static bool read_fields(json_object *values, enum subject subject, struct payload *payload,
                        struct error *error)
{
    size_t index = 0;
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++) {
        if (!applies(field, subject))
            continue;
        json_object *const value = json_object_array_get_idx(values, index++);
        if (field->required && (!value || text_equal(json_string_at(value, NULL), "")))
            return FAIL(error, "the payload has no %s", field->path);
        if (value && !store((char *)payload + field->offset, field->type, value))
            return FAIL(error, "the payload's %s is not %s", field->path, field_type_words[field->type]);
    }
    return true;
}

static bool check(const struct payload *payload, struct error *error)
{
    static struct fixed_pattern word = {.source = "^[a-z][a-z0-9_]{0,63}\\z"};
    static struct fixed_pattern full_name = {.source = "^\\w[\\w.-]{0,99}/(?!\\.\\.?\\z)[\\w.-]{1,100}\\z"};
    if (payload->has_comment)
        return FAIL(error, "X-GitHub-Event says discussion, but the payload is about a comment");
    if (!pattern_fixed_finds(&word, payload->action, NULL, 0))
        return FAIL(error, "the payload's action is not a plain word");
    if (!pattern_fixed_finds(&full_name, payload->event.repository, NULL, 0))
        return FAIL(error, "the payload's repository.full_name is not of the form owner/name");
    if ((text_equal(payload->action, "labeled") || text_equal(payload->action, "unlabeled")) &&
        text_empty(payload->event.label))
        return FAIL(error, "the payload has no label.name");
    JSON_EACH (label, payload->labels)
        if (!json_string_at(label.value, "name"))
            return FAIL(error, "one of the payload's discussion.labels has no name");
    return true;
}

static const char *login_of(struct arena *arena, const char *login, const char *type)
{
    if (text_empty(login))
        return NULL;
    const bool lacks_suffix = text_equal(type, "Bot") && !text_equal(strrchr(login, '['), "[bot]");
    return lacks_suffix ? text_format(arena, "%s[bot]", login) : login;
}

static void complete_post(struct arena *arena, struct post *post, const char *author_type, bool is_subject)
{
    post->author = login_of(arena, post->author, author_type);
    if (!post->updated_at)
        post->updated_at = post->created_at;
    if (is_subject)
        post->body = text_or(post->body, "");
}

/* The state "locked" hides whether a discussion is closed; the reason still tells. */
static bool is_closed(const struct payload *payload)
{
    return text_equal(payload->state, "closed") || text_equal(payload->action, "closed") ||
           (text_equal(payload->state, "locked") && payload->state_reason &&
            !text_equal(payload->state_reason, "reopened"));
}

static struct event event_of(struct arena *arena, const char *name, const struct payload *payload)
{
    struct event event = payload->event;
    event.type = event_type_named(arena, text_format(arena, "%s.%s", name, payload->action));
    event.sender = login_of(arena, event.sender, payload->sender_type);
    event.title = text_or(event.title, "");
    event.closed = is_closed(payload);
    complete_post(arena, &event.opening, payload->author_type, !event.comment.id);
    complete_post(arena, &event.comment, payload->commenter_type, event.comment.id != 0);
    JSON_EACH (label, payload->labels)
        texts_add(arena, &event.labels, json_string_at(label.value, "name"));
    const bool edited = event_is(&event, EVENT_EDITED);
    event.body_edited = edited && (event.body_edited || event.comment.id);
    event.title_edited &= edited;
    event.replaced = edited && payload->earlier_body ? event_hash_text(arena, payload->earlier_body) : NULL;
    return event;
}

bool webhook_read(struct arena *arena, const char *name, const char *json, size_t length, struct event *event,
                  struct error *error)
{
    *event = (struct event){0};
    if (!webhook_is_routed(name))
        return FAIL(error, "only discussion and discussion_comment events are routed");
    if (!length)
        return FAIL(error, "the payload is empty");
    if (memchr(json, '\0', length))
        return FAIL(error, "the payload holds a NUL byte");
    const size_t valid = pattern_valid_utf8(json, length);
    if (valid < length)
        return FAIL(error, "the payload is not UTF-8 at byte %zu", valid + 1);

    const enum subject subject = text_equal(name, "discussion") ? ABOUT_OPENING : ABOUT_COMMENT;
    json_object *const values = extract(arena, subject, json, length);
    if (!values)
        return refuse_json(arena, json, length, error);
    struct payload payload = {0};
    if (!read_fields(values, subject, &payload, error) || !check(&payload, error))
        return false;
    *event = event_of(arena, name, &payload);
    return true;
}
