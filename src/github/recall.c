#include "github/recall.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "github/finder.h"
#include "github/verdict.h"
#include "net/client.h"
#include "protocol/summary.h"

static const char recall_query[] = {
#include "github/recall.graphql.inc"
};

struct candidate {
    json_object *node;
    int64_t number, created;
};

struct candidates {
    struct candidate *items;
    size_t count, capacity;
};

static const char *body_of(struct arena *arena, const struct recall_request *request)
{
    json_object *const body = json_new_object(arena);
    json_put_string(body, "query", recall_query);
    json_object *const variables = json_put_object(body, "variables");
    json_put_string(variables, "owner", request->site.owner);
    json_put_string(variables, "name", request->site.name);
    json_put_string(variables, "search",
                    text_format(arena, "repo:%s/%s category:\"%s\" sort:created-desc", request->site.owner,
                                request->site.name, request->category));
    return json_print(arena, body);
}

static bool ask(struct arena *arena, const struct recall_request *request, json_object **data,
                struct error *error)
{
    struct http_request outgoing = {.url = request->endpoint, .body = body_of(arena, request)};
    outgoing.length = strlen(outgoing.body);
    texts_add(arena, &outgoing.headers, text_format(arena, "Authorization: Bearer %s", request->token));
    texts_add(arena, &outgoing.headers, "Content-Type: application/json");
    struct http_response response;
    if (!http_fetch(arena, &outgoing, &response))
        return FAIL(error, "no answer from GitHub: %s", response.failure);
    /* The verdict's advice for these is about the router's configuration, which is not in use. */
    if (response.status == 401)
        return FAIL(error, "GitHub answered 401; check GH_TOKEN");
    if (response.status / 100 == 3 || response.status == 404 || response.status == 405)
        return FAIL(error, "GitHub answered %d; check --api-url or GH_HOST", response.status);
    const struct github_answer answer = {.status = response.status,
                                         .json = json_parse(arena, response.body, response.length, error),
                                         .permission = "Discussions: read"};
    const struct github_verdict verdict = verdict_of_graphql(arena, &answer);
    *data = json_at(answer.json, "data");
    return verdict.kind == GITHUB_DONE || FAIL(error, "%s", verdict.cause);
}

static bool check_category(struct arena *arena, json_object *data, const char *category, struct error *error)
{
    struct texts names = {0};
    JSON_EACH (node, json_at(data, "repository.discussionCategories.nodes"))
        texts_include(arena, &names, json_string_at(node.value, "name"));
    if (!names.count)
        return FAIL(error, "the repository has no discussion categories; turn Discussions on");
    return texts_has(&names, category) || FAIL(error, "the repository has no category \"%s\"; it has %s",
                                               category, texts_join(arena, &names, ", "));
}

static int newest_first(const void *left, const void *right)
{
    const struct candidate *const a = left, *const b = right;
    if (a->created != b->created)
        return a->created < b->created ? 1 : -1;
    return (a->number < b->number) - (a->number > b->number);
}

static struct candidates candidates_in(struct arena *arena, json_object *data, const char *category)
{
    static const char *const lists[] = {"repository.discussions.nodes", "search.nodes"};
    const char *const repository = json_string_at(data, "repository.nameWithOwner");
    struct candidates all = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        JSON_EACH (node, json_at(data, lists[i])) {
            struct candidate one = {.node = node.value, .number = json_number_at(node.value, "number")};
            if (text_same(json_string_at(one.node, "category.name"), category) &&
                text_same(json_string_at(one.node, "repository.nameWithOwner"), repository) &&
                clock_parse(json_string_at(one.node, "createdAt"), &one.created))
                *ARRAY_ADD(arena, &all) = one;
        }
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, newest_first);
    return all;
}

/* GitHub gives no association for an editor, so one is known only as the author of some post. */
static struct texts trusted_logins(struct arena *arena, const struct candidates *all,
                                   const struct texts *named)
{
    static const char *const insiders[] = {"OWNER", "MEMBER", "COLLABORATOR", NULL};
    struct texts logins = texts_copy(arena, named);
    ARRAY_EACH (one, all)
        if (names_find(insiders, text_or(json_string_at(one->node, "authorAssociation"), "")) >= 0)
            texts_include(arena, &logins, finder_login(arena, json_at(one->node, "author")));
    return logins;
}

static void consider(struct arena *arena, const struct candidate *one, const struct texts *trusted,
                     struct recollection *found)
{
    if (!texts_has(trusted, finder_login(arena, json_at(one->node, "author"))))
        return;
    const struct summary summary =
        summary_read(arena, markdown_outline(arena, json_string_at(one->node, "body")));
    if (summary_is_retired(&summary))
        return;
    const char *const editor = finder_login(arena, json_at(one->node, "editor"));
    if ((editor || json_at(one->node, "lastEditedAt")) && !texts_has(trusted, editor))
        texts_add(arena, &found->remarks,
                  text_format(arena, "#%" PRId64 " is left out: it was edited by %s, who is not an --author",
                              one->number, text_or(editor, "a deleted account")));
    else
        found->posts[found->count++] = (struct recalled){
            one->number, one->created, text_or(json_string_at(one->node, "title"), ""), summary.prose};
}

bool recall_fetch(struct arena *arena, const struct recall_request *request, struct recollection *found,
                  struct error *error)
{
    json_object *data;
    if (!ask(arena, request, &data, error) || !check_category(arena, data, request->category, error))
        return false;
    const struct candidates all = candidates_in(arena, data, request->category);
    const struct texts trusted = trusted_logins(arena, &all, &request->authors);
    *found = (struct recollection){0};
    for (size_t i = 0; i < all.count && found->count < RECALL_POSTS; i++)
        if (i == 0 || all.items[i].number != all.items[i - 1].number)
            consider(arena, &all.items[i], &trusted, found);
    if (found->count < RECALL_POSTS && json_true_at(data, "search.pageInfo.hasNextPage"))
        texts_add(arena, &found->remarks, "the category has older discussions than one query can read");
    return true;
}
