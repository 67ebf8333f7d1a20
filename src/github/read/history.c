#include "github/read/history.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "event/login.h"
#include "github/client/pager.h"

enum {
    PAGE_SIZE = 100,
    MAX_BYTES = 32 << 20,
    BYTES_PER_POST = 512, /* beside its body */
};

/* One of a thread's lists. The history query gives it while its variable is true. */
struct list {
    const char *variable, *connection;
};
static const struct list comments = {"forComments", "repository.thread.comments"},
                         reviews = {"forReviews", "repository.thread.reviews"},
                         changes = {"forChanges", "repository.thread.timelineItems"},
                         links = {"forLinks", "repository.thread.links"},
                         replies = {"forReplies", "node.replies"};

/* A list, or the rest of one. A review's inline comments count as its replies. */
struct part {
    const struct list *list;
    const char *cursor;
    const char *parent; /* of replies */
    int64_t review;     /* its id, if the parent is one */
};

struct reader {
    struct pager pager;
    verdict_callback *callback;
    void *context;
    struct history_list *list; /* this, or the history */
    struct history *history;
    struct part part;
    ARRAY(struct part) unread;
    ARRAY(const struct thread_kind *) candidates; /* the kinds that the thread may be of */
    size_t tried;
    const char *refusal; /* why one of them could not be asked about */
    size_t bytes;
};

static const struct thread_kind *kind_or_first(const struct thread_kind *kind)
{
    return kind ? kind : thread_kinds;
}

static int64_t time_at(json_object *node, const char *path)
{
    int64_t time;
    return clock_parse(json_string_at(node, path), &time) ? time : 0;
}

static const char *copy_at(struct arena *arena, json_object *node, const char *path)
{
    return text_copy(arena, json_string_at(node, path));
}

/* An id of more than 32 bits comes as a string. */
static int64_t id_at(json_object *node)
{
    int64_t id;
    const char *const text = json_string_at(node, "databaseId");
    return text && text_to_number(text, &id) ? id : json_number_at(node, "databaseId");
}

struct past_post history_read_post(struct arena *arena, json_object *node)
{
    const int64_t created_at = time_at(node, "createdAt");
    return (struct past_post){
        .post = {.id = id_at(node),
                 .node_id = copy_at(arena, node, "id"),
                 .author = login_of_actor(arena, json_at(node, "author")),
                 .url = copy_at(arena, node, "url"),
                 .body = text_or(copy_at(arena, node, "body"), ""),
                 .created_at = created_at,
                 .updated_at = created_at,
                 .edited_at = time_at(node, "lastEditedAt"),
                 .role = copy_at(arena, node, "authorAssociation")},
        .editor = login_of_actor(arena, json_at(node, "editor")),
        .is_answer = json_true_at(node, "isAnswer"),
        .kind = POST_COMMENT,
    };
}

struct event history_post_event(const struct history *history, const struct past_post *past, bool is_edit)
{
    struct event event = history->thread;
    event_retype(&event, past->kind, is_edit ? EVENT_EDITED : EVENT_CREATED);
    event.sender = is_edit && past->post.edited_at ? past->editor : past->post.author;
    event.body_edited = is_edit;
    event.review = past->review;
    /* As in a webhook, where a review's id is its post's. */
    if (past->kind == POST_REVIEW)
        event.review.id = 0;
    *(past->kind == POST_OPENING ? &event.opening : &event.comment) = past->post;
    return event;
}

