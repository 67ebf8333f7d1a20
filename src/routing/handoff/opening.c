#include "routing/handoff/opening.h"

#include <inttypes.h>

#include "base/clock.h"
#include "routing/handoff/comments.h"
#include "routing/handoff/lifecycle.h"
#include "routing/handoff/notice.h"

#define HANDED_TO "to "

struct finding opening_redact(const struct draft *draft, const struct finding *finding)
{
    enum {
        LONGEST_SEVERITY = 40
    };
    struct finding safe = {
        .fingerprint = finding->fingerprint,
        .title = draft_redact(draft, finding->title),
        .severity = text_shorten(draft->arena, draft_redact(draft, finding->severity), LONGEST_SEVERITY),
    };
    ARRAY_EACH (label, &finding->labels)
        texts_add(draft->arena, &safe.labels, draft_redact(draft, *label));
    return safe;
}

static const char *mark_of(const struct draft *draft, const char *agent, const struct finding *finding)
{
    return text_format(draft->arena, HANDED_TO "%s %s", text_or(agent, "-"), finding->fingerprint);
}

bool opening_is_news(struct draft *draft, const char *agent, const struct finding *finding)
{
    return draft_once(draft, mark_of(draft, agent, finding));
}

void opening_forget(struct draft *draft, const char *agent, const struct findings *findings)
{
    ARRAY_EACH (finding, findings)
        draft_forget(draft, mark_of(draft, agent, finding));
}

bool opening_has_handed(const struct post_memory *post)
{
    ARRAY_EACH (mark, &post->done)
        if (text_starts(*mark, HANDED_TO))
            return true;
    return false;
}

const struct handoff *opening_parent(const struct draft *draft, const struct message *message)
{
    const struct handoff *parent = NULL;
    ARRAY_EACH (handoff, &draft->thread->handoffs)
        if (texts_has(&(*handoff)->agents, message->from) &&
            moment_no_later((*handoff)->message.moment, message->moment))
            parent = *handoff;
    return parent;
}

void opening_follow(const struct draft *draft, struct proposal *proposal, const struct handoff *parent)
{
    const struct thread *const thread = draft->thread;
    proposal->hop = 1;
    for (size_t i = (size_t)thread->uncounted; i < thread->handoffs.count; i++)
        if (thread->handoffs.items[i] == parent)
            proposal->hop = parent->hop + 1;
    const struct handoff *const first = parent ? thread_handoff(thread, handoff_chain(parent)) : NULL;
    if (parent && !(first && handoff_chain_has_ended(first)))
        proposal->chain = handoff_chain(parent);
}

static bool covers(const struct draft *draft, const struct proposal *proposal,
                   const struct precedent *precedent)
{
    const bool recent =
        draft->situation->now < clock_after(precedent->ended_at, draft->policy->limits.repeat_after);
    const bool stands = precedent->state == HANDOFF_ESCALATED ||
                        (precedent->state == HANDOFF_RESOLVED && proposal->from_report);
    return handoff_state_is_unfinished(precedent->state) || (stands && recent && !proposal->requested);
}

/* A repeat would rather join work under way, else be dropped as resolved, than wait for a person. */
static int preference(const struct precedent *precedent)
{
    return handoff_state_is_unfinished(precedent->state) ? 2 : precedent->state == HANDOFF_RESOLVED;
}

static bool is_better(const struct precedent *precedent, const struct precedent *rival)
{
    const int rank = severity_rank(precedent->severity), rival_rank = severity_rank(rival->severity);
    return rank == rival_rank ? preference(precedent) > preference(rival) : rank < rival_rank;
}

/* By fingerprint, the most severe and then the preferred precedent with the proposal's agent. */
static struct map find_precedents(const struct draft *draft, const struct proposal *proposal)
{
    struct facts facts = draft->situation->facts;
    facts.precedents.capacity = 0;
    ARRAY_EACH (handoff, &draft->thread->handoffs)
        ARRAY_EACH (finding, &(*handoff)->findings)
            facts_add_precedents(draft->arena, &facts, *handoff, finding);
    struct map best = {0};
    ARRAY_EACH (precedent, &facts.precedents) {
        const struct precedent *const rival = map_get(&best, precedent->fingerprint);
        if (text_equal_nocase(precedent->agent, proposal->agent) && covers(draft, proposal, precedent) &&
            (!rival || is_better(precedent, rival)))
            map_put(draft->arena, &best, precedent->fingerprint, precedent);
    }
    return best;
}

