#include "routing/decide.h"

#include "base/clock.h"
#include "post/outline.h"
#include "routing/chain/chains.h"
#include "routing/chain/evidence.h"
#include "routing/chain/head.h"
#include "routing/chain/links.h"
#include "routing/chain/rounds.h"
#include "routing/handoff/adoption.h"
#include "routing/handoff/answers.h"
#include "routing/handoff/approval.h"
#include "routing/handoff/comments.h"
#include "routing/handoff/edits.h"
#include "routing/handoff/internal_events.h"
#include "routing/handoff/label_commands.h"
#include "routing/handoff/labels.h"
#include "routing/handoff/notice.h"
#include "routing/handoff/thread_commands.h"
#include "routing/handoff/thread_state.h"
#include "routing/rules/actions.h"
#include "routing/rules/idle.h"

enum {
    FAULT_REPLIES_PER_THREAD = 3
};

static void set_outcome(struct draft *draft, enum ruling_outcome outcome, const char *reason)
{
    draft->decision.ruling.outcome = outcome;
    draft->decision.ruling.reason = reason;
}

static void learn_thread(struct thread *thread, const struct event *event)
{
    thread->kind = event->type->thread;
    thread->id = event->opening.id;
    /* A comment's payload may give a pull request the id of the issue behind it. */
    if (!thread->node_id || !thread->kind->has_commits || event->pull.head)
        thread->node_id = event->opening.node_id;
    thread->number = event->number;
    thread->url = event->opening.url;
    thread->author = text_or(event->opening.author, thread->author);
    if (event->caller && !event->comment.id && event_is(event, EVENT_CREATED))
        thread->creator = event->caller;
    thread->is_known_from_start |= !event->comment.id && event_is(event, EVENT_CREATED);
}

/* Notes the version of a new or edited post, and says whether a newer one is known. */
static bool is_outdated(struct draft *draft)
{
    const struct event *const event = draft->event;
    struct post_memory *const post = &draft->decision.post;
    if (!event_is(event, EVENT_EDITED))
        return post->edited_at != 0;
    const int64_t edited_at = reading_moment(event).at;
    if (edited_at < post->edited_at)
        return true;
    /* A renaming that routes nothing must not stand in the way of the body's own webhook. */
    if (!event->body_edited && !draft->reading->trusted)
        return false;
    /* GitHub's clock counts seconds. Within one, an edit is older than the one that replaced its text. */
    post->replaced =
        edited_at == post->edited_at ? texts_copy(draft->arena, &post->replaced) : (struct texts){0};
    post->edited_at = edited_at;
    const bool is_replaced = texts_has(&post->replaced, event_post(event)->hash) &&
                             !text_equal(event->replaced, post->newest.hash);
    texts_include(draft->arena, &post->replaced, event->replaced);
    return is_replaced;
}

/* Every event of an opening post shows its text. Only an edit wins over another event of the same second. */
static void note_version(struct draft *draft, bool outdated)
{
    const struct event *const event = draft->event;
    struct post_version *const newest = &draft->decision.post.newest;
    struct post_version shown = {event_post(event)->hash, reading_moment(event).at,
                                 draft->reading->text_trusted, draft->reading->meta.json != NULL};
    const bool names_writer = event->body_edited || event_is(event, EVENT_CREATED);
    if (text_equal(shown.hash, newest->hash)) {
        shown.at = MAX(shown.at, newest->at);
        if (names_writer && !outdated)
            *newest = shown;
    } else if (shown.hash && (!newest->hash || (!outdated && shown.at + event->body_edited > newest->at))) {
        *newest = shown;
    }
}

static void refuse_block(struct draft *draft, const char *raw_fault)
{
    const char *const fault = draft_redact(draft, raw_fault);
    const char *const post = draft->thread->kind->is_known_by_number
                                 ? event_post_key(draft->arena, draft->event)
                                 : text_number(draft->arena, event_post(draft->event)->id);
    const char *const key = draft_id(draft, "fx", "fault %s %s", post, fault);
    set_outcome(draft, RULING_REFUSED, fault);
    if (!draft_once(draft, key))
        return;
    if (thread_count(draft->arena, draft->thread, "fault reply", FAULT_REPLIES_PER_THREAD))
        comments_fault(draft, key, fault);
    if (thread_count(draft->arena, draft->thread, "fault notice", draft->policy->limits.rounds_per_thread))
        notice_refused(draft, key, fault);
}

