#include "routing/rules/actions.h"

#include <inttypes.h>

#include "base/clock.h"
#include "routing/chain/rounds.h"
#include "routing/handoff/answers.h"
#include "routing/handoff/approval.h"
#include "routing/handoff/edits.h"
#include "routing/handoff/lifecycle.h"
#include "routing/handoff/orders.h"
#include "routing/rules/idle.h"
#include "routing/rules/template.h"
#include "routing/rules/thread_actions.h"

/* The findings of this post for one agent, or for a person. */
struct bundle {
    struct proposal proposal;
    struct match lead; /* the most severe finding, with the rule that took it */
    int lead_rank;
    bool is_round;
};

NAMED_ARRAY(rules, const struct rule *);

struct plan {
    struct draft *draft;
    struct subject subject;
    bool outdated;
    ARRAY(struct bundle) bundles;
    struct match *first_matches; /* by rule; zeroed if it matched nothing */
    struct map severities;       /* by fingerprint, as the rules leave them */
};

static struct match *first_match(const struct plan *plan, const struct rule *rule)
{
    return &plan->first_matches[rule - plan->draft->policy->rules.items];
}

static bool is_inert(const struct plan *plan, const struct rule *rule)
{
    return rule->shadow || (plan->outdated && match_runs_on_edits(rule, plan->draft->event));
}

static struct bundle *bundle_for(struct plan *plan, const char *agent)
{
    ARRAY_EACH (bundle, &plan->bundles)
        if (text_equal(bundle->proposal.agent, agent))
            return bundle;
    struct bundle *const bundle = ARRAY_ADD(plan->draft->arena, &plan->bundles);
    bundle->proposal.agent = agent;
    bundle->lead_rank = SEVERITY_UNRANKED + 1;
    return bundle;
}

/* A finding, redacted, with the severity and the action that its rules give it. */
struct work {
    struct finding finding;
    enum action action;
};

static bool answers_label(const struct draft *draft, const struct rule *rule)
{
    return rule && event_is(draft->event, EVENT_LABELED) && draft->reading->trusted &&
           criteria_find(&rule->match, FIELD_LABEL_ADDED);
}

/* The rule's last handoff, if its label was set again after it ended. That asks for another attempt. */
static struct handoff *attempt_to_repeat(const struct draft *draft, const struct rule *rule)
{
    if (!rule || !answers_label(draft, rule))
        return NULL;
    const int64_t at = reading_moment(draft->event).at;
    struct handoff *last = NULL;
    ARRAY_EACH (handoff, &draft->thread->handoffs)
        if (text_equal_nocase((*handoff)->terms.rule, rule->name))
            last = *handoff;
    return last && !handoff_is_pending(last) && at > last->message.moment.at && at + SECOND > last->ended_at
               ? last
               : NULL;
}

/* A NULL agent is a person. A NULL rule is the message's own "to", or the lack of any target. */
static void hand(struct plan *plan, struct match match, const char *agent, const struct work *work)
{
    struct draft *const draft = plan->draft;
    const int rank = severity_rank(work->finding.severity);
    const bool is_round = rounds_include(draft, match.rule);
    struct finding finding = work->finding;
    if (is_round && rounds_is_stale(draft)) {
        draft_note(draft, "nothing is handed off: %s",
                   draft->thread->pull.is_closed || draft->event->closed
                       ? "the pull request is closed"
                       : "that commit is no longer the head, or the review is dismissed");
        return;
    }
    struct handoff *const earlier = is_round ? NULL : attempt_to_repeat(draft, match.rule);
    if (earlier && earlier->state == HANDOFF_ESCALATED && agent && earlier->agents.count &&
        !lifecycle_obstacle(draft, agent, &earlier->message)) {
        const char *const refusal =
            orders_give(draft, earlier, orders_of_sender(draft, VERB_ASSIGN, agent), NULL);
        if (refusal)
            orders_refuse(draft, refusal);
        return;
    }
    const bool is_new_attempt = earlier && earlier->state != HANDOFF_ESCALATED;
    /* The opening post stands for one commit after another, so its memory cannot tell which round is new. */
    if ((!is_round || draft->event->comment.id) && !opening_is_news(draft, agent, &finding) &&
        !is_new_attempt) {
        draft_note(draft, "this post has been handed to %s before", text_or(agent, "a person"));
        return;
    }

    struct bundle *const bundle = bundle_for(plan, agent);
    bundle->is_round = is_round;
    bundle->proposal.requested |= is_new_attempt && !draft->thread->stopped;
    finding.fingerprint = is_round ? rounds_fingerprint(draft, match.rule) : finding.fingerprint;
    *ARRAY_ADD(draft->arena, &bundle->proposal.findings) = finding;
    if (work->action && (!bundle->proposal.action || rank < bundle->lead_rank))
        bundle->proposal.action = work->action;
    if (rank < bundle->lead_rank) {
        bundle->lead = match;
        bundle->lead_rank = rank;
    }
}

