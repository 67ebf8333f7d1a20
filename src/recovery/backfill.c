#include "recovery/backfill.h"

#include <string.h>

#include "base/clock.h"
#include "engine/batch.h"
#include "engine/enqueue.h"
#include "engine/idle_threads.h"
#include "engine/tool_posts.h"
#include "recovery/history_events.h"
#include "routing/handoff/labels.h"
#include "routing/handoff/opening.h"
#include "store/threads.h"

/* A webhook's time may differ this much from that of the same change in a thread's timeline. */
#define TIMELINE_SKEW (2 * SECOND)

/* What one event of the history caused. */
struct consequences {
    struct texts handoffs;
    bool comment_stands, comment_pending;
    const struct consequences *cause; /* of a pull request's news to an issue */
    const char *awaited;              /* why it waits for a look-up */
};

struct replay {
    struct engine *engine;
    struct arena *arena;
    const struct history *history;
    int64_t thread_key;
    const struct event *checks;
    struct events events;
    struct thread before, after;
    struct map *consequences; /* by the event's id, for all threads */
    int64_t last_heard_at;    /* when the router last commented, by GitHub's clock */
    bool has_relays;          /* the event that is being taken has news for an issue */
    bool has_old_work;        /* it has brought back a handoff about a commit that is no longer the head */
    bool reads_checks;
    bool was_behind; /* the router has commented here, or in a linked thread, and the store did not know */
};

NAMED_ARRAY(replays, struct replay);

/* What is damaged is left out here, and parks the events. */
static struct stored_thread load(const struct replay *replay, struct arena *arena, const char *post)
{
    struct stored_thread stored;
    threads_load(replay->engine->db, arena,
                 (struct thread_request){replay->thread_key, post, post ? DETAIL_NONE : DETAIL_SUBJECT, "-"},
                 &stored, &(struct error){0});
    return stored;
}

static struct consequences *consequences_of(struct replay *replay, int64_t event_id)
{
    return map_obtain(replay->arena, replay->consequences, text_number(replay->arena, event_id),
                      sizeof(struct consequences));
}

/* The same post makes another event once its thread has changed, and other rules might hand it on again. */
static bool is_handed_already(const struct replay *replay, const struct event *event)
{
    SCOPED_ARENA(arena);
    const struct post_memory post = load(replay, arena, event_post_key(arena, event)).post;
    return event_brings_text(event) && opening_has_handed(&post) &&
           (event_is(event, EVENT_EDITED) ? event_post(event)->updated_at <= post.edited_at
                                          : !post.edited_at);
}

static void observe(void *context, const struct step *step)
{
    struct replay *const replay = context;
    if (step->situation->reading->own_effect)
        replay->last_heard_at = MAX(replay->last_heard_at, step->entry->event.comment.created_at);
    replay->has_relays |= step->decision->relays.count > 0;
    replay->reads_checks |= step->decision->reads_checks;
    replay->was_behind |= step->situation->facts.is_unknown_echo && replay->history->kind->is_known_by_number;
    const struct thread *const thread = &step->decision->thread;
    ARRAY_EACH (handoff, &thread->handoffs)
        replay->has_old_work |= (*handoff)->is_new && (*handoff)->adopted && (*handoff)->terms.commit &&
                                !text_equal((*handoff)->terms.commit, thread->pull.state.head);
    if (step->decision->look_up_key)
        consequences_of(replay, step->entry->id)->awaited =
            text_copy(replay->arena, step->decision->ruling.reason);
    ARRAY_EACH (change, &step->decision->ruling.handoffs)
        texts_include(replay->arena, &consequences_of(replay, step->entry->id)->handoffs,
                      text_copy(replay->arena, change->handoff_id));
}

/* Left in the queue, they would be decided after the backfill, and nothing would strike out their notices. */
static void take_relays(struct replay *replay, struct arena *arena, int64_t cause)
{
    struct engine *const engine = replay->engine;
    struct entries relays = {0};
    for (int64_t id = cause + 1, last = journal_extent(engine->db).last_event; id <= last; id++) {
        const struct entry entry = journal_entry(engine->db, arena, id);
        if (!entry.id || entry.damage || entry.outcome || !event_is(&entry.event, EVENT_PULL_CHANGED))
            continue;
        *ARRAY_ADD(arena, &relays) = entry;
        consequences_of(replay, id)->cause = consequences_of(replay, cause);
    }
    batch_decide(engine, &relays, true);
}

