#include "github/write/write.h"

#include <ctype.h>

#include "base/clock.h"
#include "github/client/state.h"
#include "github/read/catalog.h"
#include "github/write/batch.h"
#include "github/write/echoes.h"
#include "github/write/finder.h"
#include "routing/handoff/labels.h"

/* One mutation of the batch. */
struct step {
    struct write_part *part;
    const char *new_label;   /* the label that it creates, or NULL */
    struct texts names, ids; /* of the labels that it adds */
};

/* A write searches for uncertain posts, looks up ids, sends a batch and reads its results. */
struct job {
    struct arena *arena;
    struct github *github;
    struct thread_write *write;
    write_callback *callback;
    void *context;
    struct catalog *catalog;
    json_object *creation; /* the text of an EFFECT_CREATE; NULL for any other write */
    json_object *before;   /* the thread, if it was read for the count of echoes */
    size_t confirmed;      /* parts */
    bool looked_up;
    bool is_lost; /* GitHub has answered as if the token were for another repository */
    struct batch batch;
    ARRAY(struct step) steps;
};

/* Parts start as GITHUB_DONE, and keep the worst verdict that they get. */
static void judge(const struct job *job, struct write_part *part, struct github_verdict verdict)
{
    part->verdict = verdict_worse(part->verdict, verdict_copy(job->arena, verdict));
}

static bool may_be_lost(struct github_verdict verdict)
{
    return verdict.kind == GITHUB_MISSING || text_contains(verdict.cause, "not accessible by");
}

static void note_limit(struct job *job, struct github_verdict verdict)
{
    job->is_lost |= may_be_lost(verdict);
    if (verdict.kind != GITHUB_WAIT)
        verdict = (struct github_verdict){GITHUB_DONE, NULL, verdict.wait};
    job->write->limit = verdict_worse(job->write->limit, verdict_copy(job->arena, verdict));
}

static void on_relocated(struct github_verdict verdict, void *context)
{
    const struct job *const job = context;
    /* Without an answer, it is too early to give up. */
    const bool goes_on = verdict.kind == GITHUB_AGAIN || verdict.kind == GITHUB_RETRY;
    ARRAY_EACH (part, &job->write->parts)
        if (goes_on && may_be_lost(part->verdict))
            part->verdict = verdict_copy(job->arena, verdict);
    job->callback(job->context);
}

static void finish(struct job *job)
{
    if (!job->is_lost || job->write->limit.wait ||
        !github_relocate(job->arena, job->github, &job->write->place, job->write->began, on_relocated, job))
        job->callback(job->context);
}

static bool is_unsent(const struct write_part *part)
{
    return part->verdict.kind == GITHUB_DONE && !part->comment.found;
}

static void finish_unsent(struct job *job, struct github_verdict verdict)
{
    ARRAY_EACH (part, &job->write->parts)
        if (is_unsent(part))
            judge(job, part, verdict);
    note_limit(job, verdict);
    finish(job);
}

/* Ends the write if a query was told to wait. */
static bool yield_to_limit(struct job *job)
{
    const struct github_verdict limit = job->write->limit;
    if (limit.kind == GITHUB_DONE && !limit.wait)
        return false;
    finish_unsent(job, (struct github_verdict){GITHUB_WAIT,
                                               text_or(limit.cause, "rate limited: no points are left"),
                                               limit.wait});
    return true;
}

/* Reading the results */

/* If GitHub misses something other than the thread, an id from the cache is stale. */
static struct github_verdict suspect_cache(const struct job *job, struct github_verdict verdict)
{
    if (verdict.kind != GITHUB_MISSING ||
        (!job->creation && text_contains(verdict.cause, job->write->node_id)))
        return verdict;
    catalog_doubt(job->catalog);
    if (!job->looked_up)
        verdict.kind = GITHUB_AGAIN;
    return verdict;
}

