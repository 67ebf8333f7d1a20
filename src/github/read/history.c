#include "github/read/history.h"

#include <string.h>

#include "base/clock.h"
#include "github/client/state.h"
#include "github/write/finder.h"
#include "net/http.h"

enum {
    PAGE_SIZE = 100,
    ATTEMPTS = 4,
    RETRY_PAUSE = 250,
    MOST_BYTES = 32 << 20,
    BYTES_PER_POST = 512, /* beside its body */
};

static const char list_query[] = {
#include "github/read/history_list.graphql.inc"
};
static const char thread_query[] = {
#include "github/read/history_thread.graphql.inc"
};

struct unread_page {
    const char *comment; /* whose replies these are; NULL for the discussion's comments */
    const char *cursor;
};

struct reader {
    struct arena *arena;
    struct github *github;
    const char *repository;
    verdict_callback *callback;
    void *context;
    struct history_list *list; /* this, or the history */
    struct history *history;
    struct unread_page page;
    ARRAY(struct unread_page) unread;
    int64_t page_size, failures;
    size_t bytes;
};

static void ask(void *context);

static int64_t time_at(json_object *node, const char *path)
{
    int64_t time;
    return clock_parse(json_string_at(node, path), &time) ? time : 0;
}

static const char *copy_at(const struct reader *reader, json_object *node, const char *path)
{
    return text_copy(reader->arena, json_string_at(node, path));
}

static const char *next_cursor(const struct reader *reader, json_object *connection)
{
    return json_true_at(connection, "pageInfo.hasNextPage")
               ? copy_at(reader, connection, "pageInfo.endCursor")
               : NULL;
}

static bool read_list(const struct reader *reader, json_object *connection)
{
    struct history_list *const list = reader->list;
    list->cursor = next_cursor(reader, connection);
    JSON_EACH (node, json_at(connection, "nodes")) {
        if (time_at(node.value, "updatedAt") + SECOND > list->since)
            *ARRAY_ADD(reader->arena, &list->numbers) = json_number_at(node.value, "number");
        else if (node.value)
            list->cursor = NULL;
    }
    return connection != NULL;
}

static void read_post(struct reader *reader, json_object *node, const char *reply_to)
{
    const int64_t created_at = time_at(node, "createdAt");
    const struct past_post past = {
        .post = {.id = json_number_at(node, "databaseId"),
                 .node_id = copy_at(reader, node, "id"),
                 .author = finder_login(reader->arena, json_at(node, "author")),
                 .url = copy_at(reader, node, "url"),
                 .body = text_or(copy_at(reader, node, "body"), ""),
                 .created_at = created_at,
                 .updated_at = created_at},
        .editor = finder_login(reader->arena, json_at(node, "editor")),
        .edited_at = time_at(node, "lastEditedAt"),
        .reply_to = reply_to,
        .is_answer = json_true_at(node, "isAnswer"),
    };
    reader->bytes += BYTES_PER_POST + strlen(past.post.body);
    if (past.post.id > 0 && past.post.node_id && !time_at(node, "deletedAt"))
        *ARRAY_ADD(reader->arena, &reader->history->posts) = past;
}

static void read_connection(struct reader *reader, json_object *connection, const char *comment)
{
    JSON_EACH (node, json_at(connection, "nodes"))
        read_post(reader, node.value, comment);
    const char *const cursor = next_cursor(reader, connection);
    if (cursor)
        *ARRAY_ADD(reader->arena, &reader->unread) = (struct unread_page){comment, cursor};
}

static bool read_opening(struct reader *reader, json_object *repository, json_object *node)
{
    struct history *const history = reader->history;
    struct event *const thread = &history->thread;
    read_post(reader, node, NULL);
    if (!history->posts.count)
        return false;
    thread->repository = text_or(copy_at(reader, repository, "nameWithOwner"), thread->repository);
    thread->type = event_type_of(DISCUSSION, POST_OPENING, EVENT_CREATED);
    thread->repository_id = json_number_at(repository, "databaseId");
    thread->title = text_or(copy_at(reader, node, "title"), "");
    thread->category = copy_at(reader, node, "category.name");
    thread->category_slug = copy_at(reader, node, "category.slug");
    JSON_EACH (label, json_at(node, "labels.nodes"))
        texts_include(reader->arena, &thread->labels, copy_at(reader, label.value, "name"));
    thread->closed = json_true_at(node, "closed");
    thread->opening = history->posts.items[0].post;
    thread->opening.body = NULL;
    history->updated_at = time_at(node, "updatedAt");
    history->closed_at = time_at(node, "closedAt");
    history->reopened = !thread->closed && text_equal(json_string_at(node, "stateReason"), "REOPENED");
    return true;
}

