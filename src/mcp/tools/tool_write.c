#include "mcp/tools/tool_write.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/digest.h"
#include "daemon/decider.h"
#include "daemon/outbox.h"
#include "github/read/catalog.h"
#include "github/read/deliveries.h"
#include "mcp/tools/progress.h"
#include "mcp/tools/reads.h"

enum {
    CONTENT_DIGITS = 24,
    NONCE_DIGITS = 12
};
#define SAME_WRITE_WITHIN (10 * MINUTE)

struct writing *writing_new(struct tool_call *call, void *context)
{
    const struct github *const github = daemon_github(call->daemon);
    struct writing *const writing = ARENA_NEW(call->arena, struct writing);
    *writing = (struct writing){.call = call, .context = context, .asked_at = clock_now()};
    writing->github_now = (writing->asked_at + (github ? deliveries_skew(github) : 0)) / SECOND * SECOND;
    writing->history.thread.type = event_type_of(DISCUSSION, POST_OPENING, EVENT_CREATED);
    writing->history.thread.repository = call->repository;
    writing->history.thread.number = json_number_at(call->arguments, "number");
    return writing;
}

/* Says whether to go on. If not, it has ended the call. */
static bool went_well(const struct writing *writing, const struct error *failure)
{
    if (failure)
        tool_fail(writing->call, "the store failed, and nothing was sent: %s", failure->message);
    else if (writing->refused)
        tool_fail(writing->call, "%s", writing->refusal.message);
    else
        return true;
    return false;
}

/* Finding the thread */

static bool locate_handoff(struct round *round, struct writing *writing, const char *id,
                           struct error *refusal)
{
    struct tool_call *const call = writing->call;
    struct event *const facts = &writing->history.thread;
    struct event home = {.handoff.id = id};
    if (!threads_locate(round->db, call->arena, &home) ||
        !policy_covers(&call->config->policy, home.repository))
        return FAIL(refusal, "no handoff has that handoff_id");
    if ((facts->number && facts->number != home.number) ||
        (facts->repository && !text_equal_nocase(facts->repository, home.repository)))
        return FAIL(refusal, "that handoff is in %s#%" PRId64 ", not in the thread given", home.repository,
                    home.number);
    call->repository = facts->repository = home.repository;
    facts->number = home.number;
    return true;
}

static void recall_facts(struct round *round, struct writing *writing)
{
    struct arena *const arena = writing->call->arena;
    struct event *const facts = &writing->history.thread;
    const int64_t id = db_number(round->db, "thread_by_name", VALUES(facts->repository, facts->number));
    const struct row row = db_first(round->db, arena, "last_event_of_thread", VALUES(id));
    struct event last = {0};
    struct error ignored;
    if (!id || !row_text(&row, "data") || !event_parse(arena, row_text(&row, "data"), &last, &ignored))
        return;
    last.opening.body = last.sender = last.label = NULL;
    last.comment = (struct post){0};
    last.body_edited = last.title_edited = false;
    *facts = last;
}

static void look_in_store(struct round *round, void *context)
{
    struct writing *const writing = context;
    const char *const handoff_id = json_string_at(writing->call->arguments, "handoff_id");
    writing->refused = handoff_id && !locate_handoff(round, writing, handoff_id, &writing->refusal);
    if (!writing->refused)
        recall_facts(round, writing);
}

static void fetched(struct github_verdict verdict, void *context)
{
    struct writing *const writing = context;
    if (reads_went_well(writing->call, verdict) &&
        reads_stayed_home(writing->call, writing->history.thread.repository))
        writing->next(writing);
}

static void looked(const struct error *failure, void *context)
{
    struct writing *const writing = context;
    struct tool_call *const call = writing->call;
    struct event *const facts = &writing->history.thread;
    if (!went_well(writing, failure))
        return;
    if (facts->opening.id && (!writing->wants_fresh || daemon_is_dry_run(call->daemon))) {
        writing->next(writing);
    } else if (reads_can_ask(call)) {
        *facts = (struct event){.repository = facts->repository, .number = facts->number};
        writing->history.opening_only = true;
        history_read(call->arena, daemon_github(call->daemon), &writing->history, fetched, writing);
    }
}

void writing_find_thread(struct writing *writing, bool fresh, void (*next)(struct writing *writing))
{
    struct tool_call *const call = writing->call;
    if (!json_at(call->arguments, "handoff_id") && !(call->repository && writing->history.thread.number)) {
        tool_fail(call, "give handoff_id, or all of owner, repo and number");
        return;
    }
    writing->next = next;
    writing->wants_fresh = fresh;
    daemon_read(call->daemon, (struct task){.run = look_in_store, .done = looked, .context = writing});
}

/* The transaction */

static int64_t latest_time(const struct writing *writing)
{
    const struct thread *const thread = &writing->stored.thread;
    int64_t time = MAX(writing->github_now, writing->history.thread.opening.created_at);
    time = MAX(time, MAX(thread->closed_at, thread->reopened_at));
    time = MAX(time, MAX(thread->severity_at, writing->stored.post.edited_at));
    ARRAY_EACH (handoff, &thread->handoffs)
        time = MAX(time, (*handoff)->message.moment.at);
    return time;
}