/* A history has all that a look-up could tell, but for the changed files. */
static bool is_complete(const struct policy *policy, const struct event *event)
{
    ARRAY_EACH (rule, &policy->rules)
        if (rule_tests_paths(rule) && rule_runs_on(rule, event->type) && !event->files.commit)
            return false;
    return true;
}

static void take(struct replay *replay, const struct event *event)
{
    SCOPED_ARENA(arena);
    struct engine *const engine = replay->engine;
    struct entry entry = {.event = *event,
                          .source = SOURCE_BACKFILL,
                          .is_complete = is_complete(&engine->config->policy, event)};
    engine->context = replay;
    replay->has_relays = replay->has_old_work = false;
    batch_take(engine, arena, &entry);
    replay->thread_key = entry.thread_key ? entry.thread_key : replay->thread_key;
    if (replay->has_relays)
        take_relays(replay, arena, entry.id);
}

static const char *change_key(struct arena *arena, const struct event *event)
{
    return text_format(arena, "%s %s", event->type->name, text_or(event->label, ""));
}

/* A label, closing or reopening whose webhook has been routed must not set its rules off again. */
static void drop_known_changes(struct replay *replay)
{
    SCOPED_ARENA(arena);
    struct map latest = {0};
    const struct entries entries =
        journal_of_thread(replay->engine->db, arena, replay->thread_key, 0, INT32_MAX);
    ARRAY_EACH (entry, &entries) {
        if (entry->damage || entry->event.comment.id ||
            text_equal(entry->outcome, ruling_outcome_names[RULING_REFUSED]))
            continue;
        int64_t *const at = map_obtain(arena, &latest, change_key(arena, &entry->event), sizeof *at);
        *at = MAX(*at, entry->event.opening.updated_at);
    }
    const bool was_closed = thread_is_closed(&replay->before);
    size_t kept = 0;
    ARRAY_EACH (event, &replay->events) {
        const int64_t *const at = map_get(&latest, change_key(arena, event));
        const bool may_be_known =
            event->label ||
            (!event->comment.id && event_is(event, was_closed ? EVENT_CLOSED : EVENT_REOPENED));
        if (!may_be_known || !at || *at + TIMELINE_SKEW < event->opening.updated_at)
            replay->events.items[kept++] = *event;
    }
    replay->events.count = kept;
}

static void take_if_deleted(struct replay *replay, const struct map *standing, struct post comment,
                            int64_t known_at)
{
    if (comment.id <= 0 || known_at >= replay->history->complete_to ||
        map_get(standing, text_number(replay->arena, comment.id)))
        return;
    struct event event = replay->history->thread;
    event_retype(&event, POST_COMMENT, EVENT_DELETED);
    event.comment = comment;
    take(replay, &event);
}

/* Of the comments that have been handed off, or that a tool has posted. */
static void take_deletions(struct replay *replay)
{
    struct arena *const arena = replay->arena;
    struct map standing = {0};
    ARRAY_EACH (past, &replay->history->posts)
        if (past->kind == POST_COMMENT)
            if (past->kind == POST_COMMENT)
                map_add(arena, &standing, text_number(arena, past->post.id));
    ARRAY_EACH (each, &replay->before.handoffs) {
        const struct message *const message = &(*each)->message;
        if (text_starts(message->post, "comment:") && !(*each)->adopted)
            take_if_deleted(replay, &standing,
                            (struct post){message->copy_id ? message->copy_id : message->post_id,
                                          message->node_id, .author = message->author},
                            (*each)->created_at);
    }
    const struct stored_effects effects =
        effects_of_events(replay->engine->db, arena, replay->thread_key, 0, INT64_MAX);
    ARRAY_EACH (stored, &effects)
        if (stored->effect.kind == EFFECT_COMMENT && stored->effect.text && tool_posts_is_stamped(stored))
            take_if_deleted(replay, &standing,
                            (struct post){stored->comment_id, stored->comment_node_id,
                                          .author = replay->engine->own_login},
                            stored->ended_at);
}

/* Whether the router set the label after it had commented on that handoff, for a reason that left no trace.
 */
static bool is_set_by_router(const struct replay *replay, const char *label, const char *handoff_id)
{
    const struct past_change *const change = history_events_last_change(replay->history, label);
    if (!change || !text_equal_nocase(change->actor, replay->engine->own_login))
        return false;
    ARRAY_EACH (past, &replay->history->posts)
        if (text_equal_nocase(past->post.author, change->actor) && past->post.created_at <= change->at &&
            text_contains(past->post.body, handoff_id))
            return true;
    return false;
}

