#include "store/migrations/2.h"

#include <inttypes.h>
#include <string.h>

#include "base/log.h"
#include "post/comment.h"
#include "store/db/query.h"

enum {
    PAGE_ROWS = 200,
    ROWS_BETWEEN_LINES = 10000
};

static const struct member post_members[] = {
    MEMBER("id", post, id, MEMBER_NUMBER),
    MEMBER("node_id", post, node_id, MEMBER_TEXT),
    MEMBER("author", post, author, MEMBER_TEXT),
    MEMBER("url", post, url, MEMBER_TEXT),
    MEMBER("body", post, body, MEMBER_TEXT),
    MEMBER("created_at", post, created_at, MEMBER_NUMBER),
    MEMBER("updated_at", post, updated_at, MEMBER_NUMBER),
};
static const struct shape post_shape = SHAPE(post, post_members);

static const struct member event_members[] = {
    MEMBER("repository", event, repository, MEMBER_TEXT),
    MEMBER("repository_id", event, repository_id, MEMBER_NUMBER),
    MEMBER("installation", event, installation, MEMBER_NUMBER),
    MEMBER("sender", event, sender, MEMBER_TEXT),
    MEMBER("caller", event, caller, MEMBER_TEXT),
    MEMBER("number", event, number, MEMBER_NUMBER),
    MEMBER("title", event, title, MEMBER_TEXT),
    MEMBER("category", event, category, MEMBER_TEXT),
    MEMBER("category_slug", event, category_slug, MEMBER_TEXT),
    MEMBER("labels", event, labels, MEMBER_TEXTS),
    MEMBER("closed", event, closed, MEMBER_FLAG),
    MEMBER("discussion", event, opening, MEMBER_RECORD, .shape = &post_shape),
    MEMBER("comment", event, comment, MEMBER_RECORD, .shape = &post_shape),
    MEMBER("label", event, label, MEMBER_TEXT),
    MEMBER("body_edited", event, body_edited, MEMBER_FLAG),
    MEMBER("title_edited", event, title_edited, MEMBER_FLAG),
};
static const struct shape event_shape = SHAPE(event, event_members);

const char *migration_2_old_record(struct arena *arena, const struct event *event)
{
    struct event old = *event;
    /* Format 1 took an edit that did not say what it changed to have changed both. */
    if (event_is(event, EVENT_EDITED) && !event->body_edited && !event->title_edited)
        old.body_edited = old.title_edited = true;
    struct buffer out = record_begin(arena);
    record_write_key(&out, "kind");
    json_quote(&out, event->type->name);
    record_write(&out, &event_shape, &old);
    return buffer_text(&out);
}

/* One row, and its JSON. */
struct item {
    struct db *db;
    struct arena *arena;
    const struct row *row;
    int64_t id, thread;
    json_object *data;
};

static const char *post_key(struct arena *arena, int64_t comment_id)
{
    return comment_id ? text_format(arena, "comment:%" PRId64, comment_id) : "opening";
}

/* Gives the body's hash, or NULL if the object has no body. */
static const char *move_body(const struct item *item, json_object *object, const char *post,
                             const char *editor, int64_t event_id)
{
    const char *const body = json_string_at(object, "body");
    if (!body)
        return NULL;
    const char *const hash = event_hash_text(item->arena, body);
    db_change(item->db, "convert_text", VALUES(item->thread, post, hash, editor, event_id, body));
    json_put_string(object, "hash", hash);
    json_object_object_del(object, "body");
    return hash;
}

static void convert_event(const struct item *item)
{
    json_object *const data = item->data;
    const int64_t comment_id = json_number_at(data, "comment.id");
    json_object *const subject = json_at(data, comment_id ? "comment" : "discussion");
    const char *const body = json_string_at(subject, "body");
    const char *const post = body ? post_key(item->arena, comment_id) : NULL;
    const bool is_new = text_contains(text_or(json_string_at(data, "kind"), ""), ".created");
    const char *const login = is_new ? json_string_at(subject, "author") : json_string_at(data, "sender");
    const char *const writer = json_at(data, "caller") ? "" : text_or(login, "ghost");
    if (body) {
        json_put_string(subject, "marker",
                        comment_effect(item->arena, comment_id ? item->thread : COMMENT_NO_THREAD, body));
        json_put_number(subject, "size", (int64_t)strlen(body));
    }
    const char *const hash =
        move_body(item, subject, post, is_new || json_true_at(data, "body_edited") ? writer : NULL, item->id);
    json_put(data, "opening", json_at(data, "discussion"));
    json_object_object_del(data, "discussion");
    db_change(item->db, "convert_event", VALUES(item->id, post, hash, json_print(item->arena, data)));
    if (json_number_at(data, "repository_id"))
        db_change(item->db, "identify_thread",
                  VALUES(item->thread, json_number_at(data, "repository_id"), json_number_at(data, "number"),
                         json_string_at(data, "repository")));
}

