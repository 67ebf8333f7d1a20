#include "routing/decision.h"

const char *const ruling_outcome_names[] = {"ignored", "routed", "unrouted", "refused", "echo", NULL};

static const struct member change_members[] = {
    MEMBER("handoff_id", change, handoff_id, MEMBER_TEXT),
    MEMBER("from", change, from, MEMBER_TEXT),
    MEMBER("agent", change, agent, MEMBER_TEXT),
    MEMBER("state", change, state, MEMBER_NAME, .names = handoff_state_names),
    MEMBER("attempt", change, attempt, MEMBER_NUMBER),
    MEMBER("reason", change, reason, MEMBER_TEXT),
};
const struct shape change_shape = SHAPE(change, change_members);

static const struct member ruling_members[] = {
    MEMBER("outcome", ruling, outcome, MEMBER_NAME, .names = ruling_outcome_names),
    MEMBER("reason", ruling, reason, MEMBER_TEXT),
    MEMBER("from", ruling, from, MEMBER_TEXT),
    MEMBER("type", ruling, type, MEMBER_TEXT),
    MEMBER("rules", ruling, rules, MEMBER_TEXTS),
    MEMBER("shadow_rules", ruling, shadow_rules, MEMBER_TEXTS),
    MEMBER("handoffs", ruling, handoffs, MEMBER_RECORDS, .shape = &change_shape),
    MEMBER("unrouted", ruling, unrouted, MEMBER_NUMBER),
    MEMBER("notes", ruling, notes, MEMBER_TEXTS),
};
const struct shape ruling_shape = SHAPE(ruling, ruling_members);