static void take_answer(struct draft *draft)
{
    const struct reading *const reading = draft->reading;
    const struct meta *const meta = &reading->meta;
    const char *const handoff_id = draft_redact(draft, meta->handoff_id);
    const char *const mark =
        text_format(draft->arena, "%s %s %s %s", message_type_names[meta->type], outcome_names[meta->outcome],
                    action_names[meta->action], text_or(handoff_id, "-"));
    if (!draft_once(draft, mark)) {
        draft_note(draft, "this answer has been heard before");
        return;
    }
    const struct answer answer = {
        .type = meta->type,
        .message = draft_message(draft),
        .by_maintainer = !policy_agent(draft->policy, reading->from),
        .is_history = draft->situation->facts.is_history,
        .handoff_id = handoff_id,
        .fingerprints = meta->fingerprints,
        .attempt = meta->attempt,
        .outcome = meta->outcome,
        .action = meta->action,
        .via_router = meta->via_router,
        .to = reading->to,
        .severity = severity_rank(meta->severity) != SEVERITY_UNRANKED ? meta->severity : NULL,
    };
    if (!answers_take(draft, &answer)) {
        draft_forget(draft, mark);
        refuse_block(draft, handoff_id ? "no handoff in this thread has that \"handoff_id\""
                                       : "several handoffs here could be meant; give \"handoff_id\" or "
                                         "\"finding_fingerprint\"");
    }
}

static void take_post(struct draft *draft, struct trace *trace)
{
    const struct reading *const reading = draft->reading;
    const bool outdated = is_outdated(draft);
    note_version(draft, outdated);
    approval_follow_edits(draft);
    edits_vouch(draft);
    links_join(draft);
    draft->decision.post.review =
        draft->event->review.path ? draft->event->review : draft->decision.post.review;
    const bool deleted = draft->decision.post.deleted;
    if (event_is(draft->event, EVENT_EDITED) && !outdated && !deleted && !approval_pins_post(draft))
        edits_retitle(draft);
    if (draft->event->comment.id)
        thread_commands_take(draft);
    if (outdated || deleted)
        draft_note(draft, "a newer version of the post is known");
    else if (reading->fault && !answers_take_plain(draft))
        refuse_block(draft, reading->fault);
    else if (meta_is_answer(reading->meta.type))
        take_answer(draft);
    else if (reading->meta.type == MESSAGE_PLAIN && !reading->typeless && reading->text_trusted)
        answers_take_plain(draft);
    if (!deleted && !(outdated && event_is(draft->event, EVENT_EDITED)))
        actions_apply(draft, outdated, trace);
}

static bool is_waiting(const struct draft *draft)
{
    return draft->decision.look_up_key != NULL;
}

/* Whether a post is about to be handed off, though no webhook has said who wrote it. */
static bool awaits_editor(struct draft *draft)
{
    const struct event *const event = draft->event;
    if (!draft->reading->editor_unknown || !policy_trusts(draft->policy, event->sender))
        return false;
    const char *value;
    bool may_hand_off = event->label && event_is(event, EVENT_LABELED) &&
                        labels_parse(draft->policy, event->label, &value) == LABEL_HANDOFF;
    ARRAY_EACH (rule, &draft->policy->rules) {
        const struct criterion *const label = criteria_find(&rule->match, FIELD_LABEL_ADDED);
        may_hand_off |= (rule->handoff || rule->escalate) && rule_runs_on(rule, event->type) &&
                        (!label || texts_has(&label->words, event->label));
    }
    return may_hand_off && draft_await(draft, (struct look_up_request){0}, "who wrote the post");
}

static void take_look_up(struct draft *draft, struct trace *trace)
{
    const struct event *const event = draft->event;
    struct pull *const pull = &draft->thread->pull;
    if (!event_checks_result(event)) {
        draft_note(draft, "what the router has looked up");
    } else if (event->is_repeat ? pull->checks != event_checks_result(event) ||
                                      !text_equal(event->pull.head, pull->state.head)
                                : !head_has_news(pull, event)) {
        draft_note(draft, "this result is known, or is not of the head of an open pull request");
    } else {
        head_take_checks(draft);
        actions_apply(draft, false, trace);
        pull->checks = is_waiting(draft) ? pull->checks : event_checks_result(event);
    }
}

