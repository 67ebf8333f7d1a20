#include "mcp/tools/tool_write.h"

#include <inttypes.h>

#include "base/digest.h"
#include "engine/batch.h"
#include "engine/enqueue.h"
#include "engine/queue.h"
#include "engine/tool_posts.h"
#include "github/read/deliveries.h"
#include "mcp/tools/fetch.h"
#include "mcp/tools/progress.h"

enum {
    CONTENT_DIGITS = 24,
    IDS_PER_MILLISECOND = 1000
};
#define SAME_WRITE_WITHIN (10 * MINUTE)

struct tool_write *tool_write_new(struct tool_call *call, tool_write_act *act, void *context)
{
    const struct github *const github = call->api->sender->github;
    struct tool_write *const job = call->context =
        ARENA_MAKE(call->arena, struct tool_write, call, context, act, .asked_at = clock_now());
    job->github_now = (job->asked_at + (github ? deliveries_skew(github) : 0)) / SECOND * SECOND;
    if (call->tool->kind)
        call->history.thread.type = event_type_of(call->tool->kind, POST_OPENING, EVENT_CREATED);
    return job;
}

/* Finding the thread */

/* Gives the key of its thread, whose name another repository may have taken; or 0. */
static int64_t locate_handoff(struct transaction *tx, struct tool_call *call, const char *id,
                              struct error *refusal)
{
    struct event *const facts = &call->history.thread;
    const struct thread_address home =
        threads_address(tx->db, call->arena, handoffs_home(tx->db, call->arena, id).thread_key);
    if (!home.key || !tool_may_see(call, &home.repository, refusal))
        return FAIL(refusal, "no handoff has that handoff_id");
    if ((facts->number && facts->number != home.number) ||
        (facts->repository && !text_equal_nocase(facts->repository, home.repository.name) &&
         !texts_has(&home.repository.former, facts->repository)))
        return FAIL(refusal, "that handoff is in %s#%" PRId64 ", not in the thread given",
                    home.repository.name, home.number);
    if (!tool_takes_kind(call, home.kind, refusal))
        return 0;
    call->history.kind = home.kind;
    call->known = home.repository;
    call->repository = facts->repository = home.repository.name;
    facts->number = home.number;
    return home.key;
}

static bool look_in_store(struct transaction *tx, struct tool_call *call, struct error *refusal)
{
    struct tool_write *const job = call->context;
    const char *const handoff_id = json_string_at(call->arguments, "handoff_id");
    const int64_t key = handoff_id
                            ? locate_handoff(tx, call, handoff_id, refusal)
                            : threads_find_by_name(tx->db, call->repository, call->history.thread.number);
    if (handoff_id && !key)
        return false;
    const struct entry last = journal_last_of_thread(tx->db, call->arena, key);
    const struct thread_address home = threads_address(tx->db, call->arena, key);
    if (!key || last.damage || !tool_may_see(call, &home.repository, refusal))
        return true;
    struct event *const facts = &job->remembered;
    *facts = last.event;
    facts->opening.hash = facts->opening.marker = facts->sender = facts->label = facts->replaced = NULL;
    facts->opening.size = 0;
    facts->comment = (struct post){0};
    facts->moved = (struct destination){0};
    facts->body_edited = facts->title_edited = facts->has_arrived = facts->is_repeat = false;
    facts->assignee = facts->title_editor = NULL;
    facts->review = (struct review_details){0};
    facts->failed_checks = (struct checks){0};
    facts->files = (struct changed_files){0};
    facts->pulls = (struct pulls){0};
    facts->made_at = 0;
    const char *const lane =
        enqueue_lane(call->arena, tx->config, home.repository.name, &(struct effect){.kind = EFFECT_COMMENT});
    job->must_not_ask = lanes_load(tx->db, call->arena, lane).blocked_until > tx->now;
    return true;
}