/* Of the opening post, if GitHub was asked. What the router's login wrote there is its creator's. */
static const char *last_writer(const struct round *round, const struct writing *writing)
{
    const struct past_post *const opening = writing->history.posts.items;
    if (!writing->history.posts.count)
        return NULL;
    const char *const login = text_or(opening->edited_at ? opening->editor : opening->post.author, "ghost");
    return writing->stored.thread.creator && text_equal_nocase(login, round->own_login) ? "" : login;
}

static bool prepare(struct round *round, struct writing *writing, struct error *refusal)
{
    writing->effect_id = 0;
    writing->repeated = false;
    writing->event = writing->history.thread;
    writing->event.caller = writing->call->agent->name;
    if (!threads_load(round->db, writing->call->arena, writing->event.opening.id, 0, &writing->stored,
                      refusal))
        return false;
    writing->event.editor = last_writer(round, writing);
    writing->event.opening.updated_at = latest_time(writing);
    return !writing->stored.thread.gone || FAIL(refusal, "the discussion was deleted or transferred");
}

static void transact(struct round *round, void *context)
{
    struct writing *const writing = context;
    writing->refused =
        !prepare(round, writing, &writing->refusal) || !writing->act(round, writing, &writing->refusal);
    decider_fill_room(round);
}

static void committed(const struct error *failure, void *context)
{
    const struct writing *const writing = context;
    if (!went_well(writing, failure))
        return;
    if (writing->repeated)
        json_put_bool(writing->call->result, "repeated", true);
    progress_report(writing->call, writing->event.opening.id, writing->effect_id);
}

void writing_commit(struct writing *writing, writing_act *act)
{
    writing->act = act;
    daemon_write(writing->call->daemon,
                 (struct task){.run = transact, .done = committed, .context = writing});
}

const char *writing_claim(struct round *round, struct writing *writing, enum effect_kind kind,
                          const char *content)
{
    struct arena *const arena = writing->call->arena;
    const char *const hash =
        digest_of_text(arena, text_format(arena, "%s\n%s", writing->event.caller, content), CONTENT_DIGITS);
    const char *const stem = writing->offers ? text_format(arena, "tool-%s-%" PRId64, hash, writing->offers)
                                             : text_format(arena, "tool-%s", hash);
    writing->effect_id = db_number(round->db, "same_write",
                                   VALUES(writing->event.opening.id, effect_types[kind].name,
                                          text_format(arena, "%s-%%", stem), round->now - SAME_WRITE_WITHIN,
                                          daemon_is_dry_run(round->daemon)));
    writing->repeated = writing->effect_id != 0;
    return writing->repeated
               ? NULL
               : text_format(arena, "%s-%s", stem, digest_hex(arena, digest_random(), NONCE_DIGITS));
}

void writing_add(struct round *round, struct writing *writing, struct effect effect)
{
    /* An effect that folds is the thread's, whoever adds to it. */
    effect.agent = effect_types[effect.kind].folds ? NULL : writing->event.caller;
    /* The search for an uncertain post must not stop short because our estimate of GitHub's time was late. */
    effect.not_before = writing->github_now - MINUTE;
    writing->effect_id =
        outbox_add_write(round, writing->event.opening.id, writing->event.repository, &effect);
}

bool writing_check(struct round *round, const struct writing *writing, const struct event *event,
                   struct error *refusal)
{
    SCOPED_ARENA(arena);
    const struct reading reading =
        reading_of(arena, &round->config->policy, event, &writing->stored.thread, round->own_login);
    const char *const cause = text_or(reading.fault, reading.refusal);
    return !cause || FAIL(refusal, "%s", cause);
}

void writing_route(struct round *round, const struct writing *writing, const struct event *event)
{
    SCOPED_ARENA(arena);
    decider_take(round, arena, event, SOURCE_TOOL);
    outbox_credit_last_event(round, event->opening.id, writing->effect_id);
}

bool writing_is_own(const struct writing *writing, struct error *refusal)
{
    return text_equal_nocase(writing->stored.thread.creator, writing->event.caller) ||
           FAIL(refusal, "%s did not create this discussion with github_discussion_create",
                writing->event.caller);
}

const char *writing_present_body(const struct writing *writing)
{
    return writing->history.posts.count ? writing->history.posts.items->post.body : "";
}

void writing_put_discussion(const struct writing *writing)
{
    const struct event *const thread = &writing->history.thread;
    json_object *const discussion = json_put_object(writing->call->result, "discussion");
    json_put_string(discussion, "id", thread->opening.node_id);
    json_put_string(discussion, "url", thread->opening.url);
    json_put_number(discussion, "number", thread->number);
}

struct catalog *writing_catalog(const struct writing *writing)
{
    return catalog_of(daemon_github(writing->call->daemon), writing->history.thread.repository);
}