static struct github_verdict settle_label(const struct job *job, const char *name, json_object *result,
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

/* A label keeps its id when it is renamed, so only the result shows that a cached id now stands for another.
 */
static bool has_set_strays(const struct job *job, const struct step *step, json_object *result)
{
    JSON_EACH (label, json_at(result, "labelable.labels.nodes")) {
        const char *const name = json_string_at(label.value, "name");
        for (size_t i = 0; i < step->ids.count; i++)
            if (text_equal(step->ids.items[i], json_string_at(label.value, "id")) &&
                !texts_has(&step->names, name))
                texts_include(job->arena, &step->part->strays, text_copy(job->arena, name));
    }
    return step->part->strays.count > 0;
}

static bool is_closed_already(struct github_verdict verdict)
{
    return text_contains(verdict.cause, "already") && text_contains(verdict.cause, "closed");
}

static struct github_verdict settle(const struct job *job, const struct step *step, json_object *result,
                                    struct github_verdict verdict)
{
    const struct github_verdict done = {GITHUB_DONE, NULL, verdict.wait};
    struct write_part *const part = step->part;
    const enum effect_kind kind = part->effect->kind;
    if (step->ids.count && has_set_strays(job, step, result)) {
        catalog_doubt(job->catalog);
        return (struct github_verdict){GITHUB_AGAIN, "a label had been renamed", verdict.wait};
    }
    if (effect_types[kind].is_post &&
        finder_take_post(
            job->write, part,
            json_at(result, kind == EFFECT_CREATE ? "post" : job->write->kind->mutations.new_comment_path)))
        return done;
    if (effect_types[kind].is_post && verdict.kind == GITHUB_DONE) {
        const char *const post = kind == EFFECT_CREATE ? job->write->kind->noun : "comment";
        return (struct github_verdict){
            GITHUB_UNKNOWN, text_format(job->arena, "GitHub's answer lacks the %s", post), verdict.wait};
    }
    switch (kind) {
    case EFFECT_COMMENT:
    case EFFECT_EDIT_COMMENT:
        return verdict;
    case EFFECT_DELETE_COMMENT:
    case EFFECT_DISCARD:
    case EFFECT_REACT:
        return verdict.kind == GITHUB_MISSING || is_closed_already(verdict) ? done : verdict;
    case EFFECT_ANSWER:
    case EFFECT_REOPEN:
    case EFFECT_LOCK:
        return text_contains(verdict.cause, "already") ? done : verdict;
    case EFFECT_CLOSE:
        return is_closed_already(verdict) ? done : verdict;
    default:
        return suspect_cache(job, verdict);
    }
}

static void on_written(const struct github_reply *reply, void *context)
{
    struct job *const job = context;
    job->write->mutated = reply->sent;
    note_limit(job, reply->verdict);
    ARRAY_EACH (step, &job->steps) {
        const char *const alias = job->batch.aliases.items[step - job->steps.items];
        json_object *const result = json_at(json_at(reply->json, "data"), alias);
        struct github_verdict verdict = reply->verdict;
        if (reply->answer) {
            struct github_answer answer = *reply->answer;
            answer.permission = step->new_label ? BATCH_LABEL_PERMISSION : job->write->kind->permission;
            verdict = verdict_of_field(job->arena, &answer, alias);
        }
        note_limit(job, verdict);
        verdict = step->new_label ? settle_label(job, step->new_label, result, verdict)
                                  : settle(job, step, result, verdict);
        judge(job, step->part, verdict);
        if (job->write->counts_echoes && verdict.kind == GITHUB_DONE && result)
            write_echoes_add(job->write, step->part, job->before, json_at(job->batch.variables, alias),
                             result);
        job->write->comments_sent +=
            reply->sent && !step->new_label && effect_types[step->part->effect->kind].is_post;
    }
    finish(job);
}

/* Making the batch */

/* Gives the mutation's input, which starts with that member. */
static json_object *add_step(struct job *job, struct write_part *part, const char *mutation,
                             const char *selection, const char *key, const char *id)
{
    *ARRAY_ADD(job->arena, &job->steps) = (struct step){.part = part};
    json_object *const input = batch_add(&job->batch, mutation, selection);
    json_put_string(input, key, id);
    return input;
}

static json_object *add_thread_step(struct job *job, struct write_part *part, const char *mutation,
                                    const char *selection)
{
    return add_step(job, part, mutation, selection, job->write->kind->mutations.id_input,
                    job->write->node_id);
}

/* Of those that exist. */
static struct texts label_ids(const struct job *job, const struct texts *names)
{
    struct texts ids = {0};
    ARRAY_EACH (name, names) {
        const char *const id = catalog_id(job->catalog, CATALOG_LABELS, *name);
        if (id)
            texts_add(job->arena, &ids, text_copy(job->arena, id));
    }
    return ids;
}

static void add_labels_step(struct job *job, struct write_part *part, const struct texts *names, bool adds)
{
    const struct texts ids = label_ids(job, names);
    if (!ids.count)
        return;
    json_put_texts(add_step(job, part, adds ? "addLabelsToLabelable" : "removeLabelsFromLabelable",
                            adds ? "labelable { labels(first: 100) { nodes { id name } } }" : NULL,
                            "labelableId", job->write->node_id),
                   "labelIds", &ids);
    if (adds)
        job->steps.items[job->steps.count - 1] = (struct step){part, NULL, *names, ids};
}

static void create_missing_labels(struct job *job, struct write_part *part, const struct texts *names)
{
    ARRAY_EACH (name, names) {
        if (catalog_id(job->catalog, CATALOG_LABELS, *name))
            continue;
        const struct label_style style = labels_style(job->arena, job->write->policy, *name);
        *ARRAY_ADD(job->arena, &job->steps) = (struct step){part, .new_label = *name};
        batch_add_label(&job->batch, catalog_repository(job->catalog).node_id, *name, style.color,
                        style.description);
    }
}

/* The labels that exist are set in the same request, so they stand even if a new one is refused. */
static void plan_labels(struct job *job, struct write_part *part)
{
    struct texts add = {0}, named = {0};
    texts_include_all(job->arena, &add, &part->effect->add);
    texts_include_all(job->arena, &named, &part->effect->remove);
    const struct texts remove = texts_without(job->arena, &named, &add);
    const struct texts certain = texts_without(job->arena, &add, &part->effect->if_known);
    create_missing_labels(job, part, &certain);
    add_labels_step(job, part, &remove, false);
    add_labels_step(job, part, &add, true);
}

/* Refuses the part if there is no such category. */
static const char *find_category(const struct job *job, struct write_part *part, const char *name,
                                 const char *advice)
{
    const char *const id = catalog_id(job->catalog, CATALOG_CATEGORIES, name);
    if (!id) {
        const char *const cause =
            text_format(job->arena, "%s has no %s category \"%s\"%s", job->write->place.repository,
                        job->write->kind->name, name, advice);
        judge(job, part, (struct github_verdict){GITHUB_REFUSED, cause, 0});
    }
    return id;
}

static void put_title_and_body(json_object *input, json_object *fields)
{
    json_put_string(input, "title", json_string_at(fields, "title"));
    json_put_string(input, "body", json_string_at(fields, "body"));
}

static void plan_creation(struct job *job, struct write_part *part)
{
    const struct thread_mutations *const mutations = &job->write->kind->mutations;
    const char *const category_name = json_string_at(job->creation, "category");
    const char *const category = category_name ? find_category(job, part, category_name, "") : NULL;
    const struct texts labels = label_ids(job, &part->effect->add);
    /* A thread is made with all its labels, so a new one takes a request of its own first. */
    create_missing_labels(job, part, &part->effect->add);
    if ((category_name && !category) || labels.count < part->effect->add.count)
        return;
    const char *const selection = text_format(job->arena, "post: %s { ...opening }", mutations->created);
    json_object *const input = add_step(job, part, mutations->create, selection, "repositoryId",
                                        catalog_repository(job->catalog).node_id);
    json_put_string(input, "categoryId", category);
    if (labels.count)
        json_put_texts(input, "labelIds", &labels);
    put_title_and_body(input, job->creation);
}

static void plan_closing(struct job *job, struct write_part *part, const char *node_id, const char *reason)
{
    const struct thread_mutations *const mutations = &job->write->kind->mutations;
    json_object *const input = add_step(job, part, mutations->close, NULL, mutations->id_input, node_id);
    if (!mutations->reason_input)
        return;
    char *const word = text_copy(job->arena, reason);
    for (char *at = word; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    json_put_string(input, mutations->reason_input, word);
}

static void plan(struct job *job, struct write_part *part)
{
    const struct thread_mutations *const mutations = &job->write->kind->mutations;
    const char *const text = part->effect->text;
    switch (part->effect->kind) {
    case EFFECT_CREATE:
        plan_creation(job, part);
        break;
    case EFFECT_LABELS:
        plan_labels(job, part);
        break;
    case EFFECT_MOVE: {
        const char *const id = find_category(job, part, text, "; create it, or change the rule");
        if (id)
            json_put_string(add_thread_step(job, part, mutations->update, NULL), "categoryId", id);
        break;
    }
    case EFFECT_EDIT:
        put_title_and_body(add_thread_step(job, part, mutations->update, NULL),
                           json_parse_or_null(job->arena, text));
        break;
    case EFFECT_ANSWER:
        add_step(job, part, mutations->mark_answer, NULL, "id", text);
        break;
    case EFFECT_REACT: {
        json_object *const reaction = json_parse_or_null(job->arena, text);
        json_put_string(
            add_step(job, part, "addReaction", NULL, "subjectId", json_string_at(reaction, "post")),
            "content", json_string_at(reaction, "content"));
        break;
    }
    case EFFECT_COMMENT:
        json_put_string(add_step(job, part, mutations->add_comment, mutations->new_comment,
                                 mutations->subject_input, job->write->node_id),
                        "body", text);
        break;
    case EFFECT_EDIT_COMMENT:
        json_put_string(
            add_step(job, part, mutations->edit_comment, NULL, mutations->comment_input, part->target),
            "body", text);
        break;
    case EFFECT_DELETE_COMMENT:
        add_step(job, part, mutations->delete_comment, NULL, "id", part->target);
        break;
    case EFFECT_DISCARD:
        if (mutations->discard)
            add_step(job, part, mutations->discard, NULL, "id", text);
        else
            plan_closing(job, part, text, job->write->kind->close_reasons[CLOSE_DUPLICATE]);
        break;
    case EFFECT_REOPEN:
        add_thread_step(job, part, mutations->reopen, NULL);
        break;
    case EFFECT_LOCK:
        add_step(job, part, "lockLockable", NULL, "lockableId", job->write->node_id);
        break;
    case EFFECT_CLOSE:
        plan_closing(job, part, job->write->node_id,
                     text_or(text, job->write->kind->close_reasons[CLOSE_DONE]));
        break;
    default:
        break;
    }
}

static void send_parts(struct job *job)
{
    static const enum effect_kind order[] = {
        EFFECT_CREATE,  EFFECT_REOPEN, EFFECT_LABELS,  EFFECT_MOVE,         EFFECT_EDIT,
        EFFECT_ANSWER,  EFFECT_REACT,  EFFECT_COMMENT, EFFECT_EDIT_COMMENT, EFFECT_DELETE_COMMENT,
        EFFECT_DISCARD, EFFECT_CLOSE,  EFFECT_LOCK};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        ARRAY_EACH (part, &job->write->parts)
            if (part->effect->kind == order[i] && is_unsent(part))
                plan(job, part);
    if (!job->steps.count) {
        finish(job);
        return;
    }
    const char *document = batch_document(&job->batch);
    if (job->creation && !job->steps.items->new_label)
        document = text_format(job->arena, "%s\n%s", document, job->write->kind->queries.opening);
    github_graphql(job->github, &job->write->place, document, job->batch.variables, on_written, job);
}

static void on_read(const struct github_reply *reply, void *context)
{
    struct job *const job = context;
    note_limit(job, reply->verdict);
    job->before = write_echoes_thread(job->write, reply);
    if (!yield_to_limit(job))
        send_parts(job);
}

static void read_and_send(struct job *job)
{
    if (write_echoes_need_read(job->write))
        write_echoes_read(job->github, job->write, on_read, job);
    else
        send_parts(job);
}

/* Looking up */

static bool needs_lookup(const struct job *job, const struct write_part *part)
{
    const struct effect *const effect = part->effect;
    if (effect->kind == EFFECT_CREATE)
        return is_unsent(part);
    if (effect->kind == EFFECT_MOVE)
        return !catalog_covers(job->catalog, CATALOG_CATEGORIES, effect->text);
    ARRAY_EACH (name, &effect->add)
        if (!catalog_covers(job->catalog, CATALOG_LABELS, *name))
            return true;
    /* A label to remove that was found missing may since have been set by a person, or another replica. */
    ARRAY_EACH (name, &effect->remove)
        if (!catalog_covers(job->catalog, CATALOG_LABELS, *name) ||
            !catalog_id(job->catalog, CATALOG_LABELS, *name))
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
            catalog_note_absences(job->catalog, &part->effect->add);
            catalog_note_absences(job->catalog, &part->effect->remove);
        } else if (needs_lookup(job, part)) {
            judge(job, part, verdict);
        }
    }
    if (!yield_to_limit(job))
        read_and_send(job);
}

