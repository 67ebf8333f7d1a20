#include "routing/handoff/handoff.h"

const char *const handoff_state_names[] = {"queued",    "open",      "acknowledged", "resolved",
                                           "escalated", "cancelled", "joined",       NULL};

static const struct member moment_members[] = {
    MEMBER("at", moment, at, MEMBER_NUMBER),
    MEMBER("comment_id", moment, comment_id, MEMBER_NUMBER),
};
static const struct shape moment_shape = SHAPE(moment, moment_members);

static const struct member message_members[] = {
    MEMBER("post_id", message, post_id, MEMBER_NUMBER),
    MEMBER("node_id", message, node_id, MEMBER_TEXT),
    MEMBER("url", message, url, MEMBER_TEXT),
    MEMBER("moment", message, moment, MEMBER_RECORD, .shape = &moment_shape),
    MEMBER("from", message, from, MEMBER_TEXT),
    MEMBER("author", message, author, MEMBER_TEXT),
    MEMBER("copy_id", message, copy_id, MEMBER_NUMBER),
    MEMBER("title", message, title, MEMBER_TEXT),
    MEMBER("post", message, post, MEMBER_TEXT),
    MEMBER("hash", message, hash, MEMBER_TEXT),
    MEMBER("meta", message, meta, MEMBER_JSON),
    MEMBER("trusted", message, trusted, MEMBER_FLAG),
    MEMBER("pinned", message, pinned, MEMBER_TEXT), /* pruning.sql looks for this name */
    MEMBER("approved_by", message, approved_by, MEMBER_TEXT),
    MEMBER("approved_at", message, approved_at, MEMBER_NUMBER),
};
const struct shape message_shape = SHAPE(message, message_members);

static const struct member finding_members[] = {
    MEMBER("fingerprint", finding, fingerprint, MEMBER_TEXT),
    MEMBER("title", finding, title, MEMBER_TEXT),
    MEMBER("severity", finding, severity, MEMBER_TEXT),
    MEMBER("labels", finding, labels, MEMBER_TEXTS),
};
static const struct shape finding_shape = SHAPE(finding, finding_members);

static const struct member findings_members[] = {
    MEMBER("findings", handoff, findings, MEMBER_RECORDS, .shape = &finding_shape),
};
const struct shape handoff_findings_shape = SHAPE(handoff, findings_members);

static const struct member review_members[] = {
    MEMBER("post", cited_review, post, MEMBER_TEXT),   MEMBER("author", cited_review, author, MEMBER_TEXT),
    MEMBER("state", cited_review, state, MEMBER_TEXT), MEMBER("url", cited_review, url, MEMBER_TEXT),
    MEMBER("at", cited_review, at, MEMBER_NUMBER),
};
static const struct shape review_shape = SHAPE(cited_review, review_members);

static const struct member comment_members[] = {
    MEMBER("post", cited_comment, post, MEMBER_TEXT),
    MEMBER("author", cited_comment, author, MEMBER_TEXT),
    MEMBER("url", cited_comment, url, MEMBER_TEXT),
    MEMBER("moment", cited_comment, moment, MEMBER_RECORD, .shape = &moment_shape),
    MEMBER("serial", cited_comment, serial, MEMBER_NUMBER),
};
const struct shape cited_comment_shape = SHAPE(cited_comment, comment_members);

const char *const order_way_names[] = {"api", "cli", "dashboard", "command", "label", NULL};

static const struct member order_members[] = {
    MEMBER("verb", handoff_order, verb, MEMBER_NAME, .names = verb_names),
    MEMBER("agent", handoff_order, agent, MEMBER_TEXT),
    MEMBER("by", handoff_order, by, MEMBER_TEXT),
    MEMBER("via", handoff_order, via, MEMBER_NAME, .names = order_way_names),
    MEMBER("moment", handoff_order, moment, MEMBER_RECORD, .shape = &moment_shape),
    MEMBER("in_force", handoff_order, is_in_force, MEMBER_FLAG),
};
const struct shape handoff_order_shape = SHAPE(handoff_order, order_members);

static const struct member terms_members[] = {
    MEMBER("rule", terms, rule, MEMBER_TEXT),
    MEMBER("instructions", terms, instructions, MEMBER_TEXT),
    MEMBER("bare_instructions", terms, bare_instructions, MEMBER_TEXT),
    MEMBER("outdated", terms, is_outdated, MEMBER_FLAG),
    MEMBER("done_when", terms, done_when, MEMBER_NAME, .names = done_when_names),
    MEMBER("commit", terms, commit, MEMBER_TEXT),
    MEMBER("round", terms, is_round, MEMBER_FLAG),
    MEMBER("to_author", terms, is_to_author, MEMBER_FLAG),
    MEMBER("guard", terms, is_guard, MEMBER_FLAG),
    MEMBER("stall", terms, is_stall, MEMBER_FLAG),
    MEMBER("checks", terms, checks, MEMBER_NAME, .names = checks_result_names),
    MEMBER("failed_checks", terms, failed_checks, MEMBER_RECORDS, .shape = &check_link_shape),
    MEMBER("reviews", terms, reviews, MEMBER_RECORDS, .shape = &review_shape),
};
static const struct shape terms_shape = SHAPE(terms, terms_members);

