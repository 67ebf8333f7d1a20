#include "github/write/write.h"

#include <ctype.h>

#include "github/client/state.h"
#include "github/read/catalog.h"
#include "github/write/batch.h"
#include "github/write/creation.h"
#include "github/write/finder.h"
#include "routing/handoff/labels.h"

/* A write goes through these stages: search, look up, plan and send, settle. Parts start as GITHUB_DONE. */
struct job {
    struct arena *arena;
    struct github *github;
    struct thread_write *write;
    write_callback *callback;
    void *context;
    struct catalog *catalog;
    bool looked_up;
    struct batch batch;
    struct creation creation;
};

static void finish(struct job *job)
{
    job->callback(job->write, job->context);
    arena_free(job->arena);
}

static void judge(const struct job *job, struct write_part *part, struct github_verdict verdict)
{
    part->verdict = verdict_worse(part->verdict, verdict_copy(job->write->arena, verdict));
}

static void note_limit(const struct job *job, struct github_verdict verdict)
{
    if (verdict.kind != GITHUB_WAIT)
        verdict = (struct github_verdict){GITHUB_DONE, NULL, verdict.wait};
    job->write->limit = verdict_worse(job->write->limit, verdict_copy(job->write->arena, verdict));
}

static bool is_open(const struct write_part *part)
{
    return part->verdict.kind == GITHUB_DONE && !part->comment.found;
}

/* Ends the write if a query was told to wait. */
static bool yield_to_limit(struct job *job)
{
    const struct github_verdict limit = job->write->limit;
    if (limit.kind == GITHUB_DONE && !limit.wait)
        return false;
    const struct github_verdict verdict = {
        GITHUB_WAIT, text_or(limit.cause, "rate limited: no points are left"), limit.wait};
    ARRAY_EACH (part, &job->write->parts)
        if (is_open(part))
            judge(job, part, verdict);
    note_limit(job, verdict);
    finish(job);
    return true;
}

/* Settling */

/* What was not found is the discussion, or else something whose id came from the cache. */
static struct github_verdict suspect_cache(const struct job *job, struct github_verdict verdict)
{
    if (verdict.kind != GITHUB_MISSING || text_contains(verdict.cause, job->write->node_id))
        return verdict;
    catalog_doubt(job->catalog);
    if (!job->looked_up)
        verdict.kind = GITHUB_AGAIN;
    return verdict;
}

static struct github_verdict settle_creation(const struct job *job, const char *name, json_object *result,
                                             struct github_verdict verdict)
{
    const char *const id = json_string_at(result, "label.id");
    if (id) {
        catalog_add_label(job->catalog, name, id);
        return (struct github_verdict){GITHUB_AGAIN, "labels were created, and have yet to be added",
                                       verdict.wait};
    }
    if (verdict.kind == GITHUB_DONE)
        verdict = (struct github_verdict){GITHUB_UNKNOWN, "GitHub's answer lacks the label", verdict.wait};
    if (verdict.kind == GITHUB_UNKNOWN)
        catalog_doubt(job->catalog);
    else if (batch_label_is_taken(verdict.cause))
        verdict.kind = catalog_note_taken(job->catalog, name) ? GITHUB_AGAIN : GITHUB_MISSING;
    else
        verdict = suspect_cache(job, verdict);
    if (verdict.kind == GITHUB_REFUSED)
        verdict.cause = text_format(job->arena, "cannot create the label \"%s\": %s", name, verdict.cause);
    return verdict;
}

static struct github_verdict settle_comment(const struct job *job, struct write_part *part,
                                            json_object *result, struct github_verdict verdict)
{
    finder_read_comment(job->write->arena, json_at(result, "comment"), &part->comment);
    if (part->comment.node_id)
        return (struct github_verdict){GITHUB_DONE, NULL, verdict.wait};
    if (verdict.kind == GITHUB_DONE)
        return (struct github_verdict){GITHUB_UNKNOWN, "GitHub's answer lacks the comment", verdict.wait};
    return verdict;
}

static struct github_verdict settle(const struct job *job, const struct batch_step *step, json_object *result,
                                    struct github_verdict verdict)
{
    const struct github_verdict done = {GITHUB_DONE, NULL, verdict.wait};
    switch (step->operation) {
    case BATCH_CREATE_LABEL:
        return settle_creation(job, json_string_at(step->input, "name"), result, verdict);
    case BATCH_COMMENT:
        return settle_comment(job, step->owner, result, verdict);
    case BATCH_DELETE_COMMENT:
        return verdict.kind == GITHUB_MISSING ? done : verdict;
    case BATCH_ANSWER:
        return text_contains(verdict.cause, "already") ? done : verdict;
    case BATCH_CLOSE:
        return text_contains(verdict.cause, "already") && text_contains(verdict.cause, "closed") ? done
                                                                                                 : verdict;
    default:
        return suspect_cache(job, verdict);
    }
}

static struct github_verdict verdict_of_step(const struct job *job, const struct batch_step *step,
                                             const struct github_reply *reply)
{
    if (!reply->answer)
        return reply->verdict;
    struct github_answer answer = *reply->answer;
    answer.permission = batch_permission(step->operation);
    return verdict_of_field(job->arena, &answer, step->alias);
}