/* Gives the bytes that the post counts for. */
static size_t read_post(struct arena *arena, struct history *history, json_object *node,
                        const struct part *part)
{
    struct past_post past = history_read_post(arena, node);
    past.reply_to = part->parent;
    if (part->list == &reviews) {
        past.kind = POST_REVIEW;
        past.review = (struct review_details){past.post.id,
                                              text_lower(arena, text_or(json_string_at(node, "state"), "")),
                                              .commit = copy_at(arena, node, "commit.oid")};
        past.post.created_at = past.post.updated_at = MAX(past.post.created_at, time_at(node, "submittedAt"));
    } else if (part->review) {
        past.kind = POST_REVIEW_COMMENT;
        past.review = (struct review_details){part->review, .path = copy_at(arena, node, "path"),
                                              .line = json_number_at(node, "line")};
    }
    if (past.post.id > 0 && past.post.node_id && !time_at(node, "deletedAt"))
        *ARRAY_ADD(arena, &history->posts) = past;
    return BYTES_PER_POST + strlen(past.post.body);
}

bool history_read_opening(struct arena *arena, json_object *repository, json_object *node,
                          struct history *history)
{
    struct event *const thread = &history->thread;
    read_post(arena, history, node, &(struct part){0});
    if (!history->posts.count)
        return false;
    thread->repository = text_or(copy_at(arena, repository, "nameWithOwner"), thread->repository);
    thread->type = event_type_of(kind_or_first(history->kind), POST_OPENING, EVENT_CREATED);
    thread->repository_id = json_number_at(repository, "databaseId");
    thread->repository_node = copy_at(arena, repository, "id");
    thread->is_public = json_at(repository, "isPrivate") && !json_true_at(repository, "isPrivate");
    thread->locked = json_true_at(node, "locked");
    thread->title = text_or(copy_at(arena, node, "title"), "");
    thread->category = copy_at(arena, node, "category.name");
    thread->category_slug = copy_at(arena, node, "category.slug");
    JSON_EACH (label, json_at(node, "labels.nodes"))
        texts_include(arena, &thread->labels, copy_at(arena, label.value, "name"));
    thread->closed = json_true_at(node, "closed");
    thread->answered = time_at(node, "answerChosenAt") != 0;
    struct past_post *const opening = history->posts.items;
    opening->kind = POST_OPENING;
    opening->post.id = thread_kind_id(thread->type->thread, thread->repository_id,
                                      json_number_at(node, "number"), opening->post.id);
    if (json_at(node, "renamings"))
        thread->title_editor = text_or(json_at(node, "renamings.nodes.0")
                                           ? login_of_actor(arena, json_at(node, "renamings.nodes.0.actor"))
                                           : opening->post.author,
                                       "ghost");
    thread->pull =
        (struct pull_state){copy_at(arena, node, "headRefName"), copy_at(arena, node, "baseRefName"),
                            copy_at(arena, node, "headRefOid"),  NULL,
                            json_true_at(node, "isDraft"),       json_true_at(node, "isCrossRepository"),
                            json_true_at(node, "merged")};
    thread->opening = opening->post;
    thread->opening.body = NULL;
    history->updated_at = time_at(node, "updatedAt");
    history->closed_at = time_at(node, "closedAt");
    history->reopened = !thread->closed && text_equal(json_string_at(node, "stateReason"), "REOPENED");
    return true;
}

static void read_change(struct arena *arena, struct history *history, json_object *node)
{
    static const struct {
        const char *type;
        enum event_action action;
    } types[] = {{"LabeledEvent", EVENT_LABELED},
                 {"UnlabeledEvent", EVENT_UNLABELED},
                 {"ClosedEvent", EVENT_CLOSED},
                 {"ReopenedEvent", EVENT_REOPENED}};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (text_equal(json_string_at(node, "__typename"), types[i].type))
            *ARRAY_ADD(arena, &history->changes) =
                (struct past_change){types[i].action, login_of_actor(arena, json_at(node, "actor")),
                                     copy_at(arena, node, "label.name"), time_at(node, "createdAt")};
}