/* What an event shows of the thread and of the work, before any rule is asked. False if it has to wait. */
static bool follow_state(struct draft *draft)
{
    const struct event *const event = draft->event;
    if (event->is_repeat)
        return true;
    head_follow(draft);
    if (is_waiting(draft) ||
        (event_is(event, EVENT_CLOSED) && !draft->thread->closing && links_await_closers(draft)))
        return false;
    if (!head_is_overruled(draft))
        thread_state_follow(draft);
    links_take_news(draft);
    if (event_type_is_verdict(event->type) && event->comment.id)
        evidence_take_review(draft);
    if (event->type->post == POST_REVIEW)
        rounds_follow_review(draft);
    if (event->assignee)
        evidence_take_assignment(draft);
    return true;
}

static void take_webhook(struct draft *draft, struct trace *trace)
{
    const struct event *const event = draft->event;
    const struct reading *const reading = draft->reading;
    if (draft->thread->gone) {
        draft_note(draft, "the %s is gone", event->type->thread->noun);
        return;
    }
    /* What a tool wrote is its agent's, though the echo names the router's login. */
    struct event credited = *event;
    credited.caller = reading->own_action ? text_or(draft->thread->creator, event->sender) : event->caller;
    reading_learn_versions(draft->arena, &credited, draft->thread);
    const bool is_for_rules = idle_follow(draft);
    if (!follow_state(draft) || !is_for_rules)
        return;
    draft->decision.post.deleted |= event_is(event, EVENT_DELETED);
    if (reading->own_for_certain)
        adoption_take(draft);
    if (draft->situation->facts.is_of_tool_post) {
        draft_note(draft,
                   "an agent's tool made this comment; the next event applies the change to that post");
        return;
    }
    if (event->has_arrived)
        return;
    if ((draft->decision.original_comment = thread_state_find_original(draft))) {
        draft_note(draft,
                   "a transfer made this copy of a comment; the next event applies it to the original");
        return;
    }
    if (reading->own_effect || reading->own_action) {
        set_outcome(draft, RULING_ECHO,
                    reading->own_effect ? "the router's own comment" : "done by the router's own login");
        return;
    }

    draft->decision.ruling.from = reading->from;
    draft->decision.ruling.type = reading->typeless ? NULL : message_type_names[reading->meta.type];
    if (event->is_repeat && !event_checks_result(event)) {
        actions_apply(draft, false, trace);
        return;
    }
    if (event_is(event, EVENT_IDLE)) {
        actions_apply(draft, false, trace);
        return;
    }
    if (awaits_editor(draft))
        return;
    if (event_brings_text(event)) {
        if (reading->remark)
            draft_note(draft, "%s", reading->remark);
        if (reading->findings.shortfall)
            draft_note(draft, "%s", reading->findings.shortfall);
        take_post(draft, trace);
        return;
    }
    note_version(draft, false);
    links_join(draft);
    if (!event_type_webhook(event->type)) {
        edits_vouch(draft);
        take_look_up(draft, trace);
        return;
    }
    if (event_is(event, EVENT_DELETED) && event->comment.id) {
        edits_delete(draft);
        thread_commands_take(draft);
    }
    if (event->label && event_is(event, EVENT_UNLABELED))
        label_commands_take_removal(draft);
    if (reading->trusted && event->label && event_is(event, EVENT_LABELED))
        label_commands_take(draft);
    if (!event->command)
        actions_apply(draft, false, trace);
}

/* Whether a label that is not wanted, whoever set it, can't stand beside those that are. */
static bool is_rival(const struct draft *draft, const char *label, const struct texts *wanted)
{
    const char *value;
    const enum label_group group = labels_parse(draft->policy, label, &value);
    ARRAY_EACH (other, wanted)
        if ((group == LABEL_SEVERITY || group == LABEL_STATE) &&
            labels_parse(draft->policy, *other, &value) == group)
            return true;
    /* One that is set and opens nothing would call an agent that polls for ever. */
    return group == LABEL_HANDOFF && text_equal_nocase(label, draft->commanding_label);
}

