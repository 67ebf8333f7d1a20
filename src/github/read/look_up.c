#include "github/read/look_up.h"

#include <inttypes.h>

#include "base/clock.h"
#include "event/login.h"
#include "github/client/pager.h"
#include "github/read/checks.h"

enum {
    MOST_PAGES = 40 /* GitHub lists 3,000 files */
};

struct unread_replies {
    const char *parent, *cursor;
};

struct reader {
    struct github *github;
    struct look_up *look_up;
    verdict_callback *callback;
    void *context;
    json_object *variables;
    int pages;

    struct history history;
    struct check_runs runs;
    int64_t changed_files, renamed; /* each of the second has two paths */
    const char *viewer;             /* of the page in hand */
    ARRAY(struct unread_replies) unread;
};

static void add_run(struct reader *reader, json_object *node)
{
    *ARRAY_ADD(reader->look_up->arena, &reader->runs) = checks_read_run(reader->look_up->arena, node);
}

static void add_file(struct reader *reader, json_object *node)
{
    struct arena *const arena = reader->look_up->arena;
    if (!json_string_at(node, "path"))
        return;
    texts_add(arena, &reader->history.thread.files.paths, text_copy(arena, json_string_at(node, "path")));
    reader->renamed += text_equal(json_string_at(node, "changeType"), "RENAMED");
}

static void add_comment(struct reader *reader, json_object *node)
{
    struct look_up *const look_up = reader->look_up;
    struct past_post past = history_read_post(look_up->arena, node);
    past.kind = POST_REVIEW_COMMENT;
    past.review = (struct review_details){look_up->request.review_id,
                                          .path = text_copy(look_up->arena, json_string_at(node, "path")),
                                          .line = json_number_at(node, "line")};
    past.post.updated_at = MAX(past.post.updated_at, past.post.edited_at);
    if (past.post.id <= 0 || !past.post.node_id)
        return;
    struct event *const event = ARRAY_ADD(look_up->arena, &look_up->events);
    *event = history_post_event(&reader->history, &past, past.post.edited_at != 0);
    event->pull = (struct pull_state){0};
    event->files = (struct changed_files){0};
}

static void add_closer(struct reader *reader, json_object *node)
{
    struct arena *const arena = reader->look_up->arena;
    struct event *const issue = &reader->history.thread;
    if (json_true_at(node, "merged") && !json_true_at(node, "isCrossRepository") &&
        json_number_at(node, "repository.databaseId") == issue->repository_id)
        *ARRAY_ADD(arena, &issue->pulls) =
            (struct pull_news){json_number_at(node, "number"), PULL_MERGED,
                               .author = login_of_actor(arena, json_at(node, "author")),
                               .url = text_copy(arena, json_string_at(node, "url"))};
}

static void note_time(struct reader *reader, json_object *actor, const char *time)
{
    SCOPED_ARENA(arena);
    struct event *const thread = &reader->history.thread;
    const bool is_own = reader->viewer && text_equal_nocase(login_of_actor(arena, actor), reader->viewer);
    int64_t *const last = is_own ? &thread->own_comment_at : &thread->last_comment_at, at;
    if (clock_parse(time, &at))
        *last = MAX(*last, at);
}

static void note_writing(struct reader *reader, json_object *post)
{
    note_time(reader, json_at(post, "author"), json_string_at(post, "createdAt"));
    note_time(reader, json_at(post, "editor"), json_string_at(post, "lastEditedAt"));
}

/* A comment or a review of an idle thread, with the first page of its replies or inline comments. */
static void add_post(struct reader *reader, json_object *node)
{
    struct arena *const arena = reader->look_up->arena;
    note_writing(reader, node);
    JSON_EACH (reply, json_at(node, "replies.nodes"))
        note_writing(reader, reply.value);
    const char *const cursor = pager_next_cursor(arena, json_at(node, "replies"));
    if (cursor)
        *ARRAY_ADD(arena, &reader->unread) =
            (struct unread_replies){text_copy(arena, json_string_at(node, "id")), cursor};
}