static enum page_result read_page(json_object *data, json_object *connection, void *context)
{
    struct reader *const reader = context;
    struct arena *const arena = reader->pager.arena;
    struct history *const history = reader->history;
    /* Even an answer without the thread says whose the name is. */
    if (!json_at(data, "repository.thread") && !history->posts.count)
        history->thread.repository_id = json_number_at(data, "repository.databaseId");
    if (!connection)
        return PAGE_INCOMPLETE;
    if (!history->posts.count && !history_read_opening(arena, json_at(data, "repository"),
                                                       json_at(data, "repository.thread"), history))
        return PAGE_INCOMPLETE;
    if (history->opening_only)
        return PAGE_ENOUGH;
    JSON_EACH (node, json_at(connection, "nodes")) {
        if (reader->part.list == &changes) {
            read_change(arena, history, node.value);
            reader->bytes += BYTES_PER_POST;
        } else if (reader->part.list == &links) {
            if (json_number_at(node.value, "repository.databaseId") == history->thread.repository_id &&
                !json_true_at(node.value, "isCrossRepository") && !history->thread.pull.is_fork)
                *ARRAY_ADD(arena, &history->links) = json_number_at(node.value, "number");
        } else {
            reader->bytes += read_post(arena, history, node.value, &reader->part);
        }
    }
    JSON_EACH (node, json_at(connection, "nodes")) {
        const struct part rest = {&replies, pager_next_cursor(arena, json_at(node.value, "replies")),
                                  copy_at(arena, node.value, "id"),
                                  reader->part.list == &reviews ? id_at(node.value) : 0};
        JSON_EACH (reply, json_at(node.value, "replies.nodes"))
            reader->bytes += read_post(arena, history, reply.value, &rest);
        if (rest.cursor)
            *ARRAY_ADD(arena, &reader->unread) = rest;
    }
    /* Even empty pages add up, so that the reading ends. */
    reader->bytes += BYTES_PER_POST;
    return reader->bytes > MAX_BYTES ? PAGE_ENOUGH : PAGE_WANTS_MORE;
}

static void start_part(struct reader *reader, struct part part)
{
    struct pager *const pager = &reader->pager;
    reader->part = part;
    pager->cursor = part.cursor;
    pager->connection = part.list->connection;
    pager->variables = github_variables(pager->arena, pager->place.repository);
    json_put_number(pager->variables, "number", reader->history->thread.number);
    json_put_string(pager->variables, "comment", text_or(part.parent, ""));
    /* A discussion's query always gives its comments. */
    if (part.list != &comments || reader->history->kind->is_known_by_number)
        json_put_bool(pager->variables, part.list->variable, true);
    pager_start(pager);
}

static void try_next_kind(struct reader *reader)
{
    struct arena *const arena = reader->pager.arena;
    struct history *const history = reader->history;
    const struct thread_kind *const kind = history->kind = reader->candidates.items[reader->tried++];
    reader->pager.query = kind->is_known_by_number
                              ? text_format(arena, "%s\n%s", kind->queries.history, kind->queries.opening)
                              : kind->queries.history;
    reader->unread.count = 0;
    if (history->with_changes && kind->is_known_by_number)
        *ARRAY_ADD(arena, &reader->unread) = (struct part){.list = &changes};
    if (history->with_changes && kind->is_known_by_number && history->kinds &&
        texts_has(history->kinds, (kind == ISSUE ? PULL_REQUEST : ISSUE)->name))
        *ARRAY_ADD(arena, &reader->unread) = (struct part){.list = &links};
    if (!history->opening_only && kind->has_commits)
        *ARRAY_ADD(arena, &reader->unread) = (struct part){.list = &reviews};
    start_part(reader, (struct part){.list = &comments});
}

/* GitHub's last answer speaks of one kind only. */
static struct github_verdict verdict_of_all_kinds(const struct reader *reader, struct github_verdict last)
{
    struct arena *const arena = reader->pager.arena;
    struct texts nouns = {0};
    ARRAY_EACH (kind, &reader->candidates)
        texts_add(arena, &nouns, (*kind)->noun);
    if (reader->refusal)
        return (struct github_verdict){GITHUB_REFUSED, reader->refusal, last.wait};
    last.cause = text_format(arena, "GitHub has no %s with the number %" PRId64,
                             texts_join(arena, &nouns, " or "), reader->history->thread.number);
    return last;
}