static const struct member run_members[] = {
    MEMBER("running", run, is_running, MEMBER_FLAG),
    MEMBER("heard_at", run, heard_at, MEMBER_NUMBER),
    MEMBER("spare", run, spare, MEMBER_NUMBER),
    MEMBER("note", run, note, MEMBER_TEXT),
    MEMBER("evidence", run, evidence.words, MEMBER_TEXT),
    MEMBER("evidence_by", run, evidence.login, MEMBER_TEXT),
    MEMBER("evidence_url", run, evidence.url, MEMBER_TEXT),
};
static const struct shape run_shape = SHAPE(run, run_members);

static const struct member attempt_members[] = {
    MEMBER("agent", past_attempt, agent, MEMBER_TEXT),
    MEMBER("reason", past_attempt, reason, MEMBER_TEXT),
    MEMBER("number", past_attempt, number, MEMBER_NUMBER),
    MEMBER("post", past_attempt, post, MEMBER_TEXT),
    MEMBER("url", past_attempt, url, MEMBER_TEXT),
    MEMBER("is_question", past_attempt, is_question, MEMBER_FLAG),
    MEMBER("comments_before", past_attempt, comments_before, MEMBER_NUMBER),
};
static const struct shape attempt_shape = SHAPE(past_attempt, attempt_members);

static const struct member handoff_members[] = {
    MEMBER("id", handoff, id, MEMBER_TEXT),
    MEMBER("message", handoff, message, MEMBER_RECORD, .shape = &message_shape),
    MEMBER("from_report", handoff, from_report, MEMBER_FLAG),
    MEMBER("by_stranger", handoff, by_stranger, MEMBER_FLAG),
    MEMBER("adopted", handoff, adopted, MEMBER_FLAG),
    MEMBER("reply_rule", handoff, reply_rule, MEMBER_TEXT),
    MEMBER("priority", handoff, priority, MEMBER_TEXT),
    MEMBER("action", handoff, action, MEMBER_NAME, .names = action_names),
    MEMBER("hop", handoff, hop, MEMBER_NUMBER),
    MEMBER("terms", handoff, terms, MEMBER_RECORD, .shape = &terms_shape),
    MEMBER("run", handoff, run, MEMBER_RECORD, .shape = &run_shape),
    MEMBER("retry_waiting", handoff, retry.is_waiting, MEMBER_FLAG),
    MEMBER("retry_waits", handoff, retry.waits, MEMBER_NUMBER),
    MEMBER("deferred", handoff, retry.deferred, MEMBER_NUMBER),
    MEMBER("earlier_attempts", handoff, retry.attempts, MEMBER_RECORDS, .shape = &attempt_shape),
    MEMBER("order", handoff, order, MEMBER_RECORD, .shape = &handoff_order_shape),
    MEMBER("question", handoff, question, MEMBER_RECORD, .shape = &attempt_shape),
    MEMBER("offers_ended", handoff, offers_ended, MEMBER_NUMBER),
    MEMBER("comments_offered", handoff, comments_offered, MEMBER_NUMBER),
    MEMBER("has_comments", handoff, has_comments, MEMBER_FLAG),
    MEMBER("moved_for", handoff, moved_for, MEMBER_TEXT),
    MEMBER("chain", handoff, chain, MEMBER_TEXT),
    MEMBER("chain_restarts", handoff, chain_restarts, MEMBER_NUMBER),
    MEMBER("chain_result", handoff, chain_result, MEMBER_TEXT),
    MEMBER("claimed", handoff, claimed, MEMBER_FLAG),
    MEMBER("state", handoff, state, MEMBER_NAME, .names = handoff_state_names),
    MEMBER("reason", handoff, reason, MEMBER_TEXT),
    MEMBER("agent", handoff, agent, MEMBER_TEXT),
    MEMBER("agents", handoff, agents, MEMBER_TEXTS),
    MEMBER("leader", handoff, leader, MEMBER_TEXT),
    MEMBER("silent", handoff, silent, MEMBER_FLAG),
    MEMBER("attempt", handoff, attempt, MEMBER_NUMBER),
    MEMBER("offers", handoff, offers, MEMBER_NUMBER),
    MEMBER("escalations", handoff, escalations, MEMBER_NUMBER),
    MEMBER("cancellations", handoff, cancellations, MEMBER_NUMBER),
    MEMBER("late_responses", handoff, late_responses, MEMBER_NUMBER),
    MEMBER("overdue", handoff, overdue, MEMBER_FLAG),
    MEMBER("escalated_for", handoff, escalated_for, MEMBER_TEXT),
    MEMBER("revivable", handoff, revivable, MEMBER_FLAG),
    MEMBER("suspended", handoff, suspended, MEMBER_NUMBER),
    MEMBER("suspended_at", handoff, suspended_at, MEMBER_NUMBER),
    MEMBER("created_at", handoff, created_at, MEMBER_NUMBER),
    MEMBER("given_at", handoff, given_at, MEMBER_NUMBER),
    MEMBER("has_missed", handoff, has_missed, MEMBER_FLAG),
    MEMBER("offered_at", handoff, offered_at, MEMBER_NUMBER),
    MEMBER("acknowledged_at", handoff, acknowledged_at, MEMBER_NUMBER),
    MEMBER("ended_at", handoff, ended_at, MEMBER_NUMBER),
    MEMBER("offer", handoff, offer, MEMBER_TEXT),
    MEMBER("untold", handoff, untold, MEMBER_TEXT),
    MEMBER("answered_at", handoff, answered_at, MEMBER_NUMBER),
    MEMBER("answered_in", handoff, answered_in, MEMBER_NUMBER),
};
const struct shape handoff_shape = SHAPE(handoff, handoff_members);