static void settle_labels(struct draft *draft)
{
    struct arena *const arena = draft->arena;
    struct thread *const thread = draft->thread;
    struct effect labels = effect_folding(EFFECT_LABELS, NULL);
    if (thread->detail != DETAIL_NONE && (draft->acted || draft->commanding_label)) {
        const struct texts wanted = labels_of_thread(arena, draft->policy, thread);
        labels.add = texts_without(arena, &wanted, &thread->labels);
        labels.remove = texts_without(arena, &thread->labels, &wanted);
        struct texts present = {0};
        if (labels.add.count || labels.remove.count)
            present = texts_copy(arena, &draft->event->labels);
        texts_include(arena, &present, draft->commanding_label);
        ARRAY_EACH (label, &present)
            if (!texts_has(&wanted, *label) && is_rival(draft, *label, &wanted))
                texts_include(arena, &labels.remove, *label);
        thread->labels = wanted;
    }
    effect_fold(arena, &labels, &draft->labels);
    if (labels.add.count || labels.remove.count)
        draft_effect(draft, labels);
}

/* Where rules are open to the public, a stranger's plain post is not refused: it merely fits none of them. */
static void explain_distrust(struct draft *draft)
{
    const struct reading *const reading = draft->reading;
    const size_t open_rules = policy_rules_for_anyone(draft->policy);
    if (!open_rules || reading->trusted || reading->editor_unknown ||
        (event_brings_text(draft->event) && outline_names_block(reading->outline)))
        set_outcome(draft, RULING_REFUSED, reading->refusal);
    else if (open_rules == draft->policy->rules.count)
        set_outcome(draft, RULING_IGNORED, "no rule matches");
    else
        set_outcome(draft, RULING_IGNORED,
                    text_format(draft->arena, "no rule for anyone matches, and %s", reading->refusal));
}

static void conclude(struct draft *draft)
{
    struct ruling *const ruling = &draft->decision.ruling;
    const struct reading *const reading = draft->reading;
    ARRAY_EACH (effect, &draft->decision.effects)
        effect->priority = event_is(draft->event, EVENT_IDLE) ? RANK_OF_IDLE_RULES
                           : draft->urgency != UNLIMITED      ? draft->urgency
                           : draft_is_by_stranger(draft)      ? RANK_OF_STRANGERS
                                                              : SEVERITY_UNRANKED;
    if (draft->has_forgotten) {
        const struct texts marks = draft->decision.post.done;
        draft->decision.post.done = (struct texts){0};
        ARRAY_EACH (mark, &marks)
            if (map_get(&draft->done, *mark))
                texts_add(draft->arena, &draft->decision.post.done, *mark);
    }

    if (is_waiting(draft) || draft->is_retriable || (ruling->reason && !ruling->handoffs.count))
        return;
    if (reading->trusted && reading->refusal && (draft->acted || ruling->rules.count))
        draft_note(draft, "its block was not read: %s", reading->refusal);
    if (draft->acted)
        set_outcome(draft, RULING_ROUTED, NULL);
    else if (reading->refusal && !ruling->rules.count)
        explain_distrust(draft);
    else if (ruling->unrouted)
        set_outcome(draft, RULING_UNROUTED, "no rule takes its findings");
    else if (ruling->notes.count)
        ruling->reason = ruling->notes.items[--ruling->notes.count];
    else if (reading->meta.type == MESSAGE_REPORT && !reading->findings.count)
        ruling->reason = "the report has no findings";
    else
        ruling->reason =
            ruling->rules.count || event_is_internal(draft->event) || meta_is_answer(reading->meta.type)
                ? "there is nothing new to do"
                : "no rule matches";
}

struct decision decide(struct arena *arena, const struct situation *situation, struct trace *trace)
{
    const struct event *const event = situation->event;
    const struct policy *const policy = situation->policy;
    struct draft draft = {
        .arena = arena,
        .situation = situation,
        .policy = policy,
        .event = event,
        .reading = situation->reading,
        .thread = &draft.decision.thread,
        .urgency = UNLIMITED,
        .decision = {.loads = arena_alloc(arena, policy->agents.count * sizeof(struct load))},
    };
    ARRAY_EACH (load, &situation->facts.loads)
        draft.decision.loads[load - situation->facts.loads.items] = *load;
    draft.decision.thread = thread_copy(arena, situation->thread);
    struct repository *const repository = &draft.thread->repository;
    if (!event_is_internal(event)) {
        draft.decision.repository_changed =
            repository_learn(arena, repository, event, reading_moment(event).at);
        if (!policy_serves(policy, repository)) {
            draft.decision.thread = (struct thread){.repository = *repository};
            draft.decision.repository_changed &= repository->is_stored;
            set_outcome(&draft, RULING_REFUSED,
                        text_format(arena, "%s is not in repositories", repository->name));
            return draft.decision;
        }
    }

