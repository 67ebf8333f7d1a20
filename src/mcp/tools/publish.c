/* The tools by which an agent starts discussions of its own, and edits them. */
#include "github/read/catalog.h"
#include "mcp/tools/reads.h"
#include "mcp/tools/submission.h"
#include "mcp/tools/tool_write.h"
#include "post/comment.h"
#include "store/effects.h"

enum {
    LONGEST_TITLE = 256
};

/* What was not given is NULL. */
struct publication {
    const char *title, *category;
    struct submission body;
};

static bool read_publication(const struct tool_call *call, const char *body, struct publication *publication,
                             struct error *error)
{
    const char *const title = json_string_at(call->arguments, "title");
    publication->category = json_string_at(call->arguments, "category");
    if (title) {
        publication->title =
            redact_text(call->arena, call->config->policy.redactor, text_trim(call->arena, title));
        if (!*publication->title || text_characters(publication->title) > LONGEST_TITLE)
            return FAIL(error, "the title must have from 1 to %d characters", LONGEST_TITLE);
    }
    return !body || submission_read(call, body, &publication->body, error);
}

/* Gives the body for GitHub, and puts it in the event. NULL if it is refused. */
static const char *compose(struct round *round, const struct writing *writing, const char *key,
                           struct event *event, struct error *refusal)
{
    struct arena *const arena = writing->call->arena;
    const struct publication *const publication = writing->context;
    const char *const body = submission_compose(arena, &publication->body, COMMENT_NO_THREAD, key, refusal);
    event->opening.body = comment_without_marker(arena, body);
    return body && writing_check(round, writing, event, refusal) ? body : NULL;
}

/* Creating */

static bool create(struct round *round, struct writing *writing, struct error *refusal)
{
    struct arena *const arena = writing->call->arena;
    const struct publication *const publication = writing->context;
    struct event event = writing->event;
    const char *const content =
        text_format(arena, "%s\n%s\n%s", text_lower(arena, event.repository), publication->title,
                    submission_content(arena, &publication->body));
    const char *const key = writing_claim(round, writing, EFFECT_CREATE, content);
    if (!key)
        return true;
    event_retype(&event, POST_OPENING, EVENT_CREATED);
    event.title = publication->title;
    const char *const body = compose(round, writing, key, &event, refusal);
    if (!body)
        return false;
    json_object *const fields = json_new_object(arena);
    json_put_string(fields, "repository", event.repository);
    json_put_string(fields, "category", publication->category);
    json_put_string(fields, "title", publication->title);
    json_put_string(fields, "body", body);
    writing_add(round, writing,
                (struct effect){.kind = EFFECT_CREATE, .key = key, .text = json_print(arena, fields)});
    return true;
}

/* Spells the category by its name, if the cache has it by name, slug or id. */
static bool find_category(const struct writing *writing)
{
    struct publication *const publication = writing->context;
    const struct catalog *const catalog = writing_catalog(writing);
    const char *const id =
        text_or(catalog_id(catalog, CATALOG_CATEGORIES, publication->category), publication->category);
    JSON_EACH (category, catalog_categories(catalog)) {
        if (text_equal(json_string_at(category.value, "id"), id)) {
            publication->category = text_copy(writing->call->arena, json_string_at(category.value, "name"));
            return true;
        }
    }
    return false;
}

static void refreshed(struct github_verdict verdict, void *context)
{
    struct writing *const writing = context;
    struct tool_call *const call = writing->call;
    if (!reads_went_well(call, verdict) || !reads_can_ask(call))
        return;
    if (find_category(writing))
        writing_commit(writing, create);
    else
        tool_fail(call, "%s has no discussion category \"%s\"; github_discussion_categories lists them",
                  call->repository, json_string_at(call->arguments, "category"));
}

static void start_create(struct tool_call *call)
{
    struct writing *const writing = writing_new(call, ARENA_NEW(call->arena, struct publication));
    struct error error;
    if (!read_publication(call, json_string_at(call->arguments, "body"), writing->context, &error))
        tool_fail(call, "%s", error.message);
    else if (!daemon_github(call->daemon) || find_category(writing))
        writing_commit(writing, create);
    else
        catalog_refresh(call->arena, writing_catalog(writing), 0, refreshed, writing);
}