static void on_written(const struct github_reply *reply, void *context)
{
    struct job *const job = context;
    job->write->mutated = reply->sent;
    note_limit(job, reply->verdict);
    ARRAY_EACH (step, &job->batch.steps) {
        const struct github_verdict verdict = verdict_of_step(job, step, reply);
        note_limit(job, verdict);
        judge(job, step->owner,
              settle(job, step, json_at(json_at(reply->json, "data"), step->alias), verdict));
        job->write->comments_sent += reply->sent && step->operation == BATCH_COMMENT;
    }
    finish(job);
}

/* Planning and sending */

static json_object *plan_on_discussion(struct job *job, enum batch_operation operation,
                                       struct write_part *part)
{
    json_object *const input = batch_add(&job->batch, operation, part);
    json_put_string(input, part->effect->kind == EFFECT_LABELS ? "labelableId" : "discussionId",
                    job->write->node_id);
    return input;
}

static void plan_creation(struct job *job, struct write_part *part, const char *name)
{
    const struct label_style look = labels_style(job->arena, job->write->policy, name);
    batch_add_label(&job->batch, catalog_repository_id(job->catalog), name, look.color, look.description,
                    part);
}

static void plan_existing(struct job *job, enum batch_operation operation, struct write_part *part,
                          const struct texts *names)
{
    struct texts ids = {0};
    ARRAY_EACH (name, names) {
        const char *const id = catalog_id(job->catalog, CATALOG_LABELS, *name);
        if (id)
            texts_add(job->arena, &ids, id);
    }
    if (ids.count)
        json_put_texts(plan_on_discussion(job, operation, part), "labelIds", &ids);
}

/* The labels that exist go along with any creation, so they stand even if that is refused. */
static void plan_labels(struct job *job, struct write_part *part)
{
    struct texts add = {0}, named = {0};
    texts_include_all(job->arena, &add, &part->effect->add);
    texts_include_all(job->arena, &named, &part->effect->remove);
    const struct texts remove = texts_without(job->arena, &named, &add);
    ARRAY_EACH (name, &add)
        if (!catalog_id(job->catalog, CATALOG_LABELS, *name))
            plan_creation(job, part, *name);
    plan_existing(job, BATCH_REMOVE_LABELS, part, &remove);
    plan_existing(job, BATCH_ADD_LABELS, part, &add);
}

static void plan_move(struct job *job, struct write_part *part)
{
    const char *const id = catalog_id(job->catalog, CATALOG_CATEGORIES, part->effect->text);
    if (id) {
        json_put_string(plan_on_discussion(job, BATCH_MOVE, part), "categoryId", id);
        return;
    }
    const char *const cause =
        text_format(job->arena, "%s has no discussion category \"%s\"; create it, or change the rule",
                    job->write->place.repository, part->effect->text);
    judge(job, part, (struct github_verdict){GITHUB_REFUSED, cause, 0});
}