static void go_by_store(struct tool_call *call)
{
    struct tool_write *const job = call->context;
    const int64_t answered = call->history.thread.repository_id;
    if (answered && answered != job->remembered.repository_id) {
        tool_fail(call, "%s has no such %s: the name has passed to another repository", call->repository,
                  job->remembered.type->thread->noun);
        return;
    }
    if (!tool_takes_kind(call, job->remembered.type->thread, &call->refusal)) {
        tool_fail(call, "%s", call->refusal.message);
        return;
    }
    job->named_as = answered || json_at(call->arguments, "handoff_id") ? NULL : call->repository;
    call->history.posts.count = 0;
    call->history.thread = job->remembered;
    job->next(call);
}

static void fetched(struct tool_call *call)
{
    const struct tool_write *const job = call->context;
    if (json_at(call->arguments, "handoff_id") && call->history.thread.repository_id != call->known.id)
        tool_fail(call, "the handoff's repository is no longer called %s, and its new name is not known yet",
                  call->repository);
    else
        job->next(call);
}

static void looked(struct tool_call *call)
{
    const struct tool_write *const job = call->context;
    const bool may_do = job->remembered.opening.id && (!job->wants_fresh || call->api->dry_run);
    call->history.opening_only = true;
    call->history.is_optional = may_do;
    call->instead = may_do ? go_by_store : NULL;
    if (may_do && (call->api->dry_run || job->must_not_ask || json_at(call->arguments, "handoff_id")))
        go_by_store(call);
    else
        fetch_history(call, fetched);
}

void tool_write_find_thread(struct tool_write *job, bool fresh, tool_next *next)
{
    struct tool_call *const call = job->call;
    job->next = next;
    job->wants_fresh = fresh;
    if (json_at(call->arguments, "handoff_id") || (call->repository && call->history.thread.number))
        tool_transact(call, false, look_in_store, looked);
    else
        tool_fail(call, "give handoff_id, or all of owner, repo and number");
}

/* The transaction */

static int64_t latest_time(const struct tool_write *job)
{
    const struct thread *const thread = &job->stored.thread;
    int64_t time = MAX(job->github_now, job->event.opening.created_at);
    time = MAX(time, MAX(thread->closed_at, thread->reopened_at));
    time = MAX(time, MAX(thread->severity_at, job->stored.post.edited_at));
    ARRAY_EACH (handoff, &thread->handoffs)
        time = MAX(time, (*handoff)->message.moment.at);
    return time;
}

/* Of the opening post, if GitHub was asked. What the router's login wrote there is its creator's. */
static const char *last_writer(const struct transaction *tx, const struct tool_write *job)
{
    const struct past_post *const opening = job->call->history.posts.items;
    if (!opening)
        return NULL;
    const char *const login =
        text_or(opening->post.edited_at ? opening->editor : opening->post.author, "ghost");
    return job->stored.thread.creator && text_equal_nocase(login, tx->own_login) ? "" : login;
}

static bool transact(struct transaction *tx, struct tool_call *call, struct error *refusal)
{
    struct tool_write *const job = call->context;
    job->effect_id = 0;
    job->repeated = false;
    job->event = call->history.thread;
    job->event.caller = call->agent->name;
    const struct thread_request request = {threads_find(tx->db, job->event.repository_id, job->event.number),
                                           POST_KEY_OPENING, DETAIL_ALL, NULL};
    if (!threads_load(tx->db, call->arena, request, &job->stored, refusal))
        return false;
    const struct thread *const thread = &job->stored.thread;
    if (thread->gone)
        return FAIL(refusal, "the %s was deleted or transferred%s%s", job->event.type->thread->noun,
                    thread->moved_to ? ": it is now " : "", text_or(thread->moved_to, ""));
    /* The last event may be older than what the store has learned since. */
    if (thread->id && !call->history.posts.count) {
        job->event.repository = thread->repository.name;
        job->event.installation = thread->repository.installation;
        job->event.is_public = thread->repository.is_public;
        job->event.locked = thread->locked;
    }
    /* A push may have been decided since the pull request was read. */
    if (thread->pull.state.head)
        job->event.pull = (struct pull_state){0};
    job->event.editor = last_writer(tx, job);
    job->event.opening.updated_at = latest_time(job);
    if (!job->act(tx, job, refusal))
        return false;
    queue_decide_due(tx->engine, true);
    return true;
}

