#include "routing/handoff.h"

const char *const handoff_state_names[] = {"queued",    "open",      "acknowledged", "resolved",
                                           "escalated", "cancelled", "joined",       NULL};

static const struct member moment_members[] = {
    MEMBER(moment, at, MEMBER_NUMBER),
    MEMBER(moment, comment_id, MEMBER_NUMBER),
};
static const struct shape moment_shape = SHAPE(moment, moment_members);

static const struct member message_members[] = {
    MEMBER(message, post_id, MEMBER_NUMBER), MEMBER(message, node_id, MEMBER_TEXT),
    MEMBER(message, url, MEMBER_TEXT),       MEMBER(message, moment, MEMBER_RECORD, .shape = &moment_shape),
    MEMBER(message, from, MEMBER_TEXT),      MEMBER(message, title, MEMBER_TEXT),
    MEMBER(message, body, MEMBER_TEXT),      MEMBER(message, meta, MEMBER_JSON),
    MEMBER(message, trusted, MEMBER_FLAG),
};
const struct shape message_shape = SHAPE(message, message_members);

static const struct member finding_members[] = {
    MEMBER(finding, fingerprint, MEMBER_TEXT),
    MEMBER(finding, title, MEMBER_TEXT),
    MEMBER(finding, severity, MEMBER_TEXT),
    MEMBER(finding, labels, MEMBER_TEXTS),
};
static const struct shape finding_shape = SHAPE(finding, finding_members);

static const struct member handoff_members[] = {
    MEMBER(handoff, id, MEMBER_TEXT),
    MEMBER(handoff, message, MEMBER_RECORD, .shape = &message_shape),
    MEMBER(handoff, from_report, MEMBER_FLAG),
    MEMBER(handoff, findings, MEMBER_RECORDS, .shape = &finding_shape),
    MEMBER(handoff, priority, MEMBER_TEXT),
    MEMBER(handoff, action, MEMBER_NAME, .names = action_names),
    MEMBER(handoff, hop, MEMBER_NUMBER),
    MEMBER(handoff, state, MEMBER_NAME, .names = handoff_state_names),
    MEMBER(handoff, reason, MEMBER_TEXT),
    MEMBER(handoff, agent, MEMBER_TEXT),
    MEMBER(handoff, agents, MEMBER_TEXTS),
    MEMBER(handoff, leader, MEMBER_TEXT),
    MEMBER(handoff, silent, MEMBER_FLAG),
    MEMBER(handoff, attempt, MEMBER_NUMBER),
    MEMBER(handoff, offers, MEMBER_NUMBER),
    MEMBER(handoff, escalations, MEMBER_NUMBER),
    MEMBER(handoff, late_responses, MEMBER_NUMBER),
    MEMBER(handoff, overdue, MEMBER_FLAG),
    MEMBER(handoff, created_at, MEMBER_NUMBER),
    MEMBER(handoff, offered_at, MEMBER_NUMBER),
    MEMBER(handoff, acknowledged_at, MEMBER_NUMBER),
    MEMBER(handoff, ended_at, MEMBER_NUMBER),
    MEMBER(handoff, untold, MEMBER_TEXT),
    MEMBER(handoff, answered_at, MEMBER_NUMBER),
};
const struct shape handoff_shape = SHAPE(handoff, handoff_members);

bool moment_no_later(struct moment a, struct moment b)
{
    if (a.at != b.at)
        return a.at < b.at;
    return b.comment_id <= 0 || a.comment_id <= b.comment_id;
}

bool handoff_is_offered(const struct handoff *handoff)
{
    return handoff->state == HANDOFF_OPEN || handoff->state == HANDOFF_ACKNOWLEDGED;
}

bool handoff_is_unfinished(const struct handoff *handoff)
{
    return handoff->state == HANDOFF_QUEUED || handoff_is_offered(handoff);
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