static void plan_close(struct job *job, struct write_part *part)
{
    char *const reason = text_copy(job->arena, text_or(part->effect->text, "resolved"));
    for (char *at = reason; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    json_put_string(plan_on_discussion(job, BATCH_CLOSE, part), "reason", reason);
}

static void plan_edit(struct job *job, struct write_part *part)
{
    json_object *const input = plan_on_discussion(job, BATCH_EDIT, part);
    json_object *const fields = json_parse_or_null(job->arena, part->effect->text);
    json_put_string(input, "title", json_string_at(fields, "title"));
    json_put_string(input, "body", json_string_at(fields, "body"));
}

static void plan(struct job *job, struct write_part *part)
{
    switch (part->effect->kind) {
    case EFFECT_LABELS:
        plan_labels(job, part);
        break;
    case EFFECT_MOVE:
        plan_move(job, part);
        break;
    case EFFECT_EDIT:
        plan_edit(job, part);
        break;
    case EFFECT_ANSWER:
        json_put_string(batch_add(&job->batch, BATCH_ANSWER, part), "id", part->effect->text);
        break;
    case EFFECT_COMMENT:
        json_put_string(plan_on_discussion(job, BATCH_COMMENT, part), "body", part->effect->text);
        break;
    case EFFECT_DELETE_COMMENT:
        json_put_string(batch_add(&job->batch, BATCH_DELETE_COMMENT, part), "id", part->effect->text);
        break;
    case EFFECT_CLOSE:
        plan_close(job, part);
        break;
    default:
        break;
    }
}

static void send_parts(struct job *job)
{
    ARRAY_EACH (part, &job->write->parts)
        if (is_open(part))
            plan(job, part);
    if (job->batch.steps.count)
        github_graphql(job->github, &job->write->place, batch_document(&job->batch),
                       batch_variables(&job->batch), on_written, job);
    else
        finish(job);
}

/* Looking up */

static enum catalog_section section_of(const struct write_part *part)
{
    return part->effect->kind == EFFECT_MOVE ? CATALOG_CATEGORIES : CATALOG_LABELS;
}

static struct texts names_in(const struct job *job, const struct write_part *part)
{
    struct texts names = {0};
    if (part->effect->kind == EFFECT_MOVE)
        texts_include(job->arena, &names, part->effect->text);
    if (part->effect->kind == EFFECT_LABELS) {
        texts_include_all(job->arena, &names, &part->effect->add);
        texts_include_all(job->arena, &names, &part->effect->remove);
    }
    return names;
}

static bool needs_lookup(const struct job *job, const struct write_part *part)
{
    const struct texts names = names_in(job, part);
    ARRAY_EACH (name, &names)
        if (!catalog_covers(job->catalog, section_of(part), *name))
            return true;
    /* A person, or another replica, may have created and set it since it was found missing. */
    ARRAY_EACH (name, &part->effect->remove)
        if (!catalog_id(job->catalog, CATALOG_LABELS, *name))
            return true;
    return false;
}

static void on_looked_up(struct github_verdict verdict, void *context)
{
    struct job *const job = context;
    job->looked_up = true;
    note_limit(job, verdict);
    ARRAY_EACH (part, &job->write->parts) {
        if (verdict.kind == GITHUB_DONE) {
            const struct texts names = names_in(job, part);
            ARRAY_EACH (name, &names)
                catalog_note_absence(job->catalog, section_of(part), *name);
        } else if (needs_lookup(job, part)) {
            judge(job, part, verdict);
        }
    }
    if (!yield_to_limit(job))
        send_parts(job);
}

static void look_up(struct job *job)
{
    ARRAY_EACH (part, &job->write->parts) {
        if (needs_lookup(job, part)) {
            catalog_refresh(job->arena, job->catalog, job->write->place.installation, on_looked_up, job);
            return;
        }
    }
    send_parts(job);
}

/* Searching */

static void leave_unsent(struct job *job)
{
    ARRAY_EACH (part, &job->write->parts)
        if (is_open(part))
            judge(job, part, (struct github_verdict){GITHUB_AGAIN, "the last attempt did not post it", 0});
    finish(job);
}

static void on_searched(struct github_verdict verdict, void *context)
{
    struct job *const job = context;
    note_limit(job, verdict);
    ARRAY_EACH (part, &job->write->parts) {
        if (verdict.kind != GITHUB_DONE && finder_seeks(part)) {
            const char *const cause =
                text_format(job->arena, "cannot tell whether the comment was posted: %s", verdict.cause);
            part->comment = (struct posted_comment){0};
            judge(job, part, (struct github_verdict){GITHUB_UNKNOWN, cause, verdict.wait});
        }
    }
    if (yield_to_limit(job))
        return;
    if (job->write->only_searches)
        leave_unsent(job);
    else
        look_up(job);
}

static void search(void *context)
{
    struct job *const job = context;
    ARRAY_EACH (part, &job->write->parts) {
        if (finder_seeks(part)) {
            finder_start(job->arena, job->github, job->write, on_searched, job);
            return;
        }
    }
    look_up(job);
}

static void on_created(struct github_verdict verdict, void *context)
{
    struct job *const job = context;
    struct thread_write *const write = job->write;
    write->created = job->creation.made.thread;
    write->created.title = job->creation.title;
    write->created.opening.body = job->creation.body;
    write->parts.items->verdict = verdict;
    write->parts.items->comment =
        (struct posted_comment){.id = write->created.opening.id, .node_id = write->created.opening.node_id};
    write->number = write->created.number;
    write->comments_sent = write->mutated = job->creation.mutated;
    note_limit(job, verdict);
    finish(job);
}

static void create(struct job *job, const struct write_part *part)
{
    json_object *const fields = json_parse_or_null(job->write->arena, part->effect->text);
    job->creation = (struct creation){
        .arena = job->write->arena,
        .repository = text_or(json_string_at(fields, "repository"), "/"),
        .category = text_or(json_string_at(fields, "category"), ""),
        .title = json_string_at(fields, "title"),
        .body = json_string_at(fields, "body"),
        .effect = part->effect->key,
        .uncertain = part->uncertain,
        .not_before = part->effect->not_before,
    };
    job->write->place.repository = job->creation.repository;
    creation_start(job->github, &job->creation, on_created, job);
}

void github_write(struct github *github, struct thread_write *write, write_callback *callback, void *context)
{
    write->mutated = false;
    write->comments_sent = 0;
    write->limit = (struct github_verdict){GITHUB_DONE, NULL, 0};
    ARRAY_EACH (part, &write->parts) {
        part->verdict = write->limit;
        part->comment = (struct posted_comment){0};
    }
    struct arena *const arena = arena_new();
    struct job *const job = ARENA_NEW(arena, struct job);
    *job = (struct job){arena,
                        github,
                        write,
                        callback,
                        context,
                        .catalog = catalog_of(github, write->place.repository),
                        .batch = {.arena = arena}};
    if (write->parts.items->effect->kind == EFFECT_CREATE)
        create(job, write->parts.items);
    else
        channel_later(&github->channel, 0, search, job);
}
