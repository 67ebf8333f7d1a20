#include "api/input.h"

#include "event/thread_name.h"

enum {
    LONGEST_QUOTE = 100
};

static bool read_number(struct api_call *call, const char *name, int64_t largest, int64_t *number)
{
    const char *const text = json_string_at(call->input, name);
    return !text || (text_to_number(text, number) && *number >= 1 && *number <= largest);
}

bool api_page(struct api_call *call, struct page *page)
{
    *page = (struct page){.limit = PAGE_USUAL};
    if (!read_number(call, "limit", PAGE_LARGEST, &page->limit))
        api_refuse(call, 400, "limit must be a number from 1 to %d", PAGE_LARGEST);
    else if (!read_number(call, "cursor", INT64_MAX, &page->cursor))
        api_refuse(call, 400, "cursor must be the \"next\" of an earlier page");
    else
        return true;
    return false;
}

void api_put_next(struct api_call *call, int64_t cursor)
{
    json_put_string(call->result, "next", text_number(call->arena, cursor));
}

bool api_flag(struct api_call *call, const char *name, bool *flag)
{
    const char *const text = json_string_at(call->input, name);
    *flag = text_equal(text, "true");
    if (!text || *flag || text_equal(text, "false"))
        return true;
    api_refuse(call, 400, "%s must be true or false", name);
    return false;
}

bool api_thread(struct round *round, struct api_call *call, const char *name, struct row *thread)
{
    struct thread_name parsed;
    struct error error;
    if (!thread_name_parse(call->arena, name, &parsed, &error)) {
        api_refuse(call, 400, "%s", error.message);
        return false;
    }
    *thread = db_first(round->db, call->arena, "thread_by_name", VALUES(parsed.repository, parsed.number));
    if (!thread->found)
        api_refuse(call, 404, "the router has no record of %s%s", name,
                   policy_covers(&round->config->policy, parsed.repository)
                       ? ""
                       : ", whose repository is not in \"repositories\"");
    return thread->found;
}

bool api_thread_filter(struct round *round, struct api_call *call, int64_t *id)
{
    const char *const name = json_string_at(call->input, "thread");
    struct row thread = {0};
    if (name && !api_thread(round, call, name, &thread))
        return false;
    *id = row_number(&thread, "id");
    return true;
}

bool api_choice(struct api_call *call, const char *name, const char *const *names, const char *others,
                const char **choice)
{
    const char *const given = json_string_at(call->input, name);
    *choice = given ? text_lower(call->arena, given) : NULL;
    struct texts choices = others ? texts_split(call->arena, others, " ") : (struct texts){0};
    for (; *names; names++)
        texts_add(call->arena, &choices, *names);
    if (!given || texts_has(&choices, *choice))
        return true;
    api_refuse(call, 400, "%s must be one of %s", name, texts_join(call->arena, &choices, ", "));
    return false;
}

bool api_agent_is_known(struct round *round, struct api_call *call)
{
    const struct policy *const policy = &round->config->policy;
    const char *const name = json_string_at(call->input, "agent");
    if (text_empty(name) || policy_party(policy, name) ||
        db_number(round->db, "agent_has_handoffs", VALUES(name)))
        return true;
    struct texts names = {0};
    ARRAY_EACH (agent, &policy->agents)
        texts_add(call->arena, &names, agent->name);
    const char *const shown = text_shorten(call->arena, name, LONGEST_QUOTE);
    const char *const nearest = texts_nearest(&names, shown);
    api_refuse(call, 400, "unknown agent \"%s\"; %s", shown,
               nearest ? text_format(call->arena, "did you mean \"%s\"?", nearest)
                       : "'rj-router status' lists the agents");
    return false;
}

bool api_row(struct round *round, struct api_call *call, const char *statement, const char *noun,
             struct row *row)
{
    const char *const text = call->operands.items[0];
    int64_t id;
    *row =
        text_to_number(text, &id) ? db_first(round->db, call->arena, statement, VALUES(id)) : (struct row){0};
    if (!row->found)
        api_refuse(call, 404, "there is no %s %s", noun, text_shorten(call->arena, text, LONGEST_QUOTE));
    return row->found;
}