struct findings opening_most_severe_first(struct arena *arena, const struct findings *findings)
{
    struct findings sorted = {0};
    for (int rank = 0; rank <= SEVERITY_UNRANKED; rank++)
        ARRAY_EACH (finding, findings)
            if (severity_rank(finding->severity) == rank)
                *ARRAY_ADD(arena, &sorted) = *finding;
    return sorted;
}

static const char *id_of(const struct draft *draft, const struct proposal *proposal,
                         const struct findings *sorted, int twin)
{
    return draft_id(draft, "ho", "%" PRId64 " %s %s %d", proposal->message.post_id,
                    text_or(proposal->agent, ""), sorted->items[0].fingerprint, twin);
}

static struct handoff *add_handoff(struct draft *draft, const struct proposal *proposal,
                                   const struct findings *findings)
{
    const struct thread *const thread = draft->thread;
    const struct findings sorted = opening_most_severe_first(draft->arena, findings);
    const bool relabelled =
        thread->severity && (proposal->requested || proposal->message.moment.at <= thread->severity_at);
    struct handoff *const handoff = ARENA_MAKE(
        draft->arena, struct handoff, .message = proposal->message, .from_report = proposal->from_report,
        .findings = sorted, .priority = relabelled ? thread->severity : sorted.items[0].severity,
        .action = proposal->action ? proposal->action : ACTION_REVIEW, .hop = proposal->hop,
        .by_stranger = proposal->by_stranger, .id = proposal->adopted_id,
        .adopted = proposal->adopted_id != NULL, .reply_rule = proposal->reply_rule, .agent = proposal->agent,
        .created_at = draft->situation->now, .is_new = true);
    handoff->order = proposal->order;
    handoff->order.is_in_force = proposal->order.agent != NULL;
    handoff->terms = proposal->terms;
    handoff->terms.commit = text_or(proposal->terms.commit, thread->pull.state.head);
    /* All that happens in a pull request is one chain. */
    handoff->chain = !thread->kind->has_commits ? proposal->chain
                     : thread->pull.chain.chain ? thread->pull.chain.chain
                     : thread->handoffs.count   ? thread->handoffs.items[0]->id
                                                : NULL;
    for (int twin = 0; !handoff->id || thread_handoff(thread, handoff->id); twin++)
        handoff->id = id_of(draft, proposal, &sorted, twin);
    *ARRAY_ADD(draft->arena, &draft->thread->handoffs) = handoff;
    return handoff;
}

/* The findings of a proposal that one earlier handoff has in hand. */
struct repeat {
    const struct precedent *leader;
    struct findings findings;
};

/* Whether the sender will hear of the leader's end in this thread already; with a finding, on its account. */
static bool already_follows(const struct draft *draft, const char *leader_id, const char *from,
                            const struct finding *finding)
{
    ARRAY_EACH (each, &draft->thread->handoffs) {
        const struct handoff *const handoff = *each;
        const bool follows = text_equal(handoff->id, leader_id) ||
                             (text_equal(handoff->leader, leader_id) && handoff_awaits_leader(handoff));
        if (follows && text_equal_nocase(handoff->message.from, from) &&
            (!finding || handoff_finding(handoff, finding->fingerprint)))
            return true;
    }
    return false;
}

static void join(struct draft *draft, const struct proposal *proposal, const struct repeat *repeat)
{
    const struct precedent *const leader = repeat->leader;
    draft_note(draft, "%zu finding%s already in %s, which is %s", repeat->findings.count,
               repeat->findings.count == 1 ? " is" : "s are", leader->handoff_id,
               handoff_state_names[leader->state]);
    if (leader->state == HANDOFF_RESOLVED)
        return;
    const char *const from = proposal->message.from;
    struct findings unfollowed = {0};
    ARRAY_EACH (finding, &repeat->findings)
        if (!already_follows(draft, leader->handoff_id, from, finding))
            *ARRAY_ADD(draft->arena, &unfollowed) = *finding;
    if (!unfollowed.count)
        return;

    /* A job that reports the same finding on every run hears the outcome once. */
    const bool silent = (proposal->from_report && text_equal_nocase(leader->from, from)) ||
                        already_follows(draft, leader->handoff_id, from, NULL);
    struct handoff *const follower = add_handoff(draft, proposal, &unfollowed);
    follower->leader = leader->handoff_id;
    follower->silent = silent;
    const bool escalated = leader->state == HANDOFF_ESCALATED;
    lifecycle_enter(draft, follower, escalated ? HANDOFF_ESCALATED : HANDOFF_JOINED,
                    text_format(draft->arena, "joined %s%s", leader->handoff_id,
                                escalated ? ", which waits for a person" : ""));
    if (escalated && !follower->silent)
        notice_originator(draft, follower, notice_news_of_escalation(draft, follower));
}

