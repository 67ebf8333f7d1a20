#include "api/handoffs.h"

#include "api/input.h"
#include "api/views.h"
#include "daemon/decider.h"
#include "event/thread_name.h"

#define UNFINISHED "unfinished"

enum {
    /* Where no index serves a filter, one page looks at this many handoffs, however few of them fit. */
    WINDOW = 5000,
    LONGEST_NAME = 100
};

/* What is not asked for is "" or 0. */
struct filter {
    const char *states[3];
    const char *agent, *sender, *repository;
    int64_t thread_id;
    bool overdue;
    bool live; /* the states are none of those that pile up for ever */
};

static bool read_states(struct api_call *call, struct filter *filter)
{
    const char *const name = text_or(json_string_at(call->input, "state"), filter->overdue ? UNFINISHED : "");
    const bool unfinished = text_equal_nocase(name, UNFINISHED);
    const int state = names_find(handoff_state_names, name);
    if (*name && !unfinished && state < 0) {
        const struct texts names = texts_of_names(handoff_state_names);
        api_refuse(call, 400, "state must be one of %s, " UNFINISHED, texts_join(call->arena, &names, ", "));
        return false;
    }
    if (filter->overdue && state > HANDOFF_ACKNOWLEDGED) {
        api_refuse(call, 400, "a handoff that is %s cannot be overdue", handoff_state_names[state]);
        return false;
    }
    for (int i = HANDOFF_QUEUED; i <= HANDOFF_ACKNOWLEDGED; i++)
        filter->states[i] = *name ? handoff_state_names[unfinished ? i : state] : "";
    filter->live = *name && state != HANDOFF_RESOLVED && state != HANDOFF_CANCELLED;
    return true;
}

/* A name that is no longer configured still finds its handoffs. */
static const char *party_in(struct round *round, struct api_call *call, const char *key)
{
    const char *const name = text_or(json_string_at(call->input, key), "");
    return text_or(policy_party(&round->config->policy, name), name);
}

static bool read_filter(struct round *round, struct api_call *call, struct filter *filter)
{
    *filter = (struct filter){.agent = party_in(round, call, "agent"),
                              .sender = party_in(round, call, "sender"),
                              .repository = text_or(json_string_at(call->input, "repository"), "")};
    if (*filter->repository && !thread_name_is_repository(filter->repository)) {
        api_refuse(call, 400, "repository must be OWNER/REPO");
        return false;
    }
    return api_flag(call, "overdue", &filter->overdue) && read_states(call, filter) &&
           api_agent_is_known(round, call) && api_thread_filter(round, call, &filter->thread_id);
}

void handoffs_list(struct round *round, struct api_call *call)
{
    struct filter filter;
    struct page page;
    if (!api_page(call, &page) || !read_filter(round, call, &filter))
        return;
    const int64_t end = db_number(round->db, "last_handoff_serial", NO_VALUES) + 1;
    const int64_t below = page.cursor ? MIN(page.cursor, end) : end;
    const bool by_state = !filter.thread_id && filter.live && !*filter.sender && !*filter.repository;
    const int64_t lowest = filter.thread_id || by_state ? 0 : below - WINDOW;
    struct values values = VALUES(filter.states[0], filter.states[1], filter.states[2], filter.agent,
                                  filter.overdue, filter.sender, filter.repository, below, page.limit + 1,
                                  filter.thread_id ? filter.thread_id : lowest);
    values.count -= by_state; /* that statement has no last value */
    const char *const statement = filter.thread_id ? "list_handoffs_of_thread"
                                  : by_state       ? "list_handoffs_by_state"
                                                   : "list_handoffs_down_to";
    struct rows rows = db_query(round->db, call->arena, statement, values);

    const bool full = rows.count > (size_t)page.limit;
    rows.count -= full;
    json_object *const list = json_put_array(call->result, "handoffs");
    ARRAY_EACH (row, &rows)
        view_handoff(round, call->arena, row_number(row, "serial"), false, json_put_object(list, NULL));
    if (full || lowest > 1)
        api_put_next(call, full ? row_number(&rows.items[rows.count - 1], "serial") : lowest);
}

/* 0 if it has refused the call. */
static int64_t find(struct round *round, struct api_call *call)
{
    const char *const id = call->operands.items[0];
    const int64_t serial = db_number(round->db, "handoff_serial", VALUES(id));
    if (!serial)
        api_refuse(call, 404, "there is no handoff %s", text_shorten(call->arena, id, LONGEST_NAME));
    return serial;
}

void handoffs_show(struct round *round, struct api_call *call)
{
    const int64_t serial = find(round, call);
    if (serial)
        view_handoff(round, call->arena, serial, true, call->result);
}

static void order(struct round *round, struct api_call *call, enum event_action action, const char *agent)
{
    const int64_t serial = find(round, call);
    if (!serial)
        return;
    const struct event event = {.type = INTERNAL_EVENT(action),
                                .handoff = {.id = call->operands.items[0], .agent = agent}};
    const struct ruling ruling = decider_take(round, call->arena, &event, SOURCE_OPERATOR);
    decider_fill_room(round);
    if (ruling.outcome == RULING_REFUSED)
        api_refuse(call, 409, "%s", ruling.reason);
    else
        view_handoff(round, call->arena, serial, true, call->result);
}

void handoffs_offer(struct round *round, struct api_call *call)
{
    order(round, call, EVENT_OFFER_AGAIN, NULL);
}

void handoffs_reassign(struct round *round, struct api_call *call)
{
    const char *const agent = json_string_at(call->input, "agent");
    if (text_empty(agent) || text_characters(agent) > LONGEST_NAME)
        api_refuse(call, 400, "\"agent\" must be the name of an agent or a maintainer");
    else
        order(round, call, EVENT_REASSIGN, agent);
}

void handoffs_cancel(struct round *round, struct api_call *call)
{
    order(round, call, EVENT_CANCEL, NULL);
}
