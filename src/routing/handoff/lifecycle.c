#include "routing/handoff/lifecycle.h"

#include "base/clock.h"
#include "routing/handoff/comments.h"
#include "routing/handoff/notice.h"

enum {
    MOST_ATTEMPTS_KEPT = 5
};

/* NULL for a maintainer, who has no limits and no deadlines. */
static const struct agent *agent_of(const struct draft *draft, const struct handoff *handoff)
{
    return policy_agent(draft->policy, handoff->agent);
}

static struct load *load_of(const struct draft *draft, const struct agent *agent)
{
    return &draft->decision.loads[agent - draft->policy->agents.items];
}

/* How long the handoff may stay in its state. */
static int64_t allowance(const struct draft *draft, const struct handoff *handoff)
{
    const struct agent *const agent = agent_of(draft, handoff);
    if (handoff->state == HANDOFF_QUEUED)
        return draft->policy->limits.queue_for;
    if (!agent || !handoff_is_offered(handoff))
        return UNLIMITED;
    if (handoff->claimed)
        return draft->policy->limits.evidence_within;
    const bool awaits_acknowledgement =
        handoff->state == HANDOFF_OPEN && agent->acknowledge_within != UNLIMITED;
    return awaits_acknowledgement ? agent->acknowledge_within : agent->respond_within;
}

void lifecycle_release(struct draft *draft, struct handoff *handoff)
{
    const struct agent *const agent = agent_of(draft, handoff);
    if (!handoff_is_offered(handoff))
        return;
    if (agent)
        load_of(draft, agent)->offered--;
    texts_include(draft->arena, &draft->decision.withdrawn, handoff->id);
    handoff->state = HANDOFF_QUEUED;
    handoff->untold = NULL;
    handoff->run = (struct run){0};
}

void lifecycle_enter(struct draft *draft, struct handoff *handoff, enum handoff_state state,
                     const char *reason)
{
    const struct agent *const agent = agent_of(draft, handoff);
    const int64_t now = draft->situation->now;
    lifecycle_release(draft, handoff);
    handoff->state = state;
    handoff->reason = reason;
    handoff->due_at = clock_after(now, allowance(draft, handoff));
    handoff->ended_at = handoff_is_unfinished(handoff) || state == HANDOFF_JOINED ? 0 : now;
    handoff->cancellations += state == HANDOFF_CANCELLED;
    handoff->order.is_in_force &= handoff_is_unfinished(handoff);
    handoff->suspended = 0;
    handoff->revivable = handoff->retry.is_waiting = false;
    draft_touch(draft, handoff);
    if (agent) {
        load_of(draft, agent)->offered += handoff_is_offered(handoff);
        load_of(draft, agent)->has_queue |= state == HANDOFF_QUEUED;
    }
    *ARRAY_ADD(draft->arena, &draft->decision.ruling.handoffs) = (struct change){
        .handoff_id = handoff->id,
        .from = handoff->message.from,
        .agent = handoff->agent,
        .state = state,
        .attempt = handoff->attempt,
        .reason = reason,
    };
}

static bool runs_in_chain(const struct draft *draft, const struct handoff *handoff)
{
    ARRAY_EACH (other, &draft->thread->handoffs)
        if ((*other)->run.is_running && text_equal((*other)->agent, handoff->agent) &&
            text_equal(handoff_chain(*other), handoff_chain(handoff)))
            return true;
    return texts_has(&draft->situation->facts.running, handoff->agent);
}

static const char *reason_to_wait(const struct draft *draft, const struct handoff *handoff,
                                  const struct agent *agent, bool its_turn)
{
    const struct load *const load = load_of(draft, agent);
    /* Two runs of one chain would work in the same folder, and on the same branch. */
    if (runs_in_chain(draft, handoff))
        return "is still at work on this chain";
    if (handoff->by_stranger ? load_admits_stranger(load, agent) : load_room(load, agent) > 0)
        return load->has_queue && !its_turn ? "has others waiting" : NULL;
    return !agent->capacity                              ? "is paused"
           : load->offered >= agent->capacity            ? "is at its capacity"
           : handoff->by_stranger                        ? "keeps the rest of its capacity for trusted work"
           : load->offers_today >= agent->offers_per_day ? "is at its daily limit"
                                                         : "is at its hourly limit";
}