/* Joins the findings that are in hand already, and gives the rest. */
static struct findings join_repeats(struct draft *draft, const struct proposal *proposal)
{
    const struct map precedents = find_precedents(draft, proposal);
    struct findings fresh = {0};
    struct map by_leader = {0};
    ARRAY(struct repeat *) repeats = {0};
    ARRAY_EACH (finding, &proposal->findings) {
        const struct precedent *const leader = map_get(&precedents, finding->fingerprint);
        if (!leader || severity_rank(finding->severity) < severity_rank(leader->severity)) {
            *ARRAY_ADD(draft->arena, &fresh) = *finding;
            continue;
        }
        struct repeat *repeat = map_get(&by_leader, leader->handoff_id);
        if (!repeat) {
            repeat = *ARRAY_ADD(draft->arena, &repeats) = ARENA_NEW(draft->arena, struct repeat);
            repeat->leader = leader;
            map_put(draft->arena, &by_leader, leader->handoff_id, repeat);
        }
        *ARRAY_ADD(draft->arena, &repeat->findings) = *finding;
    }
    ARRAY_EACH (repeat, &repeats)
        join(draft, proposal, *repeat);
    return fresh;
}

static const char *limit_passed(const struct draft *draft, const struct proposal *proposal)
{
    const struct limits *const limits = &draft->policy->limits;
    int64_t count = 0;
    for (size_t i = (size_t)draft->thread->uncounted; i < draft->thread->handoffs.count; i++) {
        const struct handoff *const handoff = draft->thread->handoffs.items[i];
        /* Strangers must not be able to use up a thread, and nor must a series of pushes. */
        count += !handoff->leader && handoff->by_stranger == proposal->by_stranger &&
                 !(handoff->terms.is_round && handoff->state == HANDOFF_CANCELLED);
    }
    if (count >= limits->handoffs_per_thread)
        return text_format(draft->arena,
                           "the thread has had its %" PRId64 " handoffs (limits.handoffs_per_thread)",
                           limits->handoffs_per_thread);
    if (proposal->agent && proposal->hop > limits->max_hops)
        return text_format(draft->arena, "the work has been handed on %" PRId64 " times (limits.max_hops)",
                           limits->max_hops);
    return draft->thread->stopped && !proposal->requested ? "the thread has reached a limit" : NULL;
}

/* The thread was closed after the post was made, and that event arrived first. */
static bool closed_since(const struct draft *draft, const struct proposal *proposal)
{
    const struct thread *const thread = draft->thread;
    const int64_t posted_at = proposal->message.moment.at;
    if (thread->gone)
        return true;
    if (thread->revived_at >= thread->closed_at || (thread->closed_by_stranger && !proposal->by_stranger))
        return false;
    if (posted_at != thread->closed_at)
        return posted_at < thread->closed_at;
    return !draft->event->closed && thread_is_closed(thread);
}

/* The router's comment on a post may be heard of before the post. True if that has opened this handoff. */
static bool completes_adopted(struct draft *draft, const struct proposal *proposal)
{
    const struct findings sorted = opening_most_severe_first(draft->arena, &proposal->findings);
    struct handoff *const handoff = thread_handoff(draft->thread, id_of(draft, proposal, &sorted, 0));
    if (!handoff || !handoff->adopted)
        return false;
    handoff->message = proposal->message;
    handoff->findings = sorted;
    handoff->from_report = proposal->from_report;
    handoff->by_stranger = proposal->by_stranger;
    handoff->terms = proposal->terms;
    handoff->adopted = false;
    handoff->findings_changed = true;
    draft_touch(draft, handoff);
    return true;
}

