#include "routing/handoff/opening.h"

#include <inttypes.h>

#include "base/clock.h"
#include "routing/handoff/answers.h"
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

bool opening_is_news(struct draft *draft, const char *agent, const struct finding *finding)
{
    return draft_once(draft, HANDED_TO "%s %s", text_or(agent, "-"), finding->fingerprint);
}

bool opening_has_handed(const struct post_memory *post)
{
    ARRAY_EACH (deed, &post->done)
        if (text_starts(*deed, HANDED_TO))
            return true;
    return false;
}

int64_t opening_hop(const struct draft *draft, const struct message *message)
{
    int64_t parent = 0;
    ARRAY_EACH (handoff, &draft->thread->handoffs)
        if (texts_has(&(*handoff)->agents, message->from) &&
            moment_no_later((*handoff)->message.moment, message->moment))
            parent = (*handoff)->hop;
    return parent + 1;
}

void facts_add_precedents(struct arena *arena, struct facts *facts, const struct handoff *handoff,
                          const struct finding *finding)
{
    if (handoff->leader)
        return;
    for (size_t i = 0; i < (handoff->agent ? handoff->agents.count : 1); i++)
        *ARRAY_ADD(arena, &facts->precedents) = (struct precedent){
            .fingerprint = finding->fingerprint,
            .severity = finding->severity,
            .handoff_id = handoff->id,
            .from = handoff->message.from,
            .agent = handoff->agent ? handoff->agents.items[i] : NULL,
            .state = handoff->state,
            .ended_at = handoff->ended_at,
        };
}

static bool covers(const struct draft *draft, const struct proposal *proposal,
                   const struct precedent *precedent)
{
    const bool recent =
        draft->situation->now < clock_after(precedent->ended_at, draft->policy->limits.repeat_after);
    if (precedent->state <= HANDOFF_ACKNOWLEDGED)
        return true;
    if (!recent || proposal->requested)
        return false;
    return precedent->state == HANDOFF_ESCALATED ||
           (precedent->state == HANDOFF_RESOLVED && proposal->from_report);
}

static void consider(const struct draft *draft, const struct proposal *proposal, struct map *best,
                     const struct precedent *precedent)
{
    if (!covers(draft, proposal, precedent))
        return;
    const struct precedent *const rival = map_get(best, precedent->fingerprint);
    const int worse = rival ? severity_rank(precedent->severity) - severity_rank(rival->severity) : -1;
    if (worse < 0 || (!worse && precedent->state < rival->state))
        map_put(draft->arena, best, precedent->fingerprint, precedent);
}

/* By fingerprint, the most severe and then the liveliest precedent with the proposal's agent. */
static struct map find_precedents(const struct draft *draft, const struct proposal *proposal)
{
    struct facts facts = draft->situation->facts;
    facts.precedents.capacity = 0;
    ARRAY_EACH (handoff, &draft->thread->handoffs)
        ARRAY_EACH (finding, &(*handoff)->findings)
            facts_add_precedents(draft->arena, &facts, *handoff, finding);
    struct map best = {0};
    ARRAY_EACH (precedent, &facts.precedents)
        if (text_equal_nocase(precedent->agent, proposal->agent))
            consider(draft, proposal, &best, precedent);
    return best;
}

static struct findings most_severe_first(struct arena *arena, const struct findings *findings)
{
    struct findings sorted = {0};
    for (int rank = 0; rank <= SEVERITY_UNRANKED; rank++)
        ARRAY_EACH (finding, findings)
            if (severity_rank(finding->severity) == rank)
                *ARRAY_ADD(arena, &sorted) = *finding;
    return sorted;
}

static const char *unused_id(const struct draft *draft, const struct proposal *proposal,
                             const struct findings *findings)
{
    for (int twin = 0;; twin++) {
        const char *const id = draft_id(draft, "ho", "%" PRId64 " %s %s %d", proposal->message.post_id,
                                        text_or(proposal->agent, ""), findings->items[0].fingerprint, twin);
        if (!thread_handoff(draft->thread, id))
            return id;
    }
}

