#include "github/write/creation.h"

#include "base/clock.h"
#include "github/read/catalog.h"
#include "github/write/finder.h"
#include "post/comment.h"

enum {
    PAGE_SIZE = 20
};
/* not_before is only an estimate of GitHub's time. */
#define CLOCK_MARGIN MINUTE

static const char mutation[] = {
#include "github/write/creation.graphql.inc"
};
static const char search_query[] = {
#include "github/write/creation_search.graphql.inc"
};

struct creator {
    struct github *github;
    struct creation *creation;
    verdict_callback *callback;
    void *context;
    const char *cursor;
};

static void end(const struct creator *creator, struct github_verdict verdict)
{
    creator->callback(verdict_copy(creator->creation->arena, verdict), creator->context);
}

static bool take(struct creation *creation, json_object *node)
{
    creation->made.thread =
        (struct event){.repository = creation->repository, .number = json_number_at(node, "number")};
    return history_read_opening(creation->arena, json_at(node, "repository"), node, &creation->made);
}

static void on_created(const struct github_reply *reply, void *context)
{
    const struct creator *const creator = context;
    struct creation *const creation = creator->creation;
    struct github_verdict verdict = reply->verdict;
    creation->mutated = reply->sent;
    if (take(creation, json_at(reply->json, "data.createDiscussion.discussion")))
        verdict = (struct github_verdict){GITHUB_DONE, NULL, verdict.wait};
    else if (verdict.kind == GITHUB_DONE)
        verdict =
            (struct github_verdict){GITHUB_UNKNOWN, "GitHub's answer lacks the discussion", verdict.wait};
    else if (verdict.kind == GITHUB_MISSING)
        catalog_doubt(catalog_of(creator->github, creation->repository));
    end(creator, verdict);
}

static void on_looked_up(struct github_verdict verdict, void *context)
{
    struct creator *const creator = context;
    const struct creation *const creation = creator->creation;
    if (verdict.kind != GITHUB_DONE) {
        end(creator, verdict);
        return;
    }
    SCOPED_ARENA(arena);
    const struct catalog *const catalog = catalog_of(creator->github, creation->repository);
    const char *const category = catalog_id(catalog, CATALOG_CATEGORIES, creation->category);
    if (!category) {
        const char *const cause = text_format(arena, "%s has no discussion category \"%s\"",
                                              creation->repository, creation->category);
        end(creator, (struct github_verdict){GITHUB_REFUSED, cause, 0});
        return;
    }
    json_object *const variables = json_new_object(arena);
    json_object *const input = json_put_object(variables, "input");
    json_put_string(input, "repositoryId", catalog_repository_id(catalog));
    json_put_string(input, "categoryId", category);
    json_put_string(input, "title", creation->title);
    json_put_string(input, "body", creation->body);
    github_graphql(creator->github, &(struct github_place){.repository = creation->repository}, mutation,
                   variables, on_created, creator);
}

static void look_up(struct creator *creator)
{
    catalog_refresh(creator->creation->arena, catalog_of(creator->github, creator->creation->repository), 0,
                    on_looked_up, creator);
}

static bool is_ours(const struct creator *creator, json_object *node)
{
    SCOPED_ARENA(arena);
    return finder_is_author(json_at(node, "author"), github_login(creator->github)) &&
           text_equal(comment_effect(arena, COMMENT_NO_THREAD, text_or(json_string_at(node, "body"), "")),
                      creator->creation->effect);
}

static void search(struct creator *creator);

static void on_page(const struct github_reply *reply, void *context)
{
    static const struct github_verdict incomplete = {GITHUB_RETRY,
                                                     "GitHub's list of discussions is incomplete", 0};
    struct creator *const creator = context;
    struct creation *const creation = creator->creation;
    json_object *const page = json_at(reply->json, "data.repository.discussions");
    if (reply->verdict.kind != GITHUB_DONE || !json_at(page, "nodes") || !github_login(creator->github)) {
        end(creator, reply->verdict.kind == GITHUB_DONE ? incomplete : reply->verdict);
        return;
    }
    bool more = json_true_at(page, "pageInfo.hasNextPage");
    JSON_EACH (node, json_at(page, "nodes")) {
        if (is_ours(creator, node.value)) {
            end(creator, take(creation, node.value) ? reply->verdict : incomplete);
            return;
        }
        int64_t created;
        if (clock_parse(json_string_at(node.value, "createdAt"), &created))
            more &= created + CLOCK_MARGIN > creation->not_before;
    }
    const char *const cursor = json_string_at(page, "pageInfo.endCursor");
    if (!more) {
        look_up(creator);
    } else if (!cursor || text_equal(cursor, creator->cursor)) {
        end(creator, incomplete);
    } else {
        creator->cursor = text_copy(creation->arena, cursor);
        search(creator);
    }
}

static void search(struct creator *creator)
{
    SCOPED_ARENA(arena);
    const char *const repository = creator->creation->repository;
    json_object *const variables = github_variables(arena, repository);
    json_put_number(variables, "count", PAGE_SIZE);
    json_put_string(variables, "after", creator->cursor);
    github_graphql(creator->github, &(struct github_place){.repository = repository}, search_query, variables,
                   on_page, creator);
}

void creation_start(struct github *github, struct creation *creation, verdict_callback *callback,
                    void *context)
{
    struct creator *const creator = ARENA_NEW(creation->arena, struct creator);
    *creator = (struct creator){github, creation, callback, context, NULL};
    if (creation->uncertain)
        search(creator);
    else
        look_up(creator);
}