bool history_read_opening(struct arena *arena, json_object *repository, json_object *discussion,
                          struct history *history)
{
    return read_opening(&(struct reader){.arena = arena, .history = history}, repository, discussion);
}

static bool read_page(struct reader *reader, json_object *data)
{
    const char *const comment = reader->page.comment;
    json_object *const connection =
        json_at(data, comment ? "node.replies" : "repository.discussion.comments");
    if (!connection ||
        (!reader->history->posts.count &&
         !read_opening(reader, json_at(data, "repository"), json_at(data, "repository.discussion"))))
        return false;
    if (reader->history->opening_only)
        return true;
    read_connection(reader, connection, comment);
    if (!comment)
        JSON_EACH (node, json_at(connection, "nodes"))
            read_connection(reader, json_at(node.value, "replies"), copy_at(reader, node.value, "id"));
    return true;
}

static void take_data(struct reader *reader, const struct github_reply *reply)
{
    static const struct github_verdict incomplete = {GITHUB_RETRY, "GitHub's answer is incomplete", 0};
    static const struct github_verdict too_long = {GITHUB_REFUSED, "it has more than 32 MiB of posts", 0};
    json_object *const data = json_at(reply->json, "data");
    reader->failures = 0;
    if (!(reader->list ? read_list(reader, json_at(data, "repository.discussions"))
                       : read_page(reader, data))) {
        reader->callback(incomplete, reader->context);
    } else if (reader->bytes > MOST_BYTES) {
        reader->callback(too_long, reader->context);
    } else if (reader->unread.count) {
        reader->page = reader->unread.items[--reader->unread.count];
        /* Even empty pages add up, so that the reading ends. */
        reader->bytes += BYTES_PER_POST;
        ask(reader);
    } else {
        reader->callback(reply->verdict, reader->context);
    }
}

static void take_reply(const struct github_reply *reply, void *context)
{
    struct reader *const reader = context;
    const struct github_verdict verdict = reply->verdict;
    if (verdict.kind == GITHUB_DONE) {
        take_data(reader, reply);
    } else if (verdict.kind == GITHUB_RETRY && !verdict.wait && !reader->github->channel.closing &&
               ++reader->failures <= ATTEMPTS) {
        /* A page of long comments may pass max_response, or GitHub's own time limit. */
        reader->page_size = MAX(reader->page_size / 3, 1);
        channel_later(&reader->github->channel, RETRY_PAUSE * reader->failures, ask, reader);
    } else {
        reader->callback(verdict, reader->context);
    }
}

static void ask(void *context)
{
    struct reader *const reader = context;
    SCOPED_ARENA(arena);
    json_object *const variables = github_variables(arena, reader->repository);
    json_put_string(variables, "after", reader->page.cursor);
    if (reader->history) {
        json_put_number(variables, "number", reader->history->thread.number);
        json_put_number(variables, "count", reader->page_size);
        json_put_string(variables, "comment", text_or(reader->page.comment, ""));
        json_put_bool(variables, "forReplies", reader->page.comment != NULL);
    }
    github_graphql(reader->github, &(struct github_place){.repository = reader->repository},
                   reader->list ? list_query : thread_query, variables, take_reply, reader);
}

void history_list(struct arena *arena, struct github *github, struct history_list *list,
                  verdict_callback *callback, void *context)
{
    struct reader *const reader = ARENA_NEW(arena, struct reader);
    *reader = (struct reader){arena,   github,       list->repository,           callback,
                              context, .list = list, .page.cursor = list->cursor};
    ask(reader);
}

void history_read(struct arena *arena, struct github *github, struct history *history,
                  verdict_callback *callback, void *context)
{
    struct reader *const reader = ARENA_NEW(arena, struct reader);
    *reader = (struct reader){arena,
                              github,
                              history->thread.repository,
                              callback,
                              context,
                              .history = history,
                              .page_size = history->opening_only ? 1 : PAGE_SIZE};
    ask(reader);
}