/* Of the chain that the post goes on with, if it states none itself; or NULL. */
static const char *inherited_priority(const struct draft *draft)
{
    const struct reading *const reading = draft->reading;
    const struct thread *const thread = draft->thread;
    if (reading->meta.severity || reading->meta.type == MESSAGE_REPORT)
        return NULL;
    if (thread->kind->has_commits)
        return text_or(thread->severity, thread->pull.chain.priority);
    const struct handoff *const parent =
        reading->meta.type == MESSAGE_HANDOFF
            ? opening_parent(draft,
                             &(struct message){.from = reading->from, .moment = reading_moment(draft->event)})
            : NULL;
    return parent ? parent->priority : NULL;
}

/* rules are those that matched the finding and may act, in their order. */
static void route_finding(struct plan *plan, const struct finding *finding, const struct rules *rules)
{
    struct draft *const draft = plan->draft;
    const struct reading *const reading = draft->reading;
    struct work work = {opening_redact(draft, finding), ACTION_UNSAID};
    work.finding.severity = text_or(inherited_priority(draft), work.finding.severity);
    /* The earlier rule has the last word. */
    for (size_t i = rules->count; i-- > 0;) {
        work.finding.severity = text_or(rules->items[i]->severity, work.finding.severity);
        work.action = rules->items[i]->action_requested ? rules->items[i]->action_requested : work.action;
    }
    map_put(draft->arena, &plan->severities, finding->fingerprint, work.finding.severity);

    struct texts takers = {0};
    bool escalated = false;
    ARRAY_EACH (each, rules) {
        const struct rule *const rule = *each;
        const char *const agent = subject_agent(&plan->subject, draft->policy, rule);
        if (agent && !texts_has(&takers, agent)) {
            texts_add(draft->arena, &takers, agent);
            hand(plan, (struct match){rule, finding}, agent, &work);
        }
        if (rule->escalate && !escalated)
            hand(plan, (struct match){rule, finding}, NULL, &work);
        escalated |= rule->escalate;
    }

    const bool is_work = reading->meta.type == MESSAGE_REPORT || reading->meta.type == MESSAGE_HANDOFF;
    if (takers.count || !is_work || plan->outdated || !event_brings_text(draft->event))
        return;
    if (reading->to || (!escalated && reading->meta.type == MESSAGE_HANDOFF))
        hand(plan, (struct match){NULL, finding}, reading->to, &work);
    else if (!escalated && draft_once(draft, text_format(draft->arena, "unrouted %s", finding->fingerprint)))
        draft->decision.ruling.unrouted++;
}

static void route_findings(struct plan *plan, const struct matches *matches)
{
    size_t next = 0;
    ARRAY_EACH (finding, &plan->draft->reading->findings) {
        struct rules rules = {0};
        for (; next < matches->list.count && matches->list.items[next].finding == finding; next++)
            if (!is_inert(plan, matches->list.items[next].rule))
                *ARRAY_ADD(plan->draft->arena, &rules) = matches->list.items[next].rule;
        route_finding(plan, finding, &rules);
    }
}