void lifecycle_offer(struct draft *draft, struct handoff *handoff, bool its_turn, const char *reason)
{
    const struct agent *const agent = agent_of(draft, handoff);
    lifecycle_release(draft, handoff);
    handoff->claimed = false;
    const char *const wait = agent ? reason_to_wait(draft, handoff, agent, its_turn) : NULL;
    if (wait) {
        lifecycle_enter(draft, handoff, HANDOFF_QUEUED,
                        text_format(draft->arena, "%s%s%s %s", text_or(reason, ""), reason ? "; " : "",
                                    agent->name, wait));
        return;
    }

    handoff->attempt++;
    handoff->offered_at = draft->situation->now;
    if (handoff->terms.is_to_author && !handoff->given_at)
        draft_measure(draft, handoff->agent, MEASURE_FIX_ROUNDS, 1);
    handoff->given_at = handoff->given_at ? handoff->given_at : handoff->offered_at;
    handoff->comments_offered = draft->thread->comment_count;
    handoff->has_comments = draft->thread->comments.count > 0;
    if (handoff->acknowledged_at) {
        lifecycle_enter(draft, handoff, HANDOFF_ACKNOWLEDGED, "it was acknowledged before it was offered");
        return;
    }
    handoff->offers++;
    draft_measure(draft, handoff->agent, MEASURE_OFFERS, 1);
    lifecycle_enter(draft, handoff, HANDOFF_OPEN, reason);
    handoff->offer = notice_offered(draft, handoff);
    const char *const summons =
        agent && agent->mention ? comments_summon(draft, handoff, agent->mention) : NULL;
    /* An agent that can't be woken finds its work by the label. */
    handoff->untold = text_or(summons, text_or(handoff->offer, effect_types[EFFECT_LABELS].name));
    if (agent && !handoff->by_stranger) {
        load_of(draft, agent)->offers_this_hour++;
        load_of(draft, agent)->offers_today++;
        texts_add(draft->arena, &draft->decision.offers, agent->name);
    }
}

/* If the chain has ended, its merged pull requests say nothing of the work that begins now. */
static void restart_chain(struct draft *draft, const struct handoff *handoff)
{
    struct handoff *const first = thread_handoff(draft->thread, handoff_chain(handoff));
    if (!first || !handoff_chain_has_ended(first))
        return;
    first->chain_result = NULL;
    first->chain_restarts++;
    first->changed = true;
    ARRAY_EACH (pull, &draft->thread->pulls)
        if (pull->status == PULL_MERGED && text_equal(pull->chain, first->id))
            pull->chain = "";
}

void lifecycle_assign(struct draft *draft, struct handoff *handoff, const char *agent, const char *reason)
{
    const bool moves = handoff->agents.count && !text_equal_nocase(agent, handoff->agent);
    /* An agent that has had its question answered goes on with the same piece of work. */
    if (moves || !handoff_awaits_answer(handoff)) {
        handoff->given_at = 0;
        handoff->has_missed = false;
    }
    if (moves) {
        notice_cancelled(draft, handoff, reason);
        handoff->moved_for = reason;
    }
    lifecycle_release(draft, handoff);
    if (!draft->thread->pull.state.is_merged)
        restart_chain(draft, handoff);
    handoff->agent = agent;
    handoff->leader = NULL;
    handoff->silent = handoff->overdue = false;
    handoff->attempt = handoff->acknowledged_at = handoff->retry.waits = handoff->retry.deferred = 0;
    texts_include(draft->arena, &handoff->agents, agent);
    lifecycle_offer(draft, handoff, false, reason);
    if (moves)
        comments_note_move(draft, handoff);
}