bool moment_no_later(struct moment a, struct moment b)
{
    if (a.at != b.at)
        return a.at < b.at;
    return b.comment_id <= 0 || a.comment_id <= b.comment_id;
}

bool handoff_order_is_from_thread(const struct handoff_order *order)
{
    return order->via == VIA_COMMAND || order->via == VIA_LABEL;
}

void handoff_order_put(json_object *object, const struct handoff_order *order)
{
    if (!order->verb)
        return;
    json_object *const shown = json_put_object(object, "order");
    json_put_string(shown, "verb", verb_names[order->verb]);
    json_put_string(shown, "agent", order->agent);
    json_put_string(shown, "by", order->by);
    json_put_string(shown, "via", order_way_names[order->via]);
    json_put_time(shown, "time", order->moment.at);
}

const char *handoff_order_giver(const struct handoff_order *order)
{
    return text_or(order->by, "an operator");
}

int handoff_rank(const struct handoff *handoff)
{
    return handoff->by_stranger ? RANK_OF_STRANGERS : severity_rank(handoff->priority);
}

bool handoff_state_is_unfinished(enum handoff_state state)
{
    return state == HANDOFF_QUEUED || state == HANDOFF_OPEN || state == HANDOFF_ACKNOWLEDGED;
}

bool handoff_is_offered(const struct handoff *handoff)
{
    return handoff->state == HANDOFF_OPEN || handoff->state == HANDOFF_ACKNOWLEDGED;
}

bool handoff_is_unfinished(const struct handoff *handoff)
{
    return handoff_state_is_unfinished(handoff->state);
}

bool handoff_is_pending(const struct handoff *handoff)
{
    return handoff_is_unfinished(handoff) || handoff->state == HANDOFF_JOINED;
}

bool handoff_awaits_answer(const struct handoff *handoff)
{
    return handoff_is_unfinished(handoff) || handoff->state == HANDOFF_ESCALATED;
}

bool handoff_awaits_leader(const struct handoff *handoff)
{
    return handoff->leader && (handoff->state == HANDOFF_JOINED || handoff->state == HANDOFF_ESCALATED);
}

const struct finding *handoff_finding(const struct handoff *handoff, const char *fingerprint)
{
    ARRAY_EACH (finding, &handoff->findings)
        if (text_equal(finding->fingerprint, fingerprint))
            return finding;
    return NULL;
}

const char *handoff_chain(const struct handoff *handoff)
{
    return text_or(handoff->chain, handoff->id);
}

bool handoff_chain_has_ended(const struct handoff *first)
{
    return first->chain_result && !text_equal(first->chain_result, handoff_state_names[HANDOFF_ESCALATED]);
}

bool handoff_is_at_work(const struct handoff *handoff)
{
    return handoff_is_offered(handoff) && handoff->run.heard_at;
}

bool handoff_is_review(const struct handoff *handoff)
{
    return handoff->terms.done_when == DONE_ON_REVIEW ||
           (handoff->terms.is_round && handoff->agent && handoff->action == ACTION_REVIEW &&
            !handoff->terms.done_when);
}