static const char *fill(struct plan *plan, struct match match, __typeof__(template_render) *template)
{
    struct finding shown = match.finding ? *match.finding : (struct finding){0};
    shown.severity = text_or(match.rule->severity, shown.severity);
    plan->subject.finding = &shown;
    const char *const text = template(&plan->subject, plan->draft->policy, match.rule);
    plan->subject.finding = NULL;
    return text;
}

static const char *render(struct plan *plan, struct match match)
{
    return fill(plan, match, template_render);
}

/* Evidence that the thread's kind cannot have is passed over. */
static enum done_when evidence_for(const struct draft *draft, const struct rule *rule)
{
    const struct thread_kind *const kind = draft->thread->kind;
    return (rule->done_when == DONE_ON_PULL_REQUEST ? kind == ISSUE : kind->has_commits) ? rule->done_when
                                                                                         : DONE_ON_RESPONSE;
}

/* What a post's memory and a thread's tallies know the rule by. */
static const char *mark_of(const struct draft *draft, const struct rule *rule)
{
    return text_format(draft->arena, "rule %s", rule->name);
}

/* A maintainer's label, or other deed, approves the stranger's post that a rule then hands on. */
static bool passes_approval(struct draft *draft, struct proposal *proposal)
{
    const struct handoff_order order = orders_of_sender(draft, VERB_ASSIGN, proposal->agent);
    const char *const refusal = event_brings_text(draft->event) || draft->event->comment.id
                                    ? NULL
                                    : approval_give(draft, &proposal->message, &proposal->findings, &order);
    if (refusal) {
        opening_forget(draft, proposal->agent, &proposal->findings);
        orders_refuse(draft, refusal);
    }
    return !refusal;
}

static void propose(struct plan *plan, struct bundle *bundle, const struct message *message)
{
    struct draft *const draft = plan->draft;
    struct proposal *const proposal = &bundle->proposal;
    const struct rule *const rule = bundle->lead.rule;
    proposal->message = *message;
    proposal->from_report = draft->reading->meta.type == MESSAGE_REPORT;
    const struct handoff *const parent = opening_parent(draft, message);
    opening_follow(draft, proposal, parent);
    proposal->by_stranger =
        draft_is_by_stranger(draft) || (parent && parent->by_stranger && handoff_is_unfinished(parent));
    proposal->action = proposal->action ? proposal->action : draft->reading->meta.action;
    proposal->escalation =
        rule ? text_format(draft->arena,
                           rule_tests_paths(rule) ? "it changes files that the rule \"%s\" guards"
                                                  : "the rule \"%s\" says so",
                           rule->name)
             : "the handoff names no other agent, and no rule takes it";
    proposal->terms.rule = rule ? rule->name : NULL;
    if (rule && proposal->agent) {
        proposal->terms.instructions = fill(plan, bundle->lead, template_instructions);
        proposal->terms.bare_instructions = fill(plan, bundle->lead, template_bare_instructions);
        proposal->terms.done_when = evidence_for(draft, rule);
        proposal->terms.is_to_author = text_equal(rule->handoff, HANDOFF_TO_AUTHOR);
        proposal->no_reply = rule->no_reply;
        proposal->reply_rule = rule->reply ? rule->name : NULL;
        proposal->reply = rule->reply ? render(plan, bundle->lead) : NULL;
    }
    if (bundle->is_round)
        rounds_open(draft, proposal);
    else if (passes_approval(draft, proposal))
        answers_open(draft, proposal);
}

/* Such a rule stops itself from matching, so a match means that the label has come back. */
static bool removes_tested_label(const struct rule *rule)
{
    const struct criterion *const tested = criteria_find(&rule->match, FIELD_THREAD_LABEL);
    for (size_t i = 0; tested && i < tested->words.count; i++)
        if (!texts_has(&rule->remove_labels, tested->words.items[i]))
            return false;
    return tested != NULL;
}

/* A post sets a rule off once for as long as it matches. Checks do once for each commit. Other events do a
 * bounded number of times. */