void lifecycle_acknowledge(struct draft *draft, struct handoff *handoff, const char *by)
{
    if (handoff->state != HANDOFF_OPEN && (handoff->state != HANDOFF_QUEUED || handoff->retry.is_waiting))
        return;
    handoff->acknowledged_at = draft->situation->now;
    handoff->changed = draft->acted = true;
    /* A queued one waits on, so that no agent is ever over its capacity, and will need no offer. */
    if (handoff->state == HANDOFF_OPEN)
        lifecycle_enter(draft, handoff, HANDOFF_ACKNOWLEDGED,
                        text_format(draft->arena, "acknowledged by %s", by));
}

void lifecycle_progress(struct draft *draft, struct handoff *handoff, const char *note)
{
    const struct agent *const agent = agent_of(draft, handoff);
    const int64_t now = draft->situation->now;
    lifecycle_acknowledge(draft, handoff, handoff->agent);
    if (!agent || handoff->claimed || handoff->suspended)
        return;
    /* It is kept as a span, since an outage moves due_at alone. */
    const int64_t respond_by =
        handoff->due_at == UNLIMITED ? UNLIMITED : clock_after(handoff->due_at, handoff->run.spare);
    handoff->due_at = MIN(clock_after(now, agent->silent_after), respond_by);
    handoff->run.spare = respond_by == UNLIMITED ? UNLIMITED : respond_by - handoff->due_at;
    handoff->run.is_running = handoff->changed = true;
    handoff->run.heard_at = now;
    handoff->run.note = text_or(note, handoff->run.note);
    draft_note(draft, "%s is still at work", agent->name);
}

static const char *evidence_of(const struct handoff *handoff)
{
    static const char *const words[] = {[DONE_ON_PULL_REQUEST] =
                                            "pull request that closes the issue and is no draft",
                                        [DONE_ON_PUSH] = "new commit",
                                        [DONE_ON_REVIEW] = "review that approves or asks for changes"};
    return words[handoff->terms.done_when];
}

void lifecycle_claim(struct draft *draft, struct handoff *handoff, const char *by)
{
    if (!handoff_is_offered(handoff) || handoff->claimed || !text_equal_nocase(by, handoff->agent)) {
        draft_note(draft, "%s still waits for a %s", handoff->id, evidence_of(handoff));
        return;
    }
    const int64_t heard_at = handoff->run.heard_at;
    handoff->claimed = true;
    handoff->acknowledged_at = handoff->acknowledged_at ? handoff->acknowledged_at : draft->situation->now;
    lifecycle_enter(
        draft, handoff, HANDOFF_ACKNOWLEDGED,
        text_format(draft->arena, "%s says that it is done; it waits for a %s", by, evidence_of(handoff)));
    handoff->run.heard_at = heard_at;
}

const char *lifecycle_obstacle(const struct draft *draft, const char *name, const struct message *message)
{
    const struct agent *const agent = policy_agent(draft->policy, name);
    const struct thread *const thread = draft->thread;
    if (!policy_lets_see(draft->policy, agent, &thread->repository))
        return text_format(draft->arena, "this repository is not among those of %s", name);
    const bool is_trusted = message->trusted && !thread->pull.state.is_fork &&
                            (thread->creator || policy_trusts(draft->policy, thread->author));
    if (agent && agent->mention && !is_trusted)
        return text_format(draft->arena, "%s would read a stranger's post on GitHub", name);
    return NULL;
}

const char *lifecycle_fallback(const struct draft *draft, const struct texts *tried,
                               const struct message *message)
{
    const char *const originator = policy_originator(draft->policy, message);
    struct texts passed = texts_copy(draft->arena, tried);
    /* The list grows: the fallbacks of one that may not see the thread are looked at too. */
    for (size_t at = 0; at < passed.count; at++) {
        const struct agent *const agent = policy_agent(draft->policy, passed.items[at]);
        for (size_t i = 0; agent && i < agent->fallback.count; i++) {
            const char *const fallback = agent->fallback.items[i];
            if (texts_has(&passed, fallback) || text_equal_nocase(fallback, originator))
                continue;
            if (!lifecycle_obstacle(draft, fallback, message))
                return fallback;
            texts_add(draft->arena, &passed, fallback);
        }
    }
    return NULL;
}

