#include "daemon/schedule.h"

#include "daemon/decider.h"
#include "daemon/recovery.h"
#include "daemon/state.h"

enum {
    DEADLINES_PER_ROUND = 64
};

static void follow_agent(struct round *round, const char *agent)
{
    SCOPED_ARENA(arena);
    const struct rows handoffs = db_query(round->db, arena, "unfinished_handoffs", VALUES(agent));
    ARRAY_EACH (handoff, &handoffs)
        decider_add_order(round, (struct event){.type = INTERNAL_EVENT(EVENT_AGENT_CHANGED),
                                                .handoff.id = row_text(handoff, "id")});
}

void schedule_follow_config(struct round *round, struct presence *presence)
{
    if (presence->config_serial == round->config->serial)
        return;
    presence->config_serial = round->config->serial;
    /* It may bring the credentials or the address that a lane was waiting for. */
    db_change(round->db, "wake_lanes", VALUES(round->now));
    const struct rows agents = db_query(round->db, round->arena, "busy_agents", NO_VALUES);
    ARRAY_EACH (row, &agents) {
        const char *const agent = row_text(row, "agent");
        if (!text_equal(policy_party(&round->config->policy, agent), agent))
            follow_agent(round, agent);
    }
}

static void take_deadlines(struct round *round, int64_t first)
{
    /* An answer that came in time may still be waiting in the journal. Deciding it brings the next round. */
    const int64_t undecided_since = db_number(round->db, "oldest_undecided", NO_VALUES);
    if (undecided_since && undecided_since < first)
        return;
    round_again_at(round, round->now);
    const int64_t until = undecided_since ? MIN(undecided_since, round->now) : round->now;
    const struct rows due =
        db_query(round->db, round->arena, "due_handoffs", VALUES(until, DEADLINES_PER_ROUND));
    ARRAY_EACH (handoff, &due) {
        SCOPED_ARENA(arena);
        decider_take(
            round, arena,
            &(struct event){.type = INTERNAL_EVENT(EVENT_DEADLINE), .handoff.id = row_text(handoff, "id")},
            SOURCE_ROUTER);
        decider_fill_room(round);
    }
}

void schedule_take_due(struct round *round)
{
    /* Room comes first: it may spare a queued handoff its deadline. */
    if (round->loads || db_first(round->db, round->arena, "agents_with_queues", NO_VALUES).found)
        decider_fill_room(round);
    const int64_t next = db_number(round->db, "next_deadline", NO_VALUES);
    if (!next || recovery_holds_deadlines(round))
        return;
    if (next <= round->now)
        take_deadlines(round, next);
    else
        round_again_at(round, next);
}