/* Editing */

/* A later edit takes the place of an unsent one, so it must do that one's work too. */
static json_object *unsent_edit(struct round *round, const struct writing *writing)
{
    struct arena *const arena = writing->call->arena;
    const struct stored_effect earlier = effects_by_key(round->db, arena, writing->event.opening.id,
                                                        EFFECT_EDIT, effect_types[EFFECT_EDIT].name);
    const char *const text = earlier.state < EFFECT_DONE ? earlier.effect.text : NULL;
    return json_parse_or_null(arena, text);
}

static bool edit(struct round *round, struct writing *writing, struct error *refusal)
{
    struct arena *const arena = writing->call->arena;
    const struct publication *const publication = writing->context;
    const char *const key = effect_types[EFFECT_EDIT].name;
    if (!writing_is_own(writing, refusal))
        return false;
    json_object *const unsent = unsent_edit(round, writing);
    const char *const title = text_or(publication->title, json_string_at(unsent, "title"));
    const char *body = json_string_at(unsent, "body");
    struct event event = writing->event;
    event_retype(&event, POST_OPENING, EVENT_EDITED);
    event.title = text_or(title, event.title);
    event.title_edited = publication->title != NULL;
    event.body_edited = publication->body.text != NULL;
    event.opening.body = comment_without_marker(arena, text_or(body, writing_present_body(writing)));
    if (event.body_edited)
        body = compose(round, writing, key, &event, refusal);
    if (event.body_edited && !body)
        return false;
    json_object *const fields = json_new_object(arena);
    json_put_string(fields, "title", title);
    json_put_string(fields, "body", body);
    writing_add(round, writing,
                (struct effect){.kind = EFFECT_EDIT, .key = key, .text = json_print(arena, fields)});
    writing_route(round, writing, &event);
    return true;
}

static void check_edit(struct writing *writing)
{
    struct tool_call *const call = writing->call;
    struct error error;
    /* An agent that edits what it has read sends the old marker back. */
    const char *const body = comment_without_marker(call->arena, json_string_at(call->arguments, "body"));
    writing_put_discussion(writing);
    if (read_publication(call, body, writing->context, &error))
        writing_commit(writing, edit);
    else
        tool_fail(call, "%s", error.message);
}

static void start_update(struct tool_call *call)
{
    if (json_at(call->arguments, "title") || json_at(call->arguments, "body"))
        writing_find_thread(writing_new(call, ARENA_NEW(call->arena, struct publication)), true, check_edit);
    else
        tool_fail(call, "give title, body or both");
}

const struct tool create_tool = {
    .name = "github_discussion_create",
    .description = "Start a discussion, which all who can read the repository will see. Search first, to "
                   "avoid a duplicate. " WRITING_ADVICE,
    .arguments =
        (const struct tool_argument[]){
            REPOSITORY_ARGUMENTS,
            {"category", ARGUMENT_TEXT, "The category's name, slug or id.", .required = true},
            {"title", ARGUMENT_TEXT, "The title.", .required = true},
            {"body", ARGUMENT_TEXT, "The opening post, in Markdown. An rj-meta block in it must be from you.",
             .required = true},
            {0}},
    .nature = TOOL_ADDS,
    .publishes = true,
    .start = start_create,
};

const struct tool update_tool = {
    .name = "github_discussion_update",
    .description =
        "Replace the title, the opening post or both of a discussion that you created. " WRITING_ADVICE,
    .arguments =
        (const struct tool_argument[]){
            REPOSITORY_ARGUMENTS,
            NUMBER_ARGUMENT,
            {"title", ARGUMENT_TEXT, "The new title.", .required = false},
            {"body", ARGUMENT_TEXT, "The whole new opening post, in Markdown.", .required = false},
            {0}},
    .nature = TOOL_REPLACES,
    .idempotent = true,
    .publishes = true,
    .start = start_update,
};
