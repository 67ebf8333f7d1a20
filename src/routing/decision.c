#include "routing/decision.h"

static const struct member load_members[] = {
    MEMBER("agent", load, agent, MEMBER_TEXT),
    MEMBER("offered", load, offered, MEMBER_NUMBER),
    MEMBER("offers_this_hour", load, offers_this_hour, MEMBER_NUMBER),
    MEMBER("offers_today", load, offers_today, MEMBER_NUMBER),
    MEMBER("has_queue", load, has_queue, MEMBER_FLAG),
};
static const struct shape load_shape = SHAPE(load, load_members);

static const struct member precedent_members[] = {
    MEMBER("fingerprint", precedent, fingerprint, MEMBER_TEXT),
    MEMBER("severity", precedent, severity, MEMBER_TEXT),
    MEMBER("handoff_id", precedent, handoff_id, MEMBER_TEXT),
    MEMBER("from", precedent, from, MEMBER_TEXT),
    MEMBER("agent", precedent, agent, MEMBER_TEXT),
    MEMBER("state", precedent, state, MEMBER_NAME, .names = handoff_state_names),
    MEMBER("ended_at", precedent, ended_at, MEMBER_NUMBER),
};
static const struct shape precedent_shape = SHAPE(precedent, precedent_members);

static const struct member usage_members[] = {
    MEMBER("by_all", stranger_usage, by_all, MEMBER_NUMBER),
    MEMBER("by_sender", stranger_usage, by_sender, MEMBER_NUMBER),
};
static const struct shape usage_shape = SHAPE(stranger_usage, usage_members);

static const struct member facts_members[] = {
    MEMBER("loads", facts, loads, MEMBER_RECORDS, .shape = &load_shape),
    MEMBER("precedents", facts, precedents, MEMBER_RECORDS, .shape = &precedent_shape),
    MEMBER("running", facts, running, MEMBER_TEXTS),
    MEMBER("busy", facts, is_busy, MEMBER_FLAG),
    MEMBER("links", facts, links, MEMBER_RECORDS, .shape = &chain_link_shape),
    MEMBER("untrusted_offers", facts, untrusted_offers, MEMBER_RECORD, .shape = &usage_shape),
    MEMBER("untrusted_replies", facts, untrusted_replies, MEMBER_RECORD, .shape = &usage_shape),
    MEMBER("is_history", facts, is_history, MEMBER_FLAG),
    MEMBER("is_backfill", facts, is_backfill, MEMBER_FLAG),
    MEMBER("undelivered", facts, undelivered, MEMBER_TEXT),
    MEMBER("is_unknown_echo", facts, is_unknown_echo, MEMBER_FLAG),
    MEMBER("is_of_tool_post", facts, is_of_tool_post, MEMBER_FLAG),
    MEMBER("close_failed", facts, close_failed, MEMBER_FLAG),
    MEMBER("reopen_failed", facts, reopen_failed, MEMBER_FLAG),
    MEMBER("told_at", facts, told_at, MEMBER_NUMBER),
};
const struct shape facts_shape = SHAPE(facts, facts_members);

const char *const ruling_outcome_names[] = {"ignored", "routed",  "unrouted", "refused",
                                            "echo",    "waiting", NULL};

static const struct member request_members[] = {
    MEMBER("event", look_up_request, event_id, MEMBER_NUMBER),
    MEMBER("files", look_up_request, files, MEMBER_FLAG),
    MEMBER("idle", look_up_request, idle, MEMBER_FLAG),
    MEMBER("closers", look_up_request, closers, MEMBER_FLAG),
    MEMBER("review", look_up_request, review, MEMBER_TEXT),
    MEMBER("review_id", look_up_request, review_id, MEMBER_NUMBER),
};
const struct shape look_up_request_shape = SHAPE(look_up_request, request_members);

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
    MEMBER("command", ruling, command, MEMBER_TEXT),
    MEMBER("approved_by", ruling, approved_by, MEMBER_TEXT),
    MEMBER("unrouted", ruling, unrouted, MEMBER_NUMBER),
    MEMBER("overflow", ruling, overflow, MEMBER_NUMBER),
    MEMBER("notes", ruling, notes, MEMBER_TEXTS),
};
const struct shape ruling_shape = SHAPE(ruling, ruling_members);

json_object *ruling_to_json(struct arena *arena, const struct ruling *ruling)
{
    json_object *const json = record_to_json(arena, &ruling_shape, ruling);
    handoff_order_put(json, &ruling->order);
    return json;
}

int64_t load_room(const struct load *load, const struct agent *agent)
{
    return MIN(agent->capacity - MAX(load->offered, 0), MIN(agent->offers_per_hour - load->offers_this_hour,
                                                            agent->offers_per_day - load->offers_today));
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

bool load_admits_stranger(const struct load *load, const struct agent *agent)
{
    return load->offered < agent->capacity - agent->capacity / 2;
}