static void on_part_read(struct github_verdict verdict, void *context)
{
    struct reader *const reader = context;
    const bool may_be_another_kind =
        reader->candidates.count > 1 && !reader->history->posts.count &&
        (verdict.kind == GITHUB_REFUSED ||
         (verdict.kind == GITHUB_MISSING && !text_contains(verdict.cause, "a Repository")));
    if (may_be_another_kind && verdict.kind == GITHUB_REFUSED)
        reader->refusal = text_copy(reader->pager.arena, verdict.cause);
    if (reader->bytes > MAX_BYTES)
        verdict = (struct github_verdict){GITHUB_REFUSED, "it has more than 32 MiB of posts", 0};
    if (may_be_another_kind && reader->tried < reader->candidates.count) {
        try_next_kind(reader);
    } else if (verdict.kind == GITHUB_DONE && reader->unread.count) {
        start_part(reader, reader->unread.items[--reader->unread.count]);
    } else {
        if (reader->candidates.count > 1 && !reader->history->posts.count)
            reader->history->kind = NULL;
        reader->callback(may_be_another_kind ? verdict_of_all_kinds(reader, verdict) : verdict,
                         reader->context);
    }
}

static struct reader *reader_new(struct arena *arena, struct github *github, const char *repository,
                                 const struct thread_kind *kind)
{
    struct reader *const reader = ARENA_NEW(arena, struct reader);
    reader->pager =
        (struct pager){.arena = arena,
                       .github = github,
                       .place = {.repository = repository, .permission = kind_or_first(kind)->permission},
                       .variables = github_variables(arena, repository),
                       .incomplete = "GitHub's answer is incomplete",
                       .page_size = PAGE_SIZE,
                       .retries = true,
                       .reader = reader};
    return reader;
}

void history_read(struct arena *arena, struct github *github, struct history *history,
                  verdict_callback *callback, void *context)
{
    struct reader *const reader = reader_new(arena, github, history->thread.repository, history->kind);
    struct pager *const pager = &reader->pager;
    reader->history = history;
    reader->callback = callback;
    reader->context = context;
    for (const struct thread_kind *kind = thread_kinds; !history->kind && history->kinds && kind->name;
         kind++)
        if (texts_has(history->kinds, kind->name))
            *ARRAY_ADD(arena, &reader->candidates) = kind;
    if (!reader->candidates.count)
        *ARRAY_ADD(arena, &reader->candidates) = kind_or_first(history->kind);
    pager->page_size = history->opening_only ? 1 : PAGE_SIZE;
    pager->retries = !history->is_optional;
    pager->reads_partial = history->opening_only;
    pager->read = read_page;
    pager->done = on_part_read;
    pager->context = reader;
    try_next_kind(reader);
}

static enum page_result read_list(json_object *data UNUSED, json_object *connection, void *context)
{
    const struct reader *const reader = context;
    struct history_list *const list = reader->list;
    list->cursor = pager_next_cursor(reader->pager.arena, connection);
    JSON_EACH (node, json_at(connection, "nodes")) {
        if (time_at(node.value, "updatedAt") + SECOND > list->since)
            *ARRAY_ADD(reader->pager.arena, &list->numbers) = json_number_at(node.value, "number");
        else if (node.value)
            list->cursor = NULL;
    }
    return PAGE_ENOUGH;
}

void history_list(struct arena *arena, struct github *github, struct history_list *list,
                  verdict_callback *callback, void *context)
{
    struct reader *const reader = reader_new(arena, github, list->repository, list->kind);
    reader->list = list;
    reader->pager.query = kind_or_first(list->kind)->queries.changed_threads;
    reader->pager.connection = "repository.threads";
    reader->pager.cursor = list->cursor;
    reader->pager.read = read_list;
    reader->pager.done = callback;
    reader->pager.context = context;
    pager_start(&reader->pager);
}
