#include "store/handoffs.h"

#include "base/clock.h"
#include "store/counts.h"
#include "store/db/query.h"

enum {
    RANK_OUT_OF_QUEUE = 100 /* of one that waits for its time, not for room */
};

static enum handoff_state state_of(const struct row *row)
{
    return (enum handoff_state)MAX(names_find(handoff_state_names, row_text(row, "state")), 0);
}

static bool read_handoff(struct arena *arena, const struct row *row, struct handoff *handoff,
                         struct error *error)
{
    struct handoff apart;
    if (!record_parse(arena, &handoff_shape, row_text(row, "data"), handoff, error) ||
        !record_parse(arena, &handoff_findings_shape, text_or(row_text(row, "findings"), "{}"), &apart,
                      error))
        return false;
    handoff->findings = apart.findings;
    handoff->due_at = row_number(row, "due_at") ? row_number(row, "due_at") : UNLIMITED;
    return (handoff->id && (apart.findings.count || !row_text(row, "findings"))) ||
           FAIL(error, "a handoff lacks its id or its findings");
}

bool handoffs_load(struct db *db, struct arena *arena, int64_t thread_key, const char *subject,
                   struct handoffs *handoffs, struct error *error)
{
    const struct rows rows = db_query(db, arena, "handoffs_of_thread", VALUES(thread_key, subject));
    ARRAY_EACH (row, &rows)
        if (!read_handoff(arena, row, *ARRAY_ADD(arena, handoffs) = ARENA_NEW(arena, struct handoff), error))
            return false;
    return true;
}

void handoffs_save(struct db *db, const struct thread *thread, const struct handoff *handoff,
                   const struct handoff *before)
{
    SCOPED_ARENA(arena);
    const bool has_new_findings = !before || handoff->findings_changed;
    db_change(db, "save_handoff",
              VALUES(handoff->id, thread->key, handoff_state_names[handoff->state], handoff->agent,
                     texts_join(arena, &handoff->agents, " "), handoff->message.from,
                     handoff->retry.is_waiting ? RANK_OUT_OF_QUEUE : handoff_rank(handoff), handoff->leader,
                     handoff->overdue, handoff->created_at, handoff->acknowledged_at, handoff->ended_at,
                     handoff->due_at == UNLIMITED ? 0 : handoff->due_at, handoff->message.post,
                     record_print(arena, &handoff_shape, handoff),
                     has_new_findings ? record_print(arena, &handoff_findings_shape, handoff) : NULL,
                     handoff->chain, handoff->run.is_running ? handoff_chain(handoff) : NULL));
    if (handoff->run.is_running || (before && before->run.is_running)) {
        db_outdate(db, value_of_text(handoff_chain(handoff)));
        db_outdate(db, value_of_text(handoff->agent));
    }
    ARRAY_EACH (finding, &handoff->findings) {
        if (!handoff->leader && (has_new_findings || before->leader))
            db_change(db, "add_fingerprint",
                      VALUES(thread->repository.id, finding->fingerprint, handoff->id, finding->severity));
        db_outdate(db, value_of_text(finding->fingerprint));
    }
}

static struct handoff_homes read_homes(struct db *db, struct arena *arena, const char *statement,
                                       struct values values)
{
    const struct rows rows = db_query(db, arena, statement, values);
    struct handoff_homes homes = {0};
    ARRAY_EACH (row, &rows)
        *ARRAY_ADD(arena, &homes) =
            (struct handoff_home){row_text(row, "id"), row_text(row, "repository"),
                                  row_number(row, "thread_id"), row_number(row, "number")};
    return homes;
}

struct handoff_home handoffs_home(struct db *db, struct arena *arena, const char *id)
{
    const struct handoff_homes homes = read_homes(db, arena, "handoff_home", VALUES(id));
    return homes.count ? homes.items[0] : (struct handoff_home){0};
}

struct handoff_homes handoffs_following(struct db *db, struct arena *arena, const char *leader)
{
    return read_homes(db, arena, "followers", VALUES(leader));
}

struct handoff_homes handoffs_unfinished(struct db *db, struct arena *arena, const struct workload *workload)
{
    return read_homes(db, arena, "unfinished_handoffs", VALUES(workload->agent, workload->repository_id));
}

struct handoff_homes handoffs_queued(struct db *db, struct arena *arena, const char *agent,
                                     bool strangers_too, int64_t limit)
{
    return read_homes(db, arena, "next_queued", VALUES(agent, limit, RANK_OF_STRANGERS + strangers_too));
}

struct handoff_homes handoffs_due(struct db *db, struct arena *arena, int64_t until, int64_t limit)
{
    return read_homes(db, arena, "due_handoffs", VALUES(until, limit));
}

struct handoff_schedule handoffs_schedule(struct db *db)
{
    SCOPED_ARENA(arena);
    const struct row row = db_first(db, arena, "handoff_schedule", VALUES(RANK_OUT_OF_QUEUE));
    return (struct handoff_schedule){row_number(&row, "next_deadline"), row_number(&row, "next_timer"),
                                     row_text(&row, "queued_for") != NULL};
}

void handoffs_postpone_deadlines(struct db *db, int64_t by)
{
    db_change(db, "postpone_deadlines", VALUES(by));
}

struct workloads handoffs_workloads(struct db *db, struct arena *arena)
{
    const struct rows rows = db_query(db, arena, "busy_agents", NO_VALUES);
    struct workloads workloads = {0};
    ARRAY_EACH (row, &rows)
        *ARRAY_ADD(arena, &workloads) =
            (struct workload){row_text(row, "agent"), row_number(row, "repository_id")};
    return workloads;
}