/* What would have ended the handoff, had it been done by someone trusted; or NULL. */
static const char *unclear_end(const struct replay *replay, const struct handoff *handoff)
{
    const struct event *const thread = &replay->history->thread;
    const bool has_comment = handoff->message.moment.at <= replay->last_heard_at;
    const char *const resolved =
        text_format(replay->arena, "%sstate:resolved", replay->engine->config->policy.label_prefix);
    if (replay->history->kind->is_known_by_number)
        return texts_has(&thread->labels, resolved) && !thread_handoff(&replay->before, handoff->id) &&
                       is_set_by_router(replay, resolved, handoff->id)
                   ? text_format(replay->arena,
                                 "the router had set the label %s, but the thread does not show why",
                                 resolved)
                   : NULL;
    if (thread->closed && replay->before.closed_at < replay->history->closed_at)
        return "the thread is closed, but GitHub does not say whether by its author, who is not trusted";
    /* It can't be meant for a post that the router has yet to answer, or one that this store is following. */
    if (texts_has(&thread->labels, resolved) && has_comment && !thread_handoff(&replay->before, handoff->id))
        return text_format(replay->arena, "the thread has the label %s, but GitHub does not say who set it",
                           resolved);
    return NULL;
}

/* An answer by label leaves no post, so a person has to judge it. */
static void list_unclear(struct replay *replay, json_object *list)
{
    struct arena *const arena = replay->arena;
    const struct policy *const policy = &replay->engine->config->policy;
    const struct thread thread = load(replay, arena, NULL).thread;
    struct texts agents = {0};
    ARRAY_EACH (each, &thread.handoffs) {
        const struct handoff *const handoff = *each;
        const char *const reason = handoff_is_unfinished(handoff) ? unclear_end(replay, handoff) : NULL;
        texts_include_all(arena, &agents, &handoff->agents);
        if (!reason)
            continue;
        json_put_string(list, NULL, text_format(arena, "%s is escalated: %s", handoff->id, reason));
        replay->engine->context = replay;
        batch_take(
            replay->engine, arena,
            &(struct entry){{INTERNAL_EVENT(EVENT_UNCLEAR), .handoff = {.id = handoff->id, .reason = reason}},
                            .source = SOURCE_BACKFILL});
    }
    ARRAY_EACH (label, &replay->history->thread.labels) {
        const char *agent = NULL;
        const struct past_change *const change = history_events_last_change(replay->history, *label);
        const bool is_judged = change && !text_equal_nocase(change->actor, replay->engine->own_login);
        if (!is_judged && !replay->history->thread.closed &&
            labels_parse(policy, *label, &agent) == LABEL_HANDOFF &&
            !texts_has(&agents, policy_party(policy, agent)))
            json_put_string(
                list, NULL,
                text_format(
                    arena,
                    "%s opened nothing: GitHub does not say who set it. Set it again to hand the thread off",
                    *label));
    }
}

static bool ends_chain(const struct effect *effect)
{
    SCOPED_ARENA(arena);
    return text_equal(json_string_at(json_parse_or_null(arena, effect->text), "type"), "chain.ended");
}

static bool is_overtaken(struct replay *replay, const struct stored_effect *stored, bool labels_are_right)
{
    const struct consequences *const caused = consequences_of(replay, stored->event_id);
    const bool is_news = effect_types[stored->effect.kind].is_notice && !stored->effect.offer;
    const bool may_be_unheard = is_news && !replay->was_behind;
    /* Nothing on GitHub shows whether it was sent. It has the same id if it was, and must not be lost if not.
     */
    if (is_news && replay->before.handoffs.count && ends_chain(&stored->effect))
        return false;
    bool all_ended = caused->handoffs.count > 0;
    ARRAY_EACH (id, &caused->handoffs) {
        const struct handoff *const handoff = thread_handoff(&replay->after, *id);
        /* The store was waiting for this answer, so whoever it tells has not heard of it. */
        if (may_be_unheard && thread_handoff(&replay->before, *id))
            return false;
        all_ended &=
            handoff && (handoff->state == HANDOFF_RESOLVED || handoff->state == HANDOFF_CANCELLED ||
                        (handoff->state == HANDOFF_ESCALATED && !handoff->escalations && !handoff->leader));
    }
    return replay->history->thread.closed || all_ended ||
           (!caused->comment_pending && !(caused->cause && caused->cause->comment_pending) &&
            (is_news || caused->comment_stands || (caused->handoffs.count && labels_are_right)));
}

