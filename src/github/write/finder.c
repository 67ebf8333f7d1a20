#include "github/write/finder.h"

#include "base/clock.h"
#include "net/client.h"
#include "post/comment.h"

enum {
    PAGE_SIZE = 100
};

static const char finder_query[] = {
#include "github/write/finder.graphql.inc"
};

struct finder {
    struct arena *arena;
    struct github *github;
    struct thread_write *write;
    verdict_callback *callback;
    void *context;
    int64_t not_before, page_size;
    const char *cursor;
};

bool finder_seeks(const struct write_part *part)
{
    return part->effect->kind == EFFECT_COMMENT && part->uncertain;
}

void finder_read_comment(struct arena *arena, json_object *node, struct posted_comment *comment)
{
    comment->id = json_number_at(node, "databaseId");
    comment->node_id = text_copy(arena, json_string_at(node, "id"));
    comment->url = text_copy(arena, json_string_at(node, "url"));
}

const char *finder_login(struct arena *arena, json_object *author)
{
    const char *const name = json_string_at(author, "login");
    const bool lacks_suffix =
        text_equal(json_string_at(author, "__typename"), "Bot") && !text_contains(name, "[bot]");
    return name ? text_format(arena, "%s%s", name, lacks_suffix ? "[bot]" : "") : NULL;
}

bool finder_is_author(json_object *author, const char *login)
{
    SCOPED_ARENA(arena);
    const char *const name = finder_login(arena, author);
    return name && text_equal_nocase(name, login);
}

/* Comments come newest first, so each match makes a copy of the one before. */
static void consider(const struct finder *finder, json_object *node)
{
    if (!finder_is_author(json_at(node, "author"), github_login(finder->github)))
        return;
    SCOPED_ARENA(arena);
    struct thread_write *const write = finder->write;
    const char *const effect = comment_effect(arena, write->id, text_or(json_string_at(node, "body"), ""));
    ARRAY_EACH (part, &write->parts) {
        struct posted_comment *const comment = &part->comment;
        if (!effect || !finder_seeks(part) || !text_equal(effect, part->effect->key) ||
            text_equal(comment->node_id, json_string_at(node, "id")))
            continue;
        if (comment->found)
            texts_add(write->arena, &comment->copies, comment->node_id);
        finder_read_comment(write->arena, node, comment);
        comment->found = true;
    }
}

static bool is_too_old(const struct finder *finder, json_object *node)
{
    int64_t created;
    /* GitHub's times are cut to whole seconds. */
    return clock_parse(json_string_at(node, "createdAt"), &created) && created + SECOND <= finder->not_before;
}

static void ask_page(struct finder *finder);

static void read_page(struct finder *finder, json_object *comments, struct github_verdict verdict)
{
    static const struct github_verdict incomplete = {GITHUB_RETRY, "GitHub's list of comments is incomplete",
                                                     0};
    json_object *const nodes = json_at(comments, "nodes");
    for (size_t i = json_length(nodes); i > 0; i--)
        consider(finder, json_object_array_get_idx(nodes, i - 1));

    const char *const cursor = json_string_at(comments, "pageInfo.startCursor");
    const bool more =
        json_true_at(comments, "pageInfo.hasPreviousPage") && !is_too_old(finder, json_at(nodes, "0"));
    if (!nodes || !github_login(finder->github) ||
        (more && (!cursor || text_equal(cursor, finder->cursor)))) {
        finder->callback(verdict_worse(incomplete, verdict), finder->context);
    } else if (more) {
        finder->cursor = text_copy(finder->arena, cursor);
        ask_page(finder);
    } else {
        finder->callback(verdict, finder->context);
    }
}

static void on_page(const struct github_reply *reply, void *context)
{
    struct finder *const finder = context;
    const struct http_response *const response = reply->response;
    if (reply->verdict.kind == GITHUB_DONE) {
        read_page(finder, json_at(reply->json, "data.node.comments"), reply->verdict);
    } else if (response && response->status == 200 && response->failure && finder->page_size > 1) {
        /* Anyone can fill a page with long comments until it passes max_response. */
        finder->page_size = MAX(finder->page_size / 4, 1);
        ask_page(finder);
    } else {
        finder->callback(reply->verdict, finder->context);
    }
}

static void ask_page(struct finder *finder)
{
    SCOPED_ARENA(arena);
    json_object *const variables = json_new_object(arena);
    json_put_string(variables, "discussion", finder->write->node_id);
    json_put_number(variables, "count", finder->page_size);
    json_put_string(variables, "before", finder->cursor);
    github_graphql(finder->github, &finder->write->place, finder_query, variables, on_page, finder);
}

void finder_start(struct arena *arena, struct github *github, struct thread_write *write,
                  verdict_callback *callback, void *context)
{
    struct finder *const finder = ARENA_NEW(arena, struct finder);
    *finder = (struct finder){
        arena, github, write, callback, context, .not_before = UNLIMITED, .page_size = PAGE_SIZE};
    ARRAY_EACH (part, &write->parts)
        if (finder_seeks(part))
            finder->not_before = MIN(finder->not_before, part->effect->not_before);
    ask_page(finder);
}