int64_t handoffs_suspended_since(struct db *db, const struct policy *policy)
{
    SCOPED_ARENA(arena);
    const struct texts records = db_texts(db, arena, "suspended_handoffs", NO_VALUES);
    int64_t first = UNLIMITED;
    ARRAY_EACH (record, &records) {
        struct handoff handoff;
        if (record_parse(arena, &handoff_shape, *record, &handoff, &(struct error){0}) && handoff.suspended &&
            policy_party(policy, handoff.agent))
            first = MIN(first, handoff.suspended_at);
    }
    return first;
}

struct texts handoffs_running_in(struct db *db, struct arena *arena, const char *chain,
                                 int64_t other_than_thread)
{
    return db_texts(db, arena, "agents_running", VALUES(chain, other_than_thread));
}

bool handoffs_is_running(struct db *db, const char *agent)
{
    return db_number(db, "agent_is_running", VALUES(agent)) != 0;
}

bool handoffs_chain_goes_on(struct db *db, const char *chain)
{
    return db_number(db, "chain_goes_on", VALUES(chain)) != 0;
}

bool handoffs_know_agent(struct db *db, const char *agent)
{
    return db_number(db, "agent_has_handoffs", VALUES(agent)) != 0;
}

bool handoffs_is_offered_to(struct db *db, const char *id, const char *agent)
{
    return db_number(db, "offer_is_current", VALUES(id, agent)) != 0;
}

static const char *offers_to(struct arena *arena, const char *agent)
{
    return text_format(arena, "offers:%s", agent);
}

void handoffs_follow_aliases(struct db *db, const struct policy *policy)
{
    ARRAY_EACH (agent, &policy->agents)
        ARRAY_EACH (alias, &agent->aliases)
            db_change(db, "rename_ended_handoffs", VALUES(*alias, agent->name));
}

/* Just after a renaming, its work is still stored under what is now an alias. */
static int64_t count_offered(struct db *db, const struct agent *agent)
{
    int64_t count = db_number(db, "count_offered", VALUES(agent->name));
    ARRAY_EACH (alias, &agent->aliases)
        count += db_number(db, "count_offered", VALUES(*alias));
    return count;
}

struct load *handoffs_loads(struct db *db, struct arena *arena, const struct policy *policy)
{
    struct load *const loads = arena_alloc(arena, policy->agents.count * sizeof *loads);
    ARRAY_EACH (agent, &policy->agents) {
        const struct usage hour =
            usage_within(db, offers_to(arena, agent->name), HOUR, agent->offers_per_hour);
        const struct usage day = usage_within(db, offers_to(arena, agent->name), DAY, agent->offers_per_day);
        const int64_t offered = agent->capacity == UNLIMITED ? 0 : count_offered(db, agent);
        loads[agent - policy->agents.items] =
            (struct load){agent->name, offered, hour.count, day.count,
                          .eases_at = MIN(hour.count ? hour.oldest + HOUR : UNLIMITED,
                                          day.count ? day.oldest + DAY : UNLIMITED)};
    }
    const struct texts queues = db_texts(db, arena, "agents_with_queues", VALUES(RANK_OUT_OF_QUEUE));
    ARRAY_EACH (name, &queues) {
        const struct agent *const agent = policy_agent(policy, *name);
        if (agent)
            loads[agent - policy->agents.items].has_queue = true;
    }
    return loads;
}

void handoffs_count_offer(struct db *db, const struct agent *agent)
{
    SCOPED_ARENA(arena);
    if (agent->offers_per_hour != UNLIMITED || agent->offers_per_day != UNLIMITED)
        usage_add(db, offers_to(arena, agent->name));
}

void handoffs_add_precedents(struct db *db, struct arena *arena, struct facts *facts, int64_t repository_id,
                             int64_t thread_key, const char *fingerprint, int64_t since)
{
    const struct rows rows =
        db_query(db, arena, "precedents", VALUES(repository_id, fingerprint, thread_key, since));
    ARRAY_EACH (row, &rows) {
        const struct handoff handoff = {
            .id = row_text(row, "id"),
            .message.from = row_text(row, "sender"),
            .agent = row_text(row, "agent"),
            .agents = texts_split(arena, row_text(row, "agents"), " "),
            .state = state_of(row),
            .ended_at = row_number(row, "ended_at"),
        };
        facts_add_precedents(
            arena, facts, &handoff,
            &(struct finding){.fingerprint = fingerprint, .severity = row_text(row, "severity")});
    }
}

struct handoff_view handoffs_view(struct db *db, struct arena *arena, const char *id)
{
    const struct row row = db_first(db, arena, "handoff_by_id", VALUES(id));
    struct handoff_view view = {.thread_key = row_number(&row, "thread_id")};
    struct handoff *const handoff = &view.handoff;
    struct error error;
    if (row.found && !read_handoff(arena, &row, handoff, &error))
        view.damage = text_copy(arena, error.message);
    handoff->id = row_text(&row, "id");
    handoff->state = state_of(&row);
    handoff->agent = row_text(&row, "agent");
    handoff->message.from = row_text(&row, "sender");
    handoff->created_at = row_number(&row, "created_at");
    handoff->acknowledged_at = row_number(&row, "acknowledged_at");
    handoff->ended_at = row_number(&row, "ended_at");
    return view;
}