static void tell_followers(struct draft *draft, const struct handoff *handoff, const char *state,
                           json_object *news)
{
    if (!handoff->is_new)
        *ARRAY_ADD(draft->arena, &draft->decision.endings) = (struct ending){handoff->id, state, news};
}

static void escalate(struct draft *draft, struct handoff *handoff, const char *reason,
                     struct past_attempt question)
{
    handoff->escalations++;
    handoff->escalated_for = reason;
    handoff->question = question;
    lifecycle_enter(draft, handoff, HANDOFF_ESCALATED, reason);
    json_object *const news = notice_news_of_escalation(draft, handoff);
    comments_escalation(draft, handoff);
    notice_originator(draft, handoff, news);
    notice_maintainers(draft, handoff, news);
    tell_followers(draft, handoff, handoff_state_names[HANDOFF_ESCALATED], news);
}

/* A person is shown the last thing that an agent has said of its failures, unless an earlier escalation
 * showed that. */
static void pass_on(struct draft *draft, struct handoff *handoff, const char *reason)
{
    const char *const fallback = lifecycle_fallback(draft, &handoff->agents, &handoff->message);
    if (handoff->has_missed && handoff->given_at)
        draft_measure(draft, handoff->agent, fallback ? MEASURE_PASSED_ON : MEASURE_GIVEN_UP, 1);
    handoff->given_at = 0;
    if (fallback) {
        lifecycle_assign(draft, handoff, fallback, reason);
        return;
    }
    struct past_attempt failure = {0};
    ARRAY_EACH (attempt, &handoff->retry.attempts)
        if (attempt->post)
            failure = text_equal(attempt->post, handoff->question.post) ? (struct past_attempt){0} : *attempt;
    escalate(draft, handoff,
             text_format(draft->arena, "%s, after %s to %s", reason,
                         text_counted(draft->arena, handoff->offers, "offer"),
                         texts_join(draft->arena, &handoff->agents, ", ")),
             failure);
}

bool lifecycle_check_reach(struct draft *draft, struct handoff *handoff)
{
    const char *const reason = lifecycle_obstacle(draft, handoff->agent, &handoff->message);
    if (!reason)
        return false;
    notice_cancelled(draft, handoff, reason);
    lifecycle_release(draft, handoff);
    pass_on(draft, handoff, reason);
    return true;
}

static void remember_attempt(struct draft *draft, struct handoff *handoff, const char *reason,
                             const struct message *response)
{
    __typeof__(handoff->retry.attempts) *const attempts = &handoff->retry.attempts;
    handoff->order.is_in_force = false;
    if (attempts->count >= MOST_ATTEMPTS_KEPT)
        *attempts = (__typeof__(*attempts)){.items = attempts->items + 1, .count = attempts->count - 1};
    *ARRAY_ADD(draft->arena, attempts) =
        (struct past_attempt){handoff->agent, reason, handoff->attempt, response ? response->post : NULL,
                              .url = response ? response->url : NULL};
}

static void offer_after(struct draft *draft, struct handoff *handoff, int64_t wait, const char *reason)
{
    const struct agent *const agent = agent_of(draft, handoff);
    handoff->acknowledged_at = 0;
    if (!wait) {
        lifecycle_offer(draft, handoff, !handoff->by_stranger, reason);
        return;
    }
    /* It waits for its time, not for room, so nothing is to queue behind it. */
    const bool has_queue = load_of(draft, agent)->has_queue;
    lifecycle_enter(draft, handoff, HANDOFF_QUEUED,
                    text_format(draft->arena, "%s; the next offer waits %s", reason,
                                duration_format(draft->arena, wait)));
    load_of(draft, agent)->has_queue = has_queue;
    handoff->retry.is_waiting = true;
    handoff->due_at = draft->situation->now + wait;
}

