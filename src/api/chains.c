/* The board of chains in flight, and one chain. */
#include "api/handlers.h"
#include "api/input.h"
#include "api/views.h"
#include "store/board.h"
#include "store/handoffs.h"
#include "store/threads.h"

enum {
    USUAL_CARDS = 10,
    MOST_HANDOFFS = 200
};

static void put_thread(struct transaction *tx, struct arena *arena, int64_t key, json_object *list)
{
    const struct thread_address thread = threads_address(tx->db, arena, key);
    json_object *const item = json_put_object(list, NULL);
    json_put_string(item, "thread", journal_thread_name(arena, thread.repository.name, thread.number));
    json_put_string(item, "kind", thread.kind->name);
}

/* The one that says most about where the chain is: escalated, else unfinished, else the newest. */
static struct handoff current_handoff(struct transaction *tx, struct arena *arena, const char *chain)
{
    const struct list_page page =
        lists_handoffs_of_chain(tx->db, arena, chain, &(struct list_filter){.limit = MOST_HANDOFFS});
    struct handoff current = {0};
    ARRAY_EACH (id, &page.handoff_ids) {
        const struct handoff_view view = handoffs_view(tx->db, arena, *id);
        const struct handoff handoff = view.handoff;
        /* Closing a thread is how a person settles an escalation. */
        if (handoff.state == HANDOFF_ESCALATED && threads_address(tx->db, arena, view.thread_key).is_settled)
            continue;
        if (!current.id || (handoff_awaits_answer(&handoff) && !handoff_awaits_answer(&current)) ||
            (handoff.state == HANDOFF_ESCALATED && current.state != HANDOFF_ESCALATED))
            current = handoff;
    }
    return current;
}

static void include(struct arena *arena, struct thread_keys *keys, int64_t key)
{
    ARRAY_EACH (known, keys)
        key = *known == key ? 0 : key;
    if (key)
        *ARRAY_ADD(arena, keys) = key;
}

/* A pull request that closes several issues is in the first one's chain, but belongs to the story of each. */
static struct thread_keys threads_of_chain(struct transaction *tx, struct arena *arena, const char *id,
                                           int64_t home)
{
    const struct thread first = view_load_thread(tx, arena, home).thread;
    const struct thread_keys pulls = board_pulls(tx->db, arena, id);
    struct thread_keys keys = {0};
    include(arena, &keys, home);
    ARRAY_EACH (key, &pulls) {
        const struct texts issues = view_load_thread(tx, arena, *key).thread.pull.issues;
        int64_t number;
        ARRAY_EACH (issue, &issues)
            if (text_to_number(*issue, &number) && number != first.number)
                include(arena, &keys, threads_find(tx->db, first.repository.id, number));
    }
    ARRAY_EACH (key, &pulls)
        include(arena, &keys, *key);
    ARRAY_EACH (pull, &first.pulls)
        if (text_equal(pull->chain, id) && pull->status != PULL_UNLINKED)
            include(arena, &keys, threads_find(tx->db, first.repository.id, pull->number));
    return keys;
}

static void put_chain(struct transaction *tx, struct arena *arena, const char *id, json_object *object)
{
    const struct handoff_view first = handoffs_view(tx->db, arena, id);
    const struct handoff current = current_handoff(tx, arena, id);
    const struct redactor *const redactor = tx->config->policy.redactor;
    json_put_string(object, "id", id);
    json_put_string(object, "title", redact_text(arena, redactor, first.handoff.message.title));
    json_put_bool(object, "trusted", first.handoff.message.trusted);
    json_put_string(object, "priority", first.handoff.priority);
    json_put_time(object, "created_at", first.handoff.created_at);
    json_put_string(object, "result", first.handoff.chain_result);
    /* Between two handoffs, it is the work of the agent that began it. */
    const bool waits = current.id && handoff_awaits_answer(&current);
    const char *const agent = waits ? current.agent : first.handoff.agent;
    json_put_string(object, "agent", text_or(policy_party(&tx->config->policy, agent), agent));
    if (waits) {
        json_put_string(object, "state", handoff_state_names[current.state]);
        json_put_string(object, "reason", current.reason);
        json_put_string(object, "note", current.run.note);
    }
    json_object *const threads = json_put_array(object, "threads");
    const struct thread_keys keys = threads_of_chain(tx, arena, id, first.thread_key);
    ARRAY_EACH (key, &keys)
        put_thread(tx, arena, *key, threads);
}

void chains_list(struct transaction *tx, struct api_call *call)
{
    const struct texts stages = texts_of_names(stage_names);
    struct list_filter filter;
    if (!api_filter(tx, call, "stage", &stages, &filter))
        return;
    const int only = filter.state ? names_find(stage_names, filter.state) : -1;
    if (filter.cursor && only < 0) {
        api_refuse(call, 400, "a cursor needs the stage that it is of");
        return;
    }
    const struct board board =
        board_read(tx->db, call->arena, only, filter.cursor,
                   only < 0 && !json_at(call->input, "limit") ? USUAL_CARDS : filter.limit);
    json_object *const list = json_put_array(call->result, "stages");
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        const struct board_column *const column = &board.columns[stage];
        if (only >= 0 && stage != only)
            continue;
        json_object *const item = json_put_object(list, NULL);
        json_put_string(item, "name", stage_names[stage]);
        json_put_number(item, "total", column->total);
        json_put_string(item, "next", column->next ? text_number(call->arena, column->next) : NULL);
        json_object *const chains = json_put_array(item, "chains");
        ARRAY_EACH (id, &column->chains)
            put_chain(tx, call->arena, *id, json_put_object(chains, NULL));
    }
}

/* Any of its handoffs' ids will do. */
void chains_show(struct transaction *tx, struct api_call *call)
{
    const struct handoff_view view = handoffs_view(tx->db, call->arena, call->operands.items[0]);
    if (api_found(call, view.thread_key != 0, "chain"))
        put_chain(tx, call->arena, handoff_chain(&view.handoff), call->result);
}