/* A stranger's proposal is turned down in silence. Either can be decided again, once the cause is gone. */
static void turn_down(struct draft *draft, const struct proposal *proposal, const char *reason)
{
    opening_forget(draft, proposal->agent, &proposal->findings);
    draft->decision.ruling.outcome = RULING_REFUSED;
    draft->decision.ruling.reason = reason;
    draft->is_retriable = !event_is_internal(draft->event) && !meta_is_answer(draft->reading->meta.type);
    const char *const key = draft_id(draft, "fx", "stopped %" PRId64, event_post(draft->event)->id);
    if (!proposal->by_stranger && draft_once(draft, key) &&
        thread_count(draft->arena, draft->thread,
                     text_format(draft->arena, "stop notice %" PRId64, draft->thread->uncounted),
                     draft->policy->limits.rounds_per_thread))
        notice_refused(draft, key, reason);
}

/* Gives the proposal to a fallback, or to a person, if its agent may not see the thread. */
static void keep_within_reach(const struct draft *draft, struct proposal *proposal)
{
    const char *const obstacle = lifecycle_obstacle(draft, proposal->agent, &proposal->message);
    if (!obstacle)
        return;
    proposal->escalation = obstacle;
    proposal->agent = lifecycle_fallback(draft, &(struct texts){&proposal->agent, 1, 0}, &proposal->message);
    proposal->reply = proposal->reply_rule = NULL;
}

struct handoff *opening_propose(struct draft *draft, const struct proposal *wanted)
{
    struct proposal reachable = *wanted;
    const struct proposal *const proposal = &reachable;
    keep_within_reach(draft, &reachable);
    if (!proposal->adopted_id && completes_adopted(draft, proposal))
        return NULL;
    if (closed_since(draft, proposal)) {
        struct handoff *const handoff = add_handoff(draft, proposal, &proposal->findings);
        lifecycle_cancel(draft, handoff,
                         text_format(draft->arena, "the %s was closed", draft->thread->kind->noun), false);
        handoff->revivable = true;
        return NULL;
    }
    const struct findings fresh = join_repeats(draft, proposal);
    if (!fresh.count)
        return NULL;
    const char *const limit = proposal->adopted_id ? NULL : limit_passed(draft, proposal);
    if (limit && (draft->thread->stopped || draft_is_by_stranger(draft))) {
        draft->decision.ruling.overflow += proposal->by_stranger;
        turn_down(draft, wanted,
                  text_format(draft->arena, "nothing is handed off: %s%s", limit,
                              draft->thread->stopped ? ", and it waits for a person" : ""));
        return NULL;
    }
    if (proposal->by_stranger && draft_is_by_stranger(draft) && !draft_admit_stranger(draft)) {
        turn_down(draft, wanted, "strangers have had their offers for this hour");
        return NULL;
    }
    struct handoff *const handoff = add_handoff(draft, proposal, &fresh);
    if (limit || !proposal->agent || proposal->veto) {
        draft->thread->stopped |= limit && !proposal->by_stranger;
        const char *const reason = limit ? limit : text_or(proposal->veto, proposal->escalation);
        if (proposal->is_question)
            lifecycle_ask(draft, handoff, reason, &proposal->message);
        else
            lifecycle_escalate(draft, handoff, reason);
        return NULL;
    }
    texts_add(draft->arena, &handoff->agents, handoff->agent);
    if (!proposal->no_reply)
        comments_routing(draft, handoff, proposal->reply);
    return handoff;
}

struct proposal opening_proposal_of(const struct draft *draft, const struct handoff *handoff)
{
    return (struct proposal){
        .message = handoff->message,
        .findings = handoff->findings,
        .agent = policy_party(draft->policy, handoff->agent),
        .escalation = handoff->agent ? "its agent is no longer in the configuration" : "it names no agent",
        .action = handoff->action,
        .hop = handoff->hop,
        .terms = handoff->terms,
        .chain = handoff->chain,
        .from_report = handoff->from_report,
        .by_stranger = handoff->by_stranger,
    };
}

void opening_revive(struct draft *draft, struct handoff *handoff, const char *reason)
{
    struct proposal proposal = opening_proposal_of(draft, handoff);
    const bool is_first = !handoff->agents.count;
    keep_within_reach(draft, &proposal);
    handoff->revivable = false;
    handoff->changed = true;
    if (!join_repeats(draft, &proposal).count)
        return;
    if (!proposal.agent) {
        lifecycle_escalate(draft, handoff, proposal.escalation);
        return;
    }
    lifecycle_assign(draft, handoff, proposal.agent, reason);
    if (is_first)
        comments_routing(draft, handoff, NULL);
}