/* Leaves in the effect only what would change the thread. */
static bool changes_labels(const struct replay *replay, struct effect *effect)
{
    const struct texts *const present = &replay->history->thread.labels;
    const struct texts absent = texts_without(replay->arena, &effect->remove, present);
    effect->add = texts_without(replay->arena, &effect->add, present);
    effect->remove = texts_without(replay->arena, &effect->remove, &absent);
    return effect->add.count || effect->remove.count;
}

static void describe(struct arena *arena, const struct effect *effect, json_object *effects)
{
    json_object *const item = json_put_object(effects, NULL);
    effect_to_json(effect, item);
    if (effect->text && effect->kind != EFFECT_REACT && !effect_types[effect->kind].is_notice)
        json_put_string(item, "text", text_slice(arena, effect->text, strcspn(effect->text, "\n")));
}

static void describe_look_up(struct arena *arena, const char *awaited, json_object *effects)
{
    describe(arena,
             &(struct effect){EFFECT_LOOK_UP,
                              .text = text_format(arena, "%s, and more may follow from the answer", awaited)},
             effects);
}

static bool is_unsent(const struct stored_effect *stored)
{
    return effect_state_is_pending(stored->state) && stored->state != EFFECT_SENDING;
}

static void strike_out(struct replay *replay, int64_t first_event, json_object *left)
{
    struct engine *const engine = replay->engine;
    const struct stored_effects effects =
        effects_of_events(engine->db, replay->arena, replay->thread_key, first_event, INT64_MAX);
    bool labels_are_right = true;
    ARRAY_EACH (stored, &effects) {
        if (stored->effect.kind == EFFECT_LABELS)
            labels_are_right = !changes_labels(replay, &stored->effect);
        if (stored->effect.kind == EFFECT_COMMENT) {
            consequences_of(replay, stored->event_id)->comment_stands |= stored->comment_id != 0;
            consequences_of(replay, stored->event_id)->comment_pending |= is_unsent(stored);
        }
    }
    ARRAY_EACH (stored, &effects) {
        const enum effect_kind kind = stored->effect.kind;
        if (!is_unsent(stored))
            continue;
        if (kind == EFFECT_LABELS && labels_are_right)
            enqueue_set_state(engine, stored, EFFECT_DONE, NULL);
        else if (kind == EFFECT_LOOK_UP)
            describe_look_up(replay->arena,
                             text_or(consequences_of(replay, stored->event_id)->awaited, "GitHub is asked"),
                             left);
        else if (kind != EFFECT_LABELS && kind != EFFECT_DELETE_COMMENT && kind != EFFECT_EDIT_COMMENT &&
                 kind != EFFECT_DISCARD && is_overtaken(replay, stored, labels_are_right))
            enqueue_set_state(engine, stored, EFFECT_DROPPED,
                              "a backfill found it routed or answered already");
        else
            describe(replay->arena, &stored->effect, left);
    }
}

static void begin(struct replay *replay)
{
    struct engine *const engine = replay->engine;
    const struct history *const history = replay->history;
    replay->thread_key = threads_find(engine->db, history->thread.repository_id, history->thread.number);
    replay->before = load(replay, replay->arena, NULL).thread;
    replay->events = history_events(replay->arena, history, &engine->config->policy, engine->own_login);
    if (replay->before.id && history->changes.count)
        drop_known_changes(replay);
}

static bool is_closing(const struct event *event)
{
    return event_is(event, EVENT_CLOSED);
}

static void take_posts(struct replay *replay)
{
    const struct history *const history = replay->history;
    struct event now = history->kind->has_commits ? history_events_look_up(history) : (struct event){0};
    now.closed &= !now.pull.is_merged;
    now.pull.is_merged = false;
    ARRAY_EACH (event, &replay->events) {
        /* Rules on the opening have had their turn, and would take the present head for a new cause. */
        if (now.type && replay->before.handoffs.count && !event->comment.id && event_is(event, EVENT_CREATED))
            take(replay, &now);
        else if (!is_closing(event) && !is_handed_already(replay, event))
            take(replay, event);
        /* It ends at once, or it would take its agent's room from the work that came after it. */
        if (replay->has_old_work) {
            now.made_at = MAX(now.made_at + 1, replay->engine->now);
            take(replay, &now);
        }
    }
    if (replay->checks->type)
        take(replay, replay->checks);
}