/* Each is asked for while the variable of its name is true. */
static const struct list {
    const char *name, *cursor, *path;
    void (*add)(struct reader *reader, json_object *node);
} lists[] = {
    {"checks", "checksCursor", "repository.thread.statusCheckRollup.contexts", add_run},
    {"files", "filesCursor", "repository.thread.files", add_file},
    {"comments", "commentsCursor", "review.comments", add_comment},
    {"closers", "closersCursor", "repository.thread.closers", add_closer},
    {"posts", "postsCursor", "repository.thread.posts", add_post},
    {"reviews", "reviewsCursor", "repository.thread.reviews", add_post},
    {"replies", "repliesCursor", "parent.replies", note_writing},
};

static void conclude(struct reader *reader)
{
    struct look_up *const look_up = reader->look_up;
    const struct past_post *const opening = reader->history.posts.items;
    const struct checks_summary checks =
        checks_summarise(look_up->arena, &reader->runs, look_up->required_checks);
    struct event *const event = ARRAY_ADD(look_up->arena, &look_up->events);
    *event = history_post_event(&reader->history, opening, false);
    event_retype(event, POST_OPENING,
                 look_up->request.idle            ? EVENT_IDLE
                 : checks.result == CHECKS_PASSED ? EVENT_CHECKS_PASSED
                 : checks.result                  ? EVENT_CHECKS_FAILED
                                                  : EVENT_LOOKED_UP);
    event->opening.updated_at = reader->history.updated_at;
    event->editor = text_or(opening->post.edited_at ? opening->editor : opening->post.author, "ghost");
    event->failed_checks = checks.result ? checks.failed : (struct checks){0};
    if (look_up->request.files) {
        event->files.commit = event->pull.head;
        event->files.is_partial = (int64_t)event->files.paths.count < reader->changed_files + reader->renamed;
    }
    look_up->checks_are_pending = checks.is_pending && !event->closed;
}

/* Gives why the answer is of no use, or NULL. */
static const char *read_page(struct reader *reader, json_object *data, bool *has_more)
{
    struct arena *const arena = reader->look_up->arena;
    json_object *const thread = json_at(data, "repository.thread");
    const char *const checked = json_string_at(thread, "statusCheckRollup.commit.oid");
    if (!reader->history.posts.count &&
        !history_read_opening(arena, json_at(thread, "repository"), thread, &reader->history))
        return "GitHub's answer is incomplete";
    const char *const head = reader->history.thread.pull.head;
    if (!text_equal(json_string_at(thread, "headRefOid"), head) || (checked && !text_equal(checked, head)))
        return "the head moved while it was read";
    reader->viewer = json_string_at(data, "viewer.login");
    reader->changed_files = json_number_at(thread, "changedFiles");
    for (const struct list *list = lists; list < lists + COUNT_OF(lists); list++) {
        json_object *const connection = json_at(data, list->path);
        const char *const cursor = pager_next_cursor(arena, connection);
        JSON_EACH (node, json_at(connection, "nodes"))
            list->add(reader, node.value);
        if (json_at(reader->variables, list->name))
            json_put_bool(reader->variables, list->name, cursor != NULL);
        json_put_string(reader->variables, list->cursor, cursor);
        *has_more |= cursor != NULL;
    }
    if (reader->unread.count && !json_true_at(reader->variables, "replies")) {
        const struct unread_replies next = reader->unread.items[--reader->unread.count];
        json_put_bool(reader->variables, "replies", true);
        json_put_string(reader->variables, "parent", next.parent);
        json_put_string(reader->variables, "repliesCursor", next.cursor);
        *has_more = true;
    }
    return NULL;
}

static void finish(struct reader *reader, struct github_verdict verdict)
{
    if (verdict.kind == GITHUB_DONE)
        conclude(reader);
    reader->callback(verdict, reader->context);
}

