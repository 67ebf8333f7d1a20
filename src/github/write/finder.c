#include "github/write/finder.h"

#include "base/clock.h"
#include "event/login.h"
#include "github/client/pager.h"
#include "github/read/history.h"
#include "post/comment.h"

struct finder {
    struct pager pager;
    struct thread_write *write;
    bool seeks_thread;
    int64_t too_old; /* a post of this time or earlier is none of those sought */
};

bool finder_seeks(const struct write_part *part)
{
    return effect_types[part->effect->kind].is_post && part->uncertain;
}

bool finder_take_post(struct thread_write *write, struct write_part *part, json_object *node)
{
    if (part->effect->kind == EFFECT_CREATE) {
        struct history made = {.kind = write->kind, .thread.repository = write->place.repository};
        if (!history_read_opening(write->arena, json_at(node, "repository"), node, &made))
            return false;
        json_object *const sent = json_parse_or_null(write->arena, part->effect->text);
        made.thread.number = write->number = json_number_at(node, "number");
        made.thread.title = json_string_at(sent, "title");
        made.thread.opening.body = json_string_at(sent, "body");
        /* Whoever has renamed it since did not write that title. */
        made.thread.title_editor = NULL;
        write->created = made.thread;
    }
    part->comment.id = part->effect->kind == EFFECT_CREATE ? write->created.opening.id
                                                           : history_read_post(write->arena, node).post.id;
    part->comment.node_id = text_copy(write->arena, json_string_at(node, "id"));
    part->comment.url = text_copy(write->arena, json_string_at(node, "url"));
    return part->comment.node_id;
}

/* Posts come newest first, so each match shows that the one before is a copy. False if a match has no id. */
static bool consider(const struct finder *finder, json_object *node)
{
    SCOPED_ARENA(arena);
    struct thread_write *const write = finder->write;
    if (!text_equal_nocase(login_of_actor(arena, json_at(node, "author")),
                           github_login(finder->pager.github)))
        return true;
    const char *const key = comment_effect(arena, finder->seeks_thread ? COMMENT_NO_THREAD : write->id,
                                           text_or(json_string_at(node, "body"), ""));
    ARRAY_EACH (part, &write->parts) {
        struct posted_comment *const comment = &part->comment;
        if (!key || !finder_seeks(part) || !text_equal(key, part->effect->key) ||
            (comment->found && text_equal(comment->node_id, json_string_at(node, "id"))))
            continue;
        if (comment->found)
            texts_add(write->arena, &comment->copies, comment->node_id);
        if (!finder_take_post(write, part, node))
            return false;
        comment->found = true;
    }
    return true;
}

static enum page_result read_page(json_object *data UNUSED, json_object *connection, void *context)
{
    const struct finder *const finder = context;
    json_object *const nodes = json_at(connection, "nodes");
    const size_t count = json_length(nodes);
    enum page_result result = PAGE_WANTS_MORE;
    if (!github_login(finder->pager.github))
        return PAGE_INCOMPLETE;
    for (size_t i = 0; i < count; i++) {
        json_object *const node =
            json_object_array_get_idx(nodes, finder->pager.backwards ? count - 1 - i : i);
        int64_t created;
        if (!consider(finder, node))
            return PAGE_INCOMPLETE;
        /* A copy of a thread is discarded when its webhook comes, so there is no need to look for more. */
        if (finder->seeks_thread && finder->write->parts.items->comment.found)
            return PAGE_ENOUGH;
        if (clock_parse(json_string_at(node, "createdAt"), &created) && created <= finder->too_old)
            result = PAGE_ENOUGH;
    }
    return result;
}

void finder_start(struct github *github, struct thread_write *write, verdict_callback *callback,
                  void *context)
{
    struct arena *const arena = write->arena;
    const struct thread_queries *const queries = &write->kind->queries;
    const bool seeks_thread = write->parts.items->effect->kind == EFFECT_CREATE;
    int64_t not_before = UNLIMITED;
    ARRAY_EACH (part, &write->parts)
        if (finder_seeks(part))
            not_before = MIN(not_before, part->effect->not_before);
    struct finder *const finder = ARENA_NEW(arena, struct finder);
    /* GitHub cuts times to whole seconds, and a new thread's not_before only estimates its clock. */
    *finder = (struct finder){.write = write,
                              .seeks_thread = seeks_thread,
                              .too_old = not_before - (seeks_thread ? MINUTE : SECOND)};
    finder->pager = (struct pager){
        .arena = arena,
        .github = github,
        .place = write->place,
        .query = seeks_thread ? text_format(arena, "%s\n%s", queries->latest_threads, queries->opening)
                              : queries->latest_comments,
        .variables = seeks_thread ? github_variables(arena, write->place.repository) : json_new_object(arena),
        .connection = seeks_thread ? "repository.threads" : "node.comments",
        .incomplete = text_format(arena, "GitHub's list of %ss is incomplete",
                                  seeks_thread ? write->kind->noun : "comment"),
        .page_size = seeks_thread ? 20 : 100,
        .backwards = !seeks_thread,
        .read = read_page,
        .reader = finder,
        .done = callback,
        .context = context,
    };
    json_put_string(finder->pager.variables, "thread", seeks_thread ? NULL : write->node_id);
    pager_start(&finder->pager);
}
