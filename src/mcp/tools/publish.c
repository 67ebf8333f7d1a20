/* The tools by which an agent starts threads of its own, and edits its discussions. */
#include "engine/tool_posts.h"
#include "mcp/tools/fetch.h"
#include "mcp/tools/label_names.h"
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
        publication->title = policy_defuse(
            call->arena, &call->config->policy,
            redact_text(call->arena, call->config->policy.redactor, text_trim(call->arena, title)));
        if (!*publication->title || text_characters(publication->title) > LONGEST_TITLE)
            return FAIL(error, "the title must have from 1 to %d characters", LONGEST_TITLE);
    }
    return !body || submission_read(call, body, &publication->body, error);
}

/* Gives the body for GitHub, and puts it in the event. NULL if it is refused. */
static const char *compose(struct transaction *tx, const struct tool_write *job, const char *key,
                           struct event *event, struct error *refusal)
{
    struct arena *const arena = job->call->arena;
    const struct publication *const publication = job->context;
    const char *const body =
        submission_compose(arena, &publication->body, NULL, COMMENT_NO_THREAD, key, refusal);
    event->opening.body = comment_without_marker(arena, body);
    return body && tool_write_check(tx, job, event, refusal) ? body : NULL;
}

/* Creating */

static bool create(struct transaction *tx, struct tool_write *job, struct error *refusal)
{
    struct arena *const arena = job->call->arena;
    const struct publication *const publication = job->context;
    struct event event = job->event;
    const char *const kind = job->call->tool->kind->name;
    const char *const content =
        text_format(arena, "%s %s%s\n%s\n%s", kind, text_lower(arena, event.repository),
                    tool_posts_with_labels(arena, "", &job->labels), publication->title,
                    submission_content(arena, &publication->body));
    const char *const key = tool_write_claim(tx, job, EFFECT_CREATE, content);
    if (!key)
        return true;
    event_retype(&event, POST_OPENING, EVENT_CREATED);
    event.title = publication->title;
    const char *const body = compose(tx, job, key, &event, refusal);
    if (!body)
        return false;
    json_object *const fields = json_new_object(arena);
    json_put_string(fields, "kind", kind);
    json_put_string(fields, "repository", event.repository);
    json_put_number(fields, "repository_id", job->call->known.id);
    json_put_string(fields, "category", publication->category);
    json_put_string(fields, "title", publication->title);
    json_put_string(fields, "body", body);
    tool_write_add(
        tx, job,
        (struct effect){
            .kind = EFFECT_CREATE, .key = key, .text = json_print(arena, fields), .add = job->labels});
    return true;
}

/* Also spells the category by its name, as it may have been given by slug or id. */
static const char *check_category(struct tool_call *call)
{
    const struct tool_write *const job = call->context;
    struct publication *const publication = job->context;
    const char *const name = json_string_at(fetch_category(call), "name");
    if (!name)
        return text_format(call->arena,
                           "%s has no discussion category \"%s\"; github_discussion_categories lists them",
                           call->repository, publication->category);
    publication->category = text_copy(call->arena, name);
    return NULL;
}

static void start_create(struct tool_call *call)
{
    struct tool_write *const job = tool_write_new(call, create, ARENA_NEW(call->arena, struct publication));
    struct error error;
    const bool has_category = call->tool->kind->has_categories;
    if (!read_publication(call, json_string_at(call->arguments, "body"), job->context, &error))
        tool_fail(call, "%s", error.message);
    else if (!has_category && !label_names_read(job, TOOL_POSTS_MOST_LABELS))
        tool_fail(call, "labels must name at most %d labels", TOOL_POSTS_MOST_LABELS);
    else
        tool_write_commit_checked(call, has_category ? check_category : label_names_check);
}

/* Editing */

