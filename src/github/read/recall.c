#include "github/read/recall.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/map.h"
#include "event/login.h"
#include "github/client/client.h"
#include "post/summary.h"

enum {
    MOST_NAMED_AUTHORS = 5
};

const char recall_query[] = {
#include "github/read/recall.graphql.inc"
};

struct candidate {
    json_object *node;
    int64_t number, created;
};

NAMED_ARRAY(candidates, struct candidate);

struct chooser {
    struct arena *arena;
    struct recall_trust trust;
    const char *repository;
    struct map replaced; /* the numbers that newer posts name */
    struct texts untrusted_authors;
    size_t untrusted_posts;
    struct recollection *found;
};

json_object *recall_variables(struct arena *arena, const char *repository, const char *category,
                              struct error *error)
{
    if (strchr(category, '"'))
        return FAIL_NULL(error, "the category cannot hold a double quote");
    json_object *const variables = github_variables(arena, repository);
    json_put_string(variables, "search",
                    text_format(arena, "repo:%s category:\"%s\" sort:created-desc", repository, category));
    return variables;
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
    return a->created != b->created ? COMPARE(b->created, a->created) : COMPARE(b->number, a->number);
}

static struct candidates candidates_in(struct arena *arena, json_object *data, const char *category)
{
    static const char *const lists[] = {"repository.discussions.nodes", "search.nodes"};
    const char *const repository = json_string_at(data, "repository.nameWithOwner");
    struct candidates all = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        JSON_EACH (node, json_at(data, lists[i])) {
            struct candidate one = {.node = node.value, .number = json_number_at(node.value, "number")};
            if (text_equal_nocase(json_string_at(one.node, "category.name"), category) &&
                text_equal_nocase(json_string_at(one.node, "repository.nameWithOwner"), repository) &&
                clock_parse(json_string_at(one.node, "createdAt"), &one.created))
                *ARRAY_ADD(arena, &all) = one;
        }
    ARRAY_SORT(&all, newest_first);
    return all;
}

/* GitHub gives no association for an editor, so one is known only as the author of some post. */
static void trust_insiders(struct chooser *chooser, const struct candidates *all)
{
    static const char *const insiders[] = {"OWNER", "MEMBER", "COLLABORATOR", NULL};
    struct arena *const arena = chooser->arena;
    chooser->trust.logins = texts_copy(arena, &chooser->trust.logins);
    ARRAY_EACH (one, all)
        if (names_find(insiders, text_or(json_string_at(one->node, "authorAssociation"), "")) >= 0)
            texts_include(arena, &chooser->trust.logins, login_of_actor(arena, json_at(one->node, "author")));
}

static const char *untrusted_editor(const struct chooser *chooser, json_object *node)
{
    const struct recall_trust *const trust = &chooser->trust;
    const char *const editor = login_of_actor(chooser->arena, json_at(node, "editor"));
    if ((editor || json_at(node, "lastEditedAt")) && !texts_has(&trust->logins, editor))
        return text_or(editor, "a deleted account");
    struct texts editors = {0};
    if (trust->find_title_editors &&
        !trust->find_title_editors(json_number_at(node, "number"), json_string_at(node, "title"), &editors,
                                   trust->context))
        return "someone unknown";
    const struct texts strangers = texts_without(chooser->arena, &editors, &trust->logins);
    return strangers.count ? strangers.items[0] : NULL;
}

static bool is_closed_as(json_object *node, const char *reason)
{
    return json_true_at(node, "closed") && text_equal(json_string_at(node, "stateReason"), reason);
}

/* Only a post that is or was in force replaces those that it names; a proposal or a duplicate does not. */
static void note_replaced(struct chooser *chooser, const struct summary *summary, enum standing standing)
{
    if (standing != STANDING_IN_FORCE && standing != STANDING_RETIRED)
        return;
    const struct texts numbers = summary_replaced(chooser->arena, summary, chooser->repository);
    ARRAY_EACH (number, &numbers)
        map_put(chooser->arena, &chooser->replaced, *number, *number);
}

static void consider(struct chooser *chooser, const struct candidate *one)
{
    struct arena *const arena = chooser->arena;
    struct recollection *const found = chooser->found;
    const char *const author = login_of_actor(arena, json_at(one->node, "author"));
    if (!texts_has(&chooser->trust.logins, author)) {
        texts_include(arena, &chooser->untrusted_authors, text_or(author, "a deleted account"));
        chooser->untrusted_posts++;
        return;
    }
    const char *const editor = untrusted_editor(chooser, one->node);
    if (editor) {
        found->distrusted = true;
        texts_add(arena, &found->remarks,
                  text_format(arena, "#%" PRId64 " is left out: it was edited by %s, who is not trusted",
                              one->number, editor));
        return;
    }
    const struct summary summary =
        summary_read(arena, markdown_outline(arena, json_string_at(one->node, "body")));
    const enum standing standing =
        is_closed_as(one->node, "DUPLICATE") ? STANDING_REJECTED : summary.standing;
    const bool is_replaced = map_get(&chooser->replaced, text_number(arena, one->number));
    note_replaced(chooser, &summary, standing);
    if ((standing == STANDING_IN_FORCE || standing == STANDING_PROPOSED) && !is_replaced &&
        !is_closed_as(one->node, "OUTDATED"))
        found->posts[found->count++] =
            (struct recalled){one->number, one->created, text_or(json_string_at(one->node, "title"), ""),
                              summary.status, summary.prose};
}

static void remark_on_untrusted(const struct chooser *chooser)
{
    struct arena *const arena = chooser->arena;
    struct texts named = chooser->untrusted_authors;
    named.count = MIN(named.count, (size_t)MOST_NAMED_AUTHORS);
    chooser->found->distrusted = true;
    texts_add(arena, &chooser->found->remarks,
              text_format(arena, "%zu %s author, who is not trusted: %s%s", chooser->untrusted_posts,
                          chooser->untrusted_posts == 1 ? "post is left out for its"
                                                        : "posts are left out for their",
                          texts_join(arena, &named, ", "),
                          named.count < chooser->untrusted_authors.count ? " and others" : ""));
}

bool recall_choose(struct arena *arena, json_object *data, const char *category,
                   const struct recall_trust *trust, struct recollection *found, struct error *error)
{
    if (!check_category(arena, data, category, error))
        return false;
    *found = (struct recollection){0};
    struct chooser chooser = {.arena = arena,
                              .trust = *trust,
                              .repository = json_string_at(data, "repository.nameWithOwner"),
                              .found = found};
    const struct candidates all = candidates_in(arena, data, category);
    if (trust->insiders)
        trust_insiders(&chooser, &all);
    for (size_t i = 0; i < all.count && found->count < RECALL_POSTS; i++)
        if (i == 0 || all.items[i].number != all.items[i - 1].number)
            consider(&chooser, &all.items[i]);
    if (chooser.untrusted_posts)
        remark_on_untrusted(&chooser);
    if (found->count < RECALL_POSTS && json_true_at(data, "search.pageInfo.hasNextPage"))
        texts_add(arena, &found->remarks, "the category has older discussions than one query can read");
    return true;
}