static void look_up(struct job *job)
{
    ARRAY_EACH (part, &job->write->parts) {
        if (is_unsent(part) && needs_lookup(job, part)) {
            catalog_refresh(job->arena, job->catalog, &job->write->place, on_looked_up, job);
            return;
        }
    }
    read_and_send(job);
}

/* Confirming a name */

static void confirm_next(struct job *job);

static void on_confirmed(struct github_verdict verdict, void *context)
{
    struct job *const job = context;
    note_limit(job, verdict);
    judge(job, &job->write->parts.items[job->confirmed++], verdict);
    if (!yield_to_limit(job))
        confirm_next(job);
}

static void confirm_next(struct job *job)
{
    struct thread_write *const write = job->write;
    for (; job->confirmed < write->parts.count; job->confirmed++) {
        const struct write_part *const part = &write->parts.items[job->confirmed];
        const struct github_place named = {write->place.installation, part->effect->named_as,
                                           .id = write->place.id};
        if (named.repository && is_unsent(part)) {
            catalog_refresh(job->arena, catalog_of(job->github, &named, write->kind->has_categories), &named,
                            on_confirmed, job);
            return;
        }
    }
    look_up(job);
}

/* Searching */

static void on_searched(struct github_verdict verdict, void *context)
{
    struct job *const job = context;
    note_limit(job, verdict);
    ARRAY_EACH (part, &job->write->parts) {
        if (verdict.kind != GITHUB_DONE && finder_seeks(part)) {
            const char *const cause =
                text_format(job->arena, "cannot tell whether the comment was posted: %s", verdict.cause);
            part->comment = (struct posted_comment){0};
            judge(job, part,
                  job->creation ? verdict : (struct github_verdict){GITHUB_UNKNOWN, cause, verdict.wait});
        }
    }
    if (yield_to_limit(job))
        return;
    if (job->write->only_searches)
        finish_unsent(job, (struct github_verdict){GITHUB_AGAIN, "the last attempt did not post it", 0});
    else
        confirm_next(job);
}

static void search(void *context)
{
    struct job *const job = context;
    ARRAY_EACH (part, &job->write->parts) {
        if (finder_seeks(part)) {
            finder_start(job->github, job->write, on_searched, job);
            return;
        }
    }
    confirm_next(job);
}

void github_write(struct github *github, struct thread_write *write, write_callback *callback, void *context)
{
    struct job *const job = ARENA_MAKE(write->arena, struct job, write->arena, github, write, callback,
                                       context, .batch.arena = write->arena);
    write->began = clock_steady();
    const struct effect *const first = write->parts.items->effect;
    if (first->kind == EFFECT_CREATE) {
        job->creation = json_parse_or_null(write->arena, first->text);
        const struct thread_kind *const kind = thread_kind_named(json_string_at(job->creation, "kind"));
        write->kind = kind ? kind : DISCUSSION;
        write->place = (struct github_place){0, text_or(json_string_at(job->creation, "repository"), "/"),
                                             .id = json_number_at(job->creation, "repository_id")};
    }
    write->place.permission = write->kind->permission;
    job->catalog = catalog_of(github, &write->place, write->kind->has_categories);
    channel_later(&github->channel, 0, search, job);
}