static bool edit(struct transaction *tx, struct tool_write *job, struct error *refusal)
{
    struct arena *const arena = job->call->arena;
    const struct publication *const publication = job->context;
    const char *const key = effect_types[EFFECT_EDIT].name;
    if (!tool_write_is_own(job, refusal))
        return false;
    /* A later edit takes the place of an unsent one, so it must do that one's work too. */
    const struct stored_effect earlier =
        effects_by_key(tx->db, arena, job->stored.thread.key, EFFECT_EDIT, NULL);
    json_object *const unsent =
        effect_state_is_final(earlier.state) ? NULL : json_parse_or_null(arena, earlier.effect.text);
    const char *const title = text_or(publication->title, json_string_at(unsent, "title"));
    const char *body = json_string_at(unsent, "body");
    struct event event = job->event;
    event_retype(&event, POST_OPENING, EVENT_EDITED);
    event.title = text_or(title, event.title);
    event.title_edited = publication->title != NULL;
    event.body_edited = publication->body.text != NULL;
    event.opening.body =
        comment_without_marker(arena, text_or(body, text_or(tool_write_present_body(job), "")));
    if (event.body_edited &&
        !(body = compose(tx, job, tool_write_stamp(tx, job, "tool-edit"), &event, refusal)))
        return false;
    json_object *const fields = json_new_object(arena);
    json_put_string(fields, "title", title);
    json_put_string(fields, "body", body);
    tool_write_add(tx, job,
                   (struct effect){.kind = EFFECT_EDIT, .key = key, .text = json_print(arena, fields)});
    tool_write_route(tx, job, &event);
    return true;
}

static void check_edit(struct tool_call *call)
{
    const struct tool_write *const job = call->context;
    struct error error;
    /* An agent that edits what it has read sends the old marker back. */
    const char *const body = comment_without_marker(call->arena, json_string_at(call->arguments, "body"));
    tool_write_put_discussion(call);
    if (read_publication(call, body, job->context, &error))
        tool_write_commit(call);
    else
        tool_fail(call, "%s", error.message);
}

static void start_update(struct tool_call *call)
{
    if (json_at(call->arguments, "title") || json_at(call->arguments, "body"))
        tool_write_find_thread(tool_write_new(call, edit, ARENA_NEW(call->arena, struct publication)), true,
                               check_edit);
    else
        tool_fail(call, "give title, body or both");
}

const struct tool create_tool = {
    .name = "github_discussion_create",
    .kind = DISCUSSION,
    .description = "Start a discussion, which all who can read the repository will see. Search first, to "
                   "avoid a duplicate. " QUEUED_ADVICE,
    .arguments = {REPOSITORY_ARGUMENTS,
                  {"category", ARGUMENT_TEXT, "The category's name, slug or id.", .required = true},
                  {"title", ARGUMENT_TEXT, "The title.", .required = true},
                  {"body", ARGUMENT_TEXT,
                   "The opening post, in Markdown. An rj-meta block in it must be from you.",
                   .required = true}},
    .nature = TOOL_ADDS,
    .publishes = true,
    .start = start_create,
};

const struct tool issue_create_tool = {
    .name = "github_issue_create",
    .kind = ISSUE,
    .description = "File an issue, which all who can read the repository will see. Rules see it and each of "
                   "its labels as yours, "
                   "so a label may hand it to an agent; handoff_list then shows that, and the outcome "
                   "reaches you as a notice. " QUEUED_ADVICE,
    .arguments = {REPOSITORY_ARGUMENTS,
                  {"title", ARGUMENT_TEXT, "The title.", .required = true},
                  {"body", ARGUMENT_TEXT,
                   "What is wanted, in Markdown. An rj-meta block in it must be from you.", .required = true},
                  {"labels", ARGUMENT_TEXTS, .help = "The names of labels that the repository has."}},
    .nature = TOOL_ADDS,
    .publishes = true,
    .start = start_create,
};

const struct tool update_tool = {
    .name = "github_discussion_update",
    .kind = DISCUSSION,
    .description =
        "Replace the title, the opening post or both of a discussion that you created. " QUEUED_ADVICE,
    .arguments = {REPOSITORY_ARGUMENTS,
                  NUMBER_ARGUMENT,
                  {"title", ARGUMENT_TEXT, .help = "The new title."},
                  {"body", ARGUMENT_TEXT, .help = "The whole new opening post, in Markdown."}},
    .nature = TOOL_REPLACES,
    .idempotent = true,
    .publishes = true,
    .start = start_update,
};