static bool fires(struct draft *draft, const struct rule *rule)
{
    if (rule_idle_for(rule))
        return true;
    if (event_brings_text(draft->event))
        return draft_once(draft, mark_of(draft, rule));
    if (event_checks_result(draft->event))
        return draft_once(
            draft, text_format(draft->arena, "%s %.12s", mark_of(draft, rule), draft->event->pull.head));
    /* However often a thread has been warned, it must not be closed under someone who is at work in it. */
    if ((removes_tested_label(rule) && idle_is_undone_by(draft->policy, rule)) ||
        thread_count(draft->arena, draft->thread, mark_of(draft, rule),
                     draft->policy->limits.rounds_per_thread))
        return true;
    draft_note(draft, "the rule \"%s\" has been set off too often here (limits.rounds_per_thread)",
               rule->name);
    return false;
}

/* The names are those of its rules, one a line, and for a reply that may come again also its occasion. */
static const char *reply_key(const struct draft *draft, const char *names)
{
    return draft_id(draft, "fx", "reply %s", names);
}

/* Has the replies that quote the post follow its edit, or its deletion. */
static void mend_replies(struct plan *plan)
{
    struct draft *const draft = plan->draft;
    ARRAY_EACH (reply, &draft->decision.post.replies) {
        const struct texts names = texts_split(draft->arena, *reply, "\n");
        struct texts parts = {0};
        ARRAY_EACH (name, &names) {
            const struct rule *const rule = policy_rule(draft->policy, *name);
            if (!rule || !rule->reply || draft->decision.post.deleted)
                continue;
            const struct finding *const finding = first_match(plan, rule)->finding;
            texts_include(
                draft->arena, &parts,
                text_trim(
                    draft->arena,
                    render(plan, (struct match){rule, finding ? finding : draft->reading->findings.items})));
        }
        if (parts.count || draft->decision.post.deleted)
            draft_mend_comment(draft, reply_key(draft, *reply),
                               parts.count ? texts_join(draft->arena, &parts, "\n\n") : NULL, NULL);
    }
}

static void fire_rules(struct plan *plan)
{
    struct draft *const draft = plan->draft;
    struct texts replies = {0}, repliers = {0};
    struct settled settled = {0};
    bool quotes = false, comes_again = false;
    const bool edited = event_is(draft->event, EVENT_EDITED);
    ARRAY_EACH (rule, &draft->policy->rules) {
        const struct match match = *first_match(plan, rule);
        if (edited && (!match.rule || removes_tested_label(rule)) && match_runs_on_edits(rule, draft->event))
            draft_forget(draft, mark_of(draft, rule));
        if (!match.rule || is_inert(plan, rule))
            continue;
        if (!fires(draft, rule)) {
            settled.category |= rule->category != NULL;
            continue;
        }
        plan->subject.finding = match.finding;
        thread_actions_apply(draft, &plan->subject, rule, &settled);
        /* An idle rule's reply is a warning, which each round needs anew. */
        const int64_t most = rule_idle_for(rule) ? UNLIMITED
                             : rule->reply_again ? draft->policy->limits.rounds_per_thread
                                                 : 1;
        if (rule->reply && !rule->handoff &&
            thread_count(draft->arena, draft->thread, text_format(draft->arena, "reply %s", rule->name),
                         most)) {
            comes_again |= rule->reply_again || rule_idle_for(rule);
            texts_include(draft->arena, &replies, text_trim(draft->arena, render(plan, match)));
            texts_add(draft->arena, &repliers, rule->name);
            quotes |= template_quotes(rule);
        }
    }
    if (!replies.count)
        return;
    if (comes_again)
        texts_add(draft->arena, &repliers,
                  text_format(draft->arena, "(%s %s %" PRId64 ")", event_post_key(draft->arena, draft->event),
                              text_or(draft->event->label, ""),
                              event_is(draft->event, EVENT_IDLE) ? draft->thread->idle.active_at
                                                                 : reading_moment(draft->event).at));
    const char *const names = texts_join(draft->arena, &repliers, "\n");
    draft_comment(draft, NULL, reply_key(draft, names), texts_join(draft->arena, &replies, "\n\n"), NULL);
    draft->decision.post.replies.capacity = 0;
    if (quotes && !draft->decision.post.deleted)
        texts_add(draft->arena, &draft->decision.post.replies, names);
}