static int64_t next_wait(struct handoff *handoff, int64_t first)
{
    return duration_doubled(first, ++handoff->retry.waits, DAY);
}

void lifecycle_miss(struct draft *draft, struct handoff *handoff, const char *reason,
                    const struct message *response)
{
    const struct agent *const agent = agent_of(draft, handoff);
    draft_measure(draft, handoff->agent, response || handoff->claimed ? MEASURE_FAILURES : MEASURE_TIMEOUTS,
                  1);
    handoff->has_missed = true;
    remember_attempt(draft, handoff, reason, response);
    if (agent && handoff->attempt < agent->attempts)
        offer_after(draft, handoff,
                    response && agent->retry_after ? next_wait(handoff, agent->retry_after) : 0, reason);
    else
        pass_on(draft, handoff, reason);
}

void lifecycle_defer(struct draft *draft, struct handoff *handoff)
{
    const struct agent *const agent = agent_of(draft, handoff);
    const int64_t limit = draft->policy->limits.queue_for;
    if (!agent || handoff->retry.deferred >= limit) {
        lifecycle_escalate(draft, handoff,
                           text_format(draft->arena, "%s has put it off for %s", handoff->agent,
                                       duration_format(draft->arena, handoff->retry.deferred)));
        return;
    }
    /* No attempt is used, so without a wait there would be no end. */
    const int64_t doubled = next_wait(handoff, agent->retry_after ? agent->retry_after : SECOND);
    const int64_t wait = MIN(doubled, limit - handoff->retry.deferred);
    handoff->retry.deferred += wait;
    handoff->attempt--;
    offer_after(draft, handoff, wait, text_format(draft->arena, "%s asks for it later", handoff->agent));
}

/* The time that the router took to tell the agent is not the agent's. */
static void allow_for_telling(struct draft *draft, struct handoff *handoff)
{
    const int64_t told_at = draft->situation->facts.told_at;
    if (told_at) {
        /* An outage, or a step of the clock, may lie between the two times, and has been allowed for already.
         */
        handoff->due_at = MIN(clock_after(handoff->due_at, MAX(told_at - handoff->offered_at, 0)),
                              clock_after(draft->situation->now, allowance(draft, handoff)));
        handoff->untold = NULL;
    } else {
        handoff->offered_at = draft->situation->now;
        handoff->due_at = clock_after(handoff->offered_at, MAX(allowance(draft, handoff), 1));
    }
    handoff->changed = true;
}

/* The time is up that it was to wait for its agent to come back into the configuration. */
static void end_suspension(struct draft *draft, struct handoff *handoff)
{
    if (!policy_party(draft->policy, handoff->agent)) {
        lifecycle_escalate(draft, handoff,
                           text_format(draft->arena, "%s is no longer in the configuration", handoff->agent));
        return;
    }
    draft_note(draft, "%s is in the configuration again", handoff->agent);
    handoff->due_at = clock_after(draft->situation->now, handoff->suspended);
    handoff->suspended = 0;
    handoff->changed = true;
}

static const char *reason_for_miss(const struct draft *draft, const struct handoff *handoff, const char *span)
{
    const struct agent *const agent = agent_of(draft, handoff);
    if (agent && handoff->run.is_running && handoff->run.spare)
        return text_format(draft->arena, "%s reported no progress for %s", handoff->agent,
                           duration_format(draft->arena, agent->silent_after));
    if (handoff->claimed)
        return text_format(draft->arena, "%s said that it was done, but GitHub showed no %s within %s",
                           handoff->agent, evidence_of(handoff), span);
    if (draft->situation->facts.undelivered && !(agent && agent->mention))
        return text_format(draft->arena, "the offer did not reach %s within %s: %s", handoff->agent, span,
                           draft->situation->facts.undelivered);
    const bool unacknowledged =
        handoff->state == HANDOFF_OPEN && agent && agent->acknowledge_within != UNLIMITED;
    return text_format(draft->arena, "%s did not %s within %s", handoff->agent,
                       unacknowledged ? "acknowledge" : "respond", span);
}