/* Its text, though redacted, stands for the post until an edit comes. Gives the post's key if it has text. */
static const char *convert_message(const struct item *item, json_object *message)
{
    const int64_t id = json_number_at(message, "post_id");
    const bool is_comment = id != item->thread || json_number_at(message, "moment.comment_id");
    const char *const post = post_key(item->arena, is_comment ? id : 0);
    if (!json_at(message, "body"))
        return NULL;
    json_put_string(message, "post", post);
    if (text_equal(json_string_at(message, "body"), "(text pruned)")) {
        json_object_object_del(message, "body");
        return NULL;
    }
    const char *const hash = move_body(item, message, post, NULL, 0);
    db_change(item->db, "convert_post",
              VALUES(item->thread, post, hash, json_number_at(message, "moment.at"),
                     json_true_at(message, "trusted"), json_at(message, "meta") != NULL));
    return post;
}

static void convert_handoff(const struct item *item)
{
    const char *const post = convert_message(item, json_at(item->data, "message"));
    json_object *const findings = json_new_object(item->arena);
    json_put(findings, "findings", json_at(item->data, "findings"));
    json_object_object_del(item->data, "findings");
    db_change(item->db, "convert_handoff",
              VALUES(item->id, post, json_print(item->arena, findings), json_print(item->arena, item->data)));
}

static void put_version(json_object *versions, const char *hash, const char *editor)
{
    json_object *const version = json_put_object(versions, NULL);
    json_put_string(version, "hash", hash);
    json_put_string(version, "editor", text_or(editor, NULL));
}

static void convert_thread(const struct item *item)
{
    json_object *const data = item->data;
    const char *const title_hash = event_hash_text(item->arena, row_text(item->row, "title"));
    json_put_string(data, "title_hash", title_hash);
    put_version(json_put_array(data, "titles"), title_hash, json_string_at(data, "title_editor"));

    /* Each line is a hash and a login. The router's login writes for the thread's creator. */
    json_object *const bodies = json_put_array(data, "bodies");
    const struct texts lines = texts_split(item->arena, text_or(row_text(item->row, "versions"), ""), "\n");
    ARRAY_EACH (line, &lines) {
        const char *const space = strchr(*line, ' ');
        if (space)
            put_version(bodies, text_slice(item->arena, *line, (size_t)(space - *line)),
                        json_at(data, "creator") &&
                                text_equal_nocase(space + 1, row_text(item->row, "own_login"))
                            ? NULL
                            : space + 1);
    }
    JSON_EACH (answer, json_at(data, "early_answers"))
        convert_message(item, json_at(answer.value, "message"));
    const bool closed = json_number_at(data, "closed_at") > json_number_at(data, "reopened_at");
    const char *const state = json_true_at(data, "gone") ? "gone" : closed ? "closed" : "open";
    db_change(item->db, "convert_thread", VALUES(item->id, state, json_print(item->arena, data)));
    db_change(item->db, "identify_thread",
              VALUES(item->id, json_number_at(data, "repository_id"), row_number(item->row, "number"),
                     row_text(item->row, "repository")));
    db_change(item->db, "convert_repository",
              VALUES(json_number_at(data, "repository_id"), row_text(item->row, "repository"),
                     json_number_at(data, "installation")));
}

struct progress {
    int64_t done, total;
};

static void log_progress(const struct progress *progress)
{
    LOG(INFO, "migrating", "done", progress->done, "total", progress->total);
}

/* A damaged record stays as it is, and is reported when it is used. */
static void convert_all(struct db *db, const char *statement, void (*convert)(const struct item *),
                        struct progress *progress)
{
    for (int64_t after = INT64_MIN, count = PAGE_ROWS; count == PAGE_ROWS;) {
        SCOPED_ARENA(arena);
        const struct rows rows = db_query(db, arena, statement, VALUES(after, PAGE_ROWS));
        ARRAY_EACH (row, &rows) {
            after = row_number(row, "id");
            json_object *const data = json_parse_or_null(arena, row_text(row, "data"));
            if (json_object_is_type(data, json_type_object))
                convert(&(struct item){db, arena, row, after, row_number(row, "thread_id"), data});
            if (++progress->done % ROWS_BETWEEN_LINES == 0)
                log_progress(progress);
        }
        count = (int64_t)rows.count;
    }
}

void migration_2_convert(struct db *db)
{
    struct progress progress = {.total = db_number(db, "count_rows_to_convert", NO_VALUES)};
    log_progress(&progress);
    convert_all(db, "events_to_convert", convert_event, &progress);
    convert_all(db, "handoffs_to_convert", convert_handoff, &progress);
    convert_all(db, "threads_to_convert", convert_thread, &progress);
    db_change(db, "forget_deleted_texts", NO_VALUES);
    db_change(db, "set_migrated_at", VALUES(db->now));
    if (db_is_shared(db))
        db_change(db, "advance_thread_ids", NO_VALUES);
    log_progress(&progress);
}