/* A rule that is not tried on edits has no chance to set its severity again. */
static bool edit_may_regrade(const struct plan *plan)
{
    const struct draft *const draft = plan->draft;
    if (!event_is(draft->event, EVENT_EDITED) || !draft->reading->meta.json)
        return false;
    ARRAY_EACH (rule, &draft->policy->rules)
        if (rule->severity && !match_runs_on_edits(rule, draft->event) &&
            map_get(&draft->done, mark_of(draft, rule)))
            return false;
    return true;
}

/* For what a rule has tested, or what an offer is to say. */
static bool awaits_look_up(const struct plan *plan, const struct matches *matches)
{
    struct draft *const draft = plan->draft;
    const struct event *const event = draft->event;
    bool hands_off = false;
    ARRAY_EACH (match, &matches->list)
        hands_off |= match->rule->handoff && !is_inert(plan, match->rule);
    bool needs_chain = hands_off;
    ARRAY_EACH (rule, &draft->policy->rules)
        needs_chain |= text_equal(rule->handoff, HANDOFF_TO_AUTHOR) && rule_runs_on(rule, event->type) &&
                       draft->reading->trusted;
    if (draft->thread->kind->has_commits &&
        (plan->subject.lacks_pull || (needs_chain && !draft->thread->pull.is_read)) &&
        draft_await(draft, (struct look_up_request){.files = plan->subject.lacks_files},
                    "for the pull request"))
        return true;
    if (plan->subject.lacks_files &&
        draft_await(draft, (struct look_up_request){.files = true}, "which files it changes"))
        return true;
    return hands_off && event->type->post == POST_REVIEW && !rounds_is_stale(draft) &&
           draft_await(
               draft,
               (struct look_up_request){.review = event->comment.node_id, .review_id = event->comment.id},
               "for the review's inline comments");
}

void actions_apply(struct draft *draft, bool outdated, struct trace *trace)
{
    struct ruling *const ruling = &draft->decision.ruling;
    struct plan plan = {
        .draft = draft,
        .subject = {.arena = draft->arena,
                    .event = draft->event,
                    .reading = draft->reading,
                    .thread = draft->thread,
                    .now = draft->situation->now,
                    .is_backfill = draft->situation->facts.is_backfill},
        .outdated = outdated,
        .first_matches = arena_alloc(draft->arena, draft->policy->rules.count * sizeof(struct match)),
    };
    const struct matches matches = match_rules(&plan.subject, draft->policy, trace);
    if (awaits_look_up(&plan, &matches))
        return;
    ARRAY_EACH (name, &matches.too_costly)
        draft_note(draft, "the rule \"%s\" was skipped: a pattern took too many steps", *name);
    ARRAY_EACH (match, &matches.list)
        if (!first_match(&plan, match->rule)->rule) {
            *first_match(&plan, match->rule) = *match;
            texts_add(draft->arena, match->rule->shadow ? &ruling->shadow_rules : &ruling->rules,
                      match->rule->name);
        }

    route_findings(&plan, &matches);
    bool label_regrades = false;
    ARRAY_EACH (match, &matches.list)
        label_regrades |= match->rule->severity && !match->rule->shadow && answers_label(draft, match->rule);
    if (edit_may_regrade(&plan) || label_regrades)
        edits_regrade(draft, &plan.severities);
    if (plan.bundles.count) {
        const struct message message = draft_message(draft);
        ARRAY_EACH (bundle, &plan.bundles)
            propose(&plan, bundle, &message);
    }
    if (event_is(draft->event, EVENT_EDITED) || event_is(draft->event, EVENT_DELETED))
        mend_replies(&plan);
    fire_rules(&plan);
}