void lifecycle_deadline(struct draft *draft, struct handoff *handoff)
{
    if (!handoff_is_unfinished(handoff) || handoff->due_at > draft->situation->now)
        return;
    if (handoff->suspended) {
        end_suspension(draft, handoff);
        return;
    }
    if (handoff->retry.is_waiting) {
        lifecycle_offer(draft, handoff, false, "its wait is over");
        return;
    }
    if (handoff->state == HANDOFF_OPEN && draft->situation->facts.is_busy) {
        handoff->due_at = clock_after(draft->situation->now, allowance(draft, handoff));
        handoff->changed = true;
        draft_note(draft, "the deadline moves, since %s is at work on something else", handoff->agent);
        return;
    }
    if (handoff->untold)
        allow_for_telling(draft, handoff);
    if (handoff->due_at > draft->situation->now) {
        draft_note(draft, "the deadline moves by the time that it took to tell %s", handoff->agent);
        return;
    }

    const char *const span = duration_format(draft->arena, allowance(draft, handoff));
    handoff->overdue = true;
    const char *const no_room =
        text_format(draft->arena, "%s had no room for it within %s", handoff->agent, span);
    draft->decision.ruling.overflow += handoff->state == HANDOFF_QUEUED && handoff->by_stranger;
    if (handoff->state == HANDOFF_QUEUED && handoff->by_stranger)
        lifecycle_cancel(draft, handoff, no_room, false);
    else if (handoff->state == HANDOFF_QUEUED)
        lifecycle_escalate(draft, handoff, no_room);
    else
        lifecycle_miss(draft, handoff, reason_for_miss(draft, handoff, span), NULL);
}

void lifecycle_resolve(struct draft *draft, struct handoff *handoff, const char *by, const char *how,
                       json_object *news)
{
    const char *const reason =
        text_format(draft->arena, "resolved by %s%s%s", by, how ? ": " : "", text_or(how, ""));
    if (!text_equal_nocase(by, handoff->agent))
        notice_cancelled(draft, handoff, reason);
    if (text_equal_nocase(by, handoff->agent) && handoff->given_at) {
        draft_measure(draft, handoff->agent, MEASURE_DONE, 1);
        draft_measure(draft, handoff->agent, MEASURE_DONE_AT_ONCE, !handoff->has_missed);
        draft_measure(draft, handoff->agent, MEASURE_WORK_TIME,
                      MAX(draft->situation->now - handoff->given_at, 0));
    }
    handoff->given_at = 0;
    handoff->offers_ended = handoff->offers;
    lifecycle_enter(draft, handoff, HANDOFF_RESOLVED, reason);
    tell_followers(draft, handoff, handoff_state_names[HANDOFF_RESOLVED], news);
}

void lifecycle_escalate(struct draft *draft, struct handoff *handoff, const char *reason)
{
    escalate(draft, handoff, reason, (struct past_attempt){0});
}

void lifecycle_ask(struct draft *draft, struct handoff *handoff, const char *reason,
                   const struct message *question)
{
    /* The next offer repeats the question, since a new run knows nothing of the last. */
    if (handoff->agent) {
        remember_attempt(draft, handoff, reason, question);
        struct past_attempt *const asked = &handoff->retry.attempts.items[handoff->retry.attempts.count - 1];
        asked->is_question = true;
        asked->comments_before = draft->thread->comment_count;
    }
    escalate(draft, handoff, reason,
             (struct past_attempt){question->from, .post = question->post, question->url});
}

void lifecycle_cancel(struct draft *draft, struct handoff *handoff, const char *reason, bool still_wanted)
{
    notice_cancelled(draft, handoff, reason);
    lifecycle_enter(draft, handoff, HANDOFF_CANCELLED, reason);
    notice_given_up(draft, handoff);
    tell_followers(draft, handoff, still_wanted ? LEADER_GONE : handoff_state_names[HANDOFF_CANCELLED], NULL);
}