static struct handoff *add_handoff(struct draft *draft, const struct proposal *proposal,
                                   const struct findings *findings)
{
    const struct thread *const thread = draft->thread;
    const struct findings sorted = most_severe_first(draft->arena, findings);
    const bool relabelled =
        thread->severity && (proposal->requested || proposal->message.moment.at <= thread->severity_at);
    struct handoff *const handoff = ARENA_NEW(draft->arena, struct handoff);
    *handoff = (struct handoff){
        .id = unused_id(draft, proposal, &sorted),
        .message = proposal->message,
        .from_report = proposal->from_report,
        .findings = sorted,
        .priority = relabelled ? thread->severity : sorted.items[0].severity,
        .action = proposal->action ? proposal->action : ACTION_REVIEW,
        .hop = proposal->hop,
        .agent = proposal->agent,
        .created_at = draft->situation->now,
        .is_new = true,
    };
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
    struct findings news = {0};
    struct map by_leader = {0};
    ARRAY(struct repeat *) repeats = {0};
    ARRAY_EACH (finding, &proposal->findings) {
        const struct precedent *const leader = map_get(&precedents, finding->fingerprint);
        if (!leader || severity_rank(finding->severity) < severity_rank(leader->severity)) {
            *ARRAY_ADD(draft->arena, &news) = *finding;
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
    return news;
}

static const char *limit_passed(const struct draft *draft, const struct proposal *proposal)
{
    const struct limits *const limits = &draft->policy->limits;
    int64_t count = 0;
    ARRAY_EACH (handoff, &draft->thread->handoffs)
        count += !(*handoff)->leader;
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
static bool closed_since(const struct draft *draft, struct moment posted)
{
    const struct thread *const thread = draft->thread;
    if (thread->gone)
        return true;
    if (posted.at != thread->closed_at)
        return posted.at < thread->closed_at;
    return !draft->event->closed && thread_is_closed(thread);
}

static void open_handoff(struct draft *draft, const struct proposal *proposal,
                         const struct findings *findings)
{
    const char *const limit = limit_passed(draft, proposal);
    if (limit && draft->thread->stopped) {
        draft_note(draft, "nothing is handed off: %s, and it waits for a person", limit);
        return;
    }
    struct handoff *const handoff = add_handoff(draft, proposal, findings);
    if (limit || !proposal->agent) {
        draft->thread->stopped |= limit != NULL;
        lifecycle_escalate(draft, handoff, limit ? limit : proposal->escalation);
        return;
    }
    texts_add(draft->arena, &handoff->agents, handoff->agent);
    if (!proposal->no_reply)
        comments_routing(draft, handoff, proposal->reply);
    answers_catch_up(draft, handoff);
    if (handoff->state == HANDOFF_QUEUED)
        lifecycle_offer(draft, handoff, false, NULL);
}

void opening_propose(struct draft *draft, const struct proposal *proposal)
{
    if (closed_since(draft, proposal->message.moment)) {
        lifecycle_enter(draft, add_handoff(draft, proposal, &proposal->findings), HANDOFF_CANCELLED,
                        "the discussion was closed");
        return;
    }
    const struct findings news = join_repeats(draft, proposal);
    if (news.count)
        open_handoff(draft, proposal, &news);
}

static void open_anew(struct draft *draft, struct handoff *follower, struct moment moment, const char *reason)
{
    struct proposal proposal = {
        .message = follower->message,
        .findings = follower->findings,
        .agent = policy_party(draft->policy, follower->agent),
        .escalation = "its agent is no longer in the configuration",
        .action = follower->action,
        .hop = follower->hop,
        .from_report = follower->from_report,
    };
    proposal.message.moment = moment;
    lifecycle_enter(draft, follower, HANDOFF_CANCELLED, reason);
    opening_propose(draft, &proposal);
}

void opening_take_over(struct draft *draft, struct handoff *follower)
{
    open_anew(draft, follower, follower->message.moment,
              text_format(draft->arena, "%s, which it joined, was cancelled", follower->leader));
}

/* The findings and, unless a label has set it since that time, the priority. */
static void replace_findings(struct draft *draft, struct handoff *handoff, const struct findings *findings,
                             int64_t at)
{
    handoff->findings = most_severe_first(draft->arena, findings);
    if (!draft->thread->severity || draft->thread->severity_at < at)
        handoff->priority = handoff->findings.items[0].severity;
    handoff->changed = handoff->findings_changed = draft->acted = true;
    draft->urgency = MIN(draft->urgency, severity_rank(handoff->priority));
}

static void regrade(struct draft *draft, struct handoff *handoff, const struct map *severities)
{
    struct findings findings = {0};
    bool differs = false, is_worse = false;
    ARRAY_EACH (before, &handoff->findings) {
        struct finding *const after = ARRAY_ADD(draft->arena, &findings);
        *after = *before;
        after->severity = text_or(map_get(severities, before->fingerprint), before->severity);
        differs |= !text_equal(after->severity, before->severity);
        is_worse |= severity_rank(after->severity) < severity_rank(before->severity);
    }
    if (!differs)
        return;
    const struct message edited = draft_message(draft);
    replace_findings(draft, handoff, &findings, edited.moment.at);
    handoff->message.body = edited.body;
    handoff->message.meta = edited.meta;
    draft_note(draft, "the priority of %s is now %s", handoff->id, handoff->priority);
    /* It may now be more severe than the handoff that it joined. */
    if (handoff->leader && is_worse)
        open_anew(draft, handoff, edited.moment, "an edit made it more severe");
}

static bool is_of_post(const struct draft *draft, const struct handoff *handoff)
{
    return handoff->message.post_id == event_post(draft->event)->id &&
           text_equal(handoff->message.node_id, event_post(draft->event)->node_id);
}

void opening_regrade(struct draft *draft, const struct map *severities)
{
    const size_t count = draft->thread->handoffs.count;
    for (size_t i = 0; i < count; i++) {
        struct handoff *const handoff = draft->thread->handoffs.items[i];
        if (is_of_post(draft, handoff) && handoff->message.trusted && handoff->state != HANDOFF_RESOLVED &&
            handoff->state != HANDOFF_CANCELLED)
            regrade(draft, handoff, severities);
    }
}

void opening_vouch(struct draft *draft)
{
    const struct reading *const reading = draft->reading;
    ARRAY_EACH (each, &draft->thread->handoffs) {
        struct handoff *const handoff = *each;
        if (handoff->message.trusted || handoff->message.meta || !reading->text_trusted ||
            !is_of_post(draft, handoff))
            continue;
        struct message message = draft_message(draft);
        if (!text_equal(message.body, handoff->message.body))
            continue;
        struct findings findings = {0};
        ARRAY_EACH (finding, &reading->findings) {
            opening_is_news(draft, handoff->agents.count ? handoff->agents.items[0] : handoff->agent,
                            finding);
            *ARRAY_ADD(draft->arena, &findings) = opening_redact(draft, finding);
        }
        replace_findings(draft, handoff, findings.count ? &findings : &handoff->findings, message.moment.at);
        message.moment = handoff->message.moment;
        handoff->message = message;
        handoff->action = reading->meta.action ? reading->meta.action : handoff->action;
        draft_note(draft, "%s now has the post as trusted", handoff->id);
    }
}