static void committed(struct tool_call *call)
{
    const struct tool_write *const job = call->context;
    if (job->repeated)
        json_put_bool(call->result, "repeated", true);
    progress_report(call, job->stored.thread.key, job->effect_id);
}

void tool_write_commit(struct tool_call *call)
{
    tool_transact(call, true, transact, committed);
}

void tool_write_commit_checked(struct tool_call *call, tool_check *check)
{
    if (!call->api->sender->github)
        tool_write_commit(call);
    else
        fetch_catalog(call, check, tool_write_commit);
}

/* Negative, to be none of GitHub's, and from the time, so that a restored store does not repeat it. */
int64_t tool_write_post_id(struct transaction *tx)
{
    return -(tx->now * IDS_PER_MILLISECOND + journal_extent(tx->db).last_event % IDS_PER_MILLISECOND);
}

const char *tool_write_stamp(struct transaction *tx, const struct tool_write *job, const char *stem)
{
    struct arena *const arena = job->call->arena;
    return text_format(
        arena, "%s-%s", stem,
        tool_posts_stamp(arena, job->event.caller, job->event.opening.updated_at, tool_write_post_id(tx)));
}

const char *tool_write_claim(struct transaction *tx, struct tool_write *job, enum effect_kind kind,
                             const char *content)
{
    struct arena *const arena = job->call->arena;
    const char *const hash =
        digest_of_text(arena, text_format(arena, "%s\n%s", job->event.caller, content), CONTENT_DIGITS);
    const char *const stem = job->offers ? text_format(arena, "tool-%s-%" PRId64, hash, job->offers)
                                         : text_format(arena, "tool-%s", hash);
    job->effect_id =
        effects_find_recent(tx->db, job->stored.thread.key, kind, text_format(arena, "%s-", stem),
                            tx->now - SAME_WRITE_WITHIN, job->call->api->dry_run);
    job->repeated = job->effect_id != 0;
    return job->repeated ? NULL
                         : tool_write_stamp(tx, job, tool_posts_with_labels(arena, stem, &job->labels));
}

void tool_write_add(struct transaction *tx, struct tool_write *job, struct effect effect)
{
    /* An effect that folds is the thread's, whoever adds to it. */
    effect.agent = effect_types[effect.kind].folds ? NULL : job->event.caller;
    effect.named_as = job->named_as;
    /* The search for an uncertain post must not stop short because our estimate of GitHub's time was late. */
    effect.not_before = job->github_now - MINUTE;
    if (!job->stored.thread.key && job->event.number)
        job->stored.thread.key = threads_add(tx->db, &job->event);
    job->effect_id = enqueue_write(tx->engine, job->stored.thread.key, job->event.repository, &effect);
}

bool tool_write_check(struct transaction *tx, const struct tool_write *job, const struct event *event,
                      struct error *refusal)
{
    SCOPED_ARENA(arena);
    struct event sealed = *event;
    event_seal(arena, &sealed);
    const struct reading reading =
        reading_of(arena, &tx->config->policy, &sealed, &job->stored.thread, tx->own_login);
    const char *const cause = text_or(reading.fault, reading.refusal);
    return !cause || FAIL(refusal, "%s", cause);
}

void tool_write_route(struct transaction *tx, const struct tool_write *job, const struct event *event)
{
    struct entry entry = {*event, .source = SOURCE_TOOL};
    batch_take(tx->engine, tx->arena, &entry);
    if (entry.added)
        effects_set_event(tx->db, job->effect_id, entry.id);
}

bool tool_write_is_own(const struct tool_write *job, struct error *refusal)
{
    return text_equal_nocase(job->stored.thread.creator, job->event.caller) ||
           FAIL(refusal, "%s did not create this discussion with github_discussion_create",
                job->event.caller);
}

const char *tool_write_present_body(const struct tool_write *job)
{
    return job->call->history.posts.count ? job->call->history.posts.items->post.body : NULL;
}

void tool_write_put_discussion(const struct tool_call *call)
{
    const struct event *const thread = &call->history.thread;
    json_object *const discussion = json_put_object(call->result, "discussion");
    json_put_string(discussion, "id", thread->opening.node_id);
    json_put_string(discussion, "url", thread->opening.url);
    json_put_number(discussion, "number", thread->number);
}