static void take_end(struct replay *replay)
{
    ARRAY_EACH (event, &replay->events)
        if (is_closing(event))
            take(replay, event);
    if (replay->before.id)
        take_deletions(replay);
}

/*
 * Issues go first, so that their chains can be joined. A pull request that was given up goes after those that
 * may have replaced it.
 */
static int stage_of(const struct history *history)
{
    return !history->kind->has_commits                                 ? 0
           : history->thread.closed && !history->thread.pull.is_merged ? 2
                                                                       : 1;
}

static int compare_replays(const void *left, const void *right)
{
    const struct history *const a = ((const struct replay *)left)->history, *const b =
                                                                                ((const struct replay *)right)
                                                                                    ->history;
    return stage_of(a) != stage_of(b) ? COMPARE(stage_of(a), stage_of(b))
                                      : COMPARE(a->thread.number, b->thread.number);
}

/* Whether an issue has to hear of its pull requests before it can be closed or judged. */
static bool awaits_pulls(const struct replay *replay)
{
    return replay->history->kind == ISSUE && replay->history->links.count;
}

/* They are not set off here, but once the thread is stored they soon would be. */
static void list_idle_rules(const struct replay *replay, json_object *result)
{
    const struct engine *const engine = replay->engine;
    if (!engine->config->policy.has_idle_rules)
        return;
    const struct stored_thread stored = load(replay, replay->arena, NULL);
    const struct due_rules rules =
        idle_threads_due_rules(engine->db, replay->arena, &engine->config->policy, &stored, engine->now);
    json_object *const list = json_put_array(result, "idle_rules");
    ARRAY_EACH (rule, &rules)
        idle_threads_put_rule(*rule, json_put_object(list, NULL));
}

static void finish(struct replay *replay, int64_t first_event, json_object *result)
{
    const struct event *const thread = &replay->history->thread;
    take_end(replay);
    json_put_string(result, "thread", journal_thread_name(replay->arena, thread->repository, thread->number));
    json_put_number(result, "number", thread->number);
    list_unclear(replay, json_put_array(result, "unclear"));
    replay->after = load(replay, replay->arena, NULL).thread;
    json_object *const left = json_put_array(result, "effects");
    strike_out(replay, first_event, left);
    list_idle_rules(replay, result);
    if (replay->reads_checks && !replay->checks->type && !thread->closed)
        describe_look_up(replay->arena, "GitHub is asked again for a result of its checks", left);
}

static void share_lag(struct replay *issue, const struct replays *replays)
{
    ARRAY_EACH (link, &issue->history->links)
        ARRAY_EACH (pull, replays)
            issue->was_behind |= pull->history->thread.number == *link && pull->was_behind;
}

static void replay_all(struct engine *engine, const struct backfill_threads *threads, json_object *results)
{
    SCOPED_ARENA(arena);
    const int64_t first_event = journal_extent(engine->db).last_event + 1;
    struct map consequences = {0};
    struct replays replays = {0};
    ARRAY_EACH (thread, threads)
        *ARRAY_ADD(arena, &replays) = (struct replay){
            engine, arena, &thread->history, .checks = &thread->checks, .consequences = &consequences};
    ARRAY_SORT(&replays, compare_replays);
    engine->observe = observe;
    ARRAY_EACH (replay, &replays) {
        begin(replay);
        take_posts(replay);
        if (!awaits_pulls(replay))
            finish(replay, first_event, json_put_object(results, NULL));
    }
    ARRAY_EACH (replay, &replays) {
        if (!awaits_pulls(replay))
            continue;
        share_lag(replay, &replays);
        finish(replay, first_event, json_put_object(results, NULL));
    }
    engine->observe = NULL;
    engine->context = NULL;
}

void backfill_decide(struct engine *engine, const struct backfill_threads *threads, bool applies,
                     json_object *results)
{
    /* An engine of its own keeps a preview's loads, lanes, counts and log lines out of the real one. */
    struct engine preview = *engine;
    preview.woken_lanes = preview.woken_inboxes = (struct texts){0};
    preview.log = (struct decision_log){.lines.arena = engine->arena, .conversation.arena = engine->arena};
    preview.loads = NULL;
    if (!applies)
        db_begin_preview(engine->db);
    replay_all(applies ? engine : &preview, threads, results);
    if (!applies)
        db_end_preview(engine->db);
}