    draft.decision.thread.closing &= !situation->facts.close_failed;
    draft.decision.thread.reopening &= !situation->facts.reopen_failed;
    draft.decision.post = *situation->post;
    draft.decision.post.done.capacity = 0;
    ARRAY_EACH (mark, &situation->post->done)
        map_add(arena, &draft.done, *mark);

    if (event_is(event, EVENT_PULL_CHANGED)) {
        links_take_news(&draft);
    } else if (event_is(event, EVENT_STALLED)) {
        chains_take_stall(&draft);
    } else if (event_is(event, EVENT_IDLE_LAPSED)) {
        idle_take_back(&draft);
    } else if (event_is_internal(event)) {
        const char *const refusal = internal_events_take(&draft);
        set_outcome(&draft, refusal ? RULING_REFUSED : RULING_IGNORED, refusal);
    } else {
        learn_thread(draft.thread, event);
        take_webhook(&draft, trace);
    }
    chains_settle(&draft);
    settle_labels(&draft);
    idle_settle(&draft);
    conclude(&draft);
    return draft.decision;
}

static bool some_rule_hands_on(const struct policy *policy, enum message_type type)
{
    ARRAY_EACH (rule, &policy->rules)
        if ((rule->handoff || rule->escalate) &&
            texts_has(&criteria_find(&rule->match, FIELD_TYPE)->words, message_type_names[type]))
            return true;
    return false;
}

enum thread_detail decide_detail(const struct policy *policy, const struct event *event,
                                 const char *own_login)
{
    if (event_is_internal(event))
        return !event->handoff.id || text_equal(event->handoff.state, LEADER_GONE) ? DETAIL_ALL
                                                                                   : DETAIL_SUBJECT;
    if (!event->comment.id && (event_is(event, EVENT_CLOSED) || event_is(event, EVENT_REOPENED) ||
                               event_is(event, EVENT_DELETED) || event_is(event, EVENT_TRANSFERRED)))
        return DETAIL_ALL;
    if (reading_own_effect(event, own_login) ||
        (reading_is_by_router(event, own_login) && !event_brings_text(event) && !event->comment.id))
        return DETAIL_NONE;
    /* A stranger's comment is one finding, which no other post can have. */
    if (!event->comment.id || event->caller || policy_trusts(policy, event->comment.author) ||
        event->comment.id < 0)
        return DETAIL_ALL;
    return event_is(event, EVENT_CREATED) && !some_rule_hands_on(policy, MESSAGE_PLAIN) ? DETAIL_NONE
                                                                                        : DETAIL_SUBJECT;
}

struct texts decide_fingerprints(struct arena *arena, const struct situation *situation)
{
    const struct reading *const reading = situation->reading;
    const enum message_type type = reading->meta.type;
    struct texts fingerprints = {0};
    if (type == MESSAGE_REPORT || type == MESSAGE_HANDOFF || type == MESSAGE_ESCALATE ||
        event_is(situation->event, EVENT_LABELED) || event_is(situation->event, EVENT_EDITED) ||
        some_rule_hands_on(situation->policy, type))
        ARRAY_EACH (finding, &reading->findings)
            texts_add(arena, &fingerprints, finding->fingerprint);
    /* A next hop, and a handoff that is revived or whose leader is gone, carry findings that the thread has
     * already. */
    const bool may_hop =
        type == MESSAGE_RESPONSE && reading->meta.action != ACTION_NONE && reading->meta.action;
    if (may_hop || event_is(situation->event, EVENT_REOPENED) ||
        text_equal(situation->event->handoff.state, LEADER_GONE))
        ARRAY_EACH (handoff, &situation->thread->handoffs)
            ARRAY_EACH (finding, &(*handoff)->findings)
                texts_add(arena, &fingerprints, finding->fingerprint);
    return fingerprints;
}