/* Moving a file away changes its old path too, and only the REST API says what that was. */
static void on_former_names(const struct github_reply *reply, void *context)
{
    struct reader *const reader = context;
    struct arena *const arena = reader->look_up->arena;
    struct github_verdict verdict = reply->verdict;
    const char *const next = verdict.kind == GITHUB_DONE ? http_next_page(arena, reply->response) : NULL;
    JSON_EACH (file, verdict.kind == GITHUB_DONE ? reply->json : NULL)
        if (text_equal(json_string_at(file.value, "status"), "renamed") &&
            json_string_at(file.value, "previous_filename"))
            texts_add(arena, &reader->history.thread.files.paths,
                      text_copy(arena, json_string_at(file.value, "previous_filename")));
    /* GitHub refuses a diff that is too large. The list then counts as incomplete. */
    if (verdict.kind == GITHUB_REFUSED)
        verdict = (struct github_verdict){GITHUB_DONE, NULL, verdict.wait};
    if (next && ++reader->pages < 2 * MOST_PAGES)
        github_rest(reader->github, &reader->look_up->place, "GET", next, NULL, on_former_names, reader);
    else
        finish(reader, verdict);
}

static void ask(struct reader *reader);

static void on_reply(const struct github_reply *reply, void *context)
{
    struct reader *const reader = context;
    struct arena *const arena = reader->look_up->arena;
    struct github_verdict verdict = reply->verdict;
    bool has_more = false;
    if (verdict.kind == GITHUB_REFUSED && reply->answer && reply->answer->status == 200) {
        struct github_answer answer = *reply->answer;
        answer.permission = reader->look_up->request.checks
                                ? "to read Checks, Commit statuses and Pull requests"
                                : "to read Issues and Pull requests";
        verdict = verdict_of_graphql(arena, &answer);
    }
    const char *const fault =
        verdict.kind == GITHUB_DONE ? read_page(reader, json_at(reply->json, "data"), &has_more) : NULL;
    if (fault)
        verdict = (struct github_verdict){GITHUB_RETRY, fault, verdict.wait};
    else if (has_more && ++reader->pages >= MOST_PAGES)
        verdict = (struct github_verdict){
            GITHUB_REFUSED,
            "one of its lists has more than 4,000 entries, so no rule can act on it; drop this", 0};
    if (verdict.kind == GITHUB_DONE && has_more)
        ask(reader);
    else if (verdict.kind == GITHUB_DONE && reader->renamed)
        github_rest(reader->github, &reader->look_up->place, "GET",
                    text_format(arena, "/repos/%s/pulls/%" PRId64 "/files?per_page=100",
                                reader->history.thread.repository, reader->look_up->number),
                    NULL, on_former_names, reader);
    else
        finish(reader, verdict);
}

static void ask(struct reader *reader)
{
    const struct look_up *const look_up = reader->look_up;
    const struct thread_queries *const queries = &look_up->kind->queries;
    github_graphql(reader->github, &look_up->place,
                   text_format(look_up->arena, "%s\n%s",
                               look_up->request.idle ? queries->idle : queries->look_up, queries->opening),
                   reader->variables, on_reply, reader);
}

void look_up_start(struct github *github, struct look_up *look_up, verdict_callback *callback, void *context)
{
    const struct look_up_request *const request = &look_up->request;
    struct reader *const reader = ARENA_MAKE(
        look_up->arena, struct reader, github, look_up, callback, context, json_new_object(look_up->arena),
        .history = {look_up->kind,
                    .thread = {.repository = look_up->place.repository, .number = look_up->number}});
    json_put_string(reader->variables, "repository", text_or(look_up->place.node_id, ""));
    json_put_number(reader->variables, "number", look_up->number);
    if (request->idle) {
        json_put_bool(reader->variables, "posts", true);
        if (look_up->kind->has_commits)
            json_put_bool(reader->variables, "reviews", true);
    } else if (look_up->kind->has_commits) {
        json_put_bool(reader->variables, "checks", request->checks);
        json_put_bool(reader->variables, "files", request->files);
        json_put_bool(reader->variables, "comments", request->review != NULL);
        json_put_string(reader->variables, "review", text_or(request->review, ""));
    } else {
        json_put_bool(reader->variables, "closers", request->closers);
    }
    ask(reader);
}
