#include "api/input.h"

#include "event/thread_name.h"
#include "store/handoffs.h"
#include "store/threads.h"

enum {
    LONGEST_QUOTE = 100
};

static bool read_number(struct api_call *call, const char *name, int64_t largest, int64_t *number)
{
    const char *const text = json_string_at(call->input, name);
    return !text || (text_to_number(text, number) && *number >= 1 && *number <= largest);
}

void api_put_next(struct api_call *call, int64_t cursor)
{
    json_put_string(call->result, "next", cursor ? text_number(call->arena, cursor) : NULL);
}

void api_put_page(struct api_call *call, const struct list_page *page)
{
    api_put_next(call, page->next);
    if (page->has_total)
        json_put_number(call->result, "total", page->total);
}

static bool read_flag(struct api_call *call, const char *name, bool *flag)
{
    const char *const text = text_or(json_string_at(call->input, name), *flag ? "true" : "false");
    *flag = text_equal(text, "true");
    return *flag || text_equal(text, "false") || api_refuse(call, 400, "%s must be true or false", name);
}

int64_t api_thread(struct transaction *tx, struct api_call *call, const char *name)
{
    struct thread_name parsed;
    struct error error;
    if (!thread_name_parse(call->arena, name, &parsed, &error))
        return api_refuse(call, 400, "%s", error.message);
    int64_t key = threads_find_by_name(tx->db, parsed.repository, parsed.number);
    if (!key && policy_covers(&tx->config->policy, parsed.repository))
        key = threads_find_undescribed(tx->db, parsed.repository, parsed.number);
    return key ? key
               : api_refuse(call, 404, "the router has no record of %s%s", name,
                            policy_covers(&tx->config->policy, parsed.repository)
                                ? ""
                                : ", whose repository is not in \"repositories\"");
}

struct texts api_choices(struct arena *arena, const char *const *names, const char *others)
{
    const struct texts usual = texts_of_names(names), more = texts_split(arena, others, " ");
    struct texts choices = texts_copy(arena, &usual);
    texts_include_all(arena, &choices, &more);
    return choices;
}

bool api_choice(struct api_call *call, const char *name, const struct texts *choices, const char **choice)
{
    const char *const given = json_string_at(call->input, name);
    *choice = given ? text_lower(call->arena, given) : NULL;
    return !json_at(call->input, name) || (given && texts_has(choices, given)) ||
           api_refuse(call, 400, "%s must be one of %s", name, texts_join(call->arena, choices, ", "));
}

bool api_versions(struct api_call *call, bool *all)
{
    static const char *const names[] = {"newest", "all", NULL};
    const struct texts choices = texts_of_names(names);
    const char *choice;
    const bool valid = api_choice(call, "versions", &choices, &choice);
    *all = text_equal(choice, "all");
    return valid;
}

/* A name that is no longer configured still finds its handoffs. */
static bool check_agent(struct transaction *tx, struct api_call *call, const char *name)
{
    if (!name || text_equal(name, LIST_NO_AGENT) || policy_party(&tx->config->policy, name) ||
        handoffs_know_agent(tx->db, name))
        return true;
    const struct texts names = policy_agent_names(call->arena, &tx->config->policy);
    const char *const shown = text_shorten(call->arena, name, LONGEST_QUOTE);
    return api_refuse(call, 400, "unknown agent \"%s\"%s", shown,
                      texts_suggest(call->arena, &names, shown, "; 'rj-router status' lists the agents"));
}

bool api_filter(struct transaction *tx, struct api_call *call, const char *state, const struct texts *states,
                struct list_filter *filter)
{
    json_object *const input = call->input;
    const char *const agent = text_or(json_string_at(input, "agent"), NULL);
    const char *const thread = json_string_at(input, "thread");
    *filter = (struct list_filter){
        .limit = PAGE_USUAL,
        .repository = json_string_at(input, "repository"),
        .kind = json_string_at(input, "kind"),
        .source = json_string_at(input, "source"),
        .sender = json_string_at(input, "sender"),
        .agent = text_or(policy_party(&tx->config->policy, agent), agent),
        .lane = json_string_at(input, "lane"),
        .search = text_trim(call->arena, json_string_at(input, "search")),
    };
    const struct agent *const known = policy_agent(&tx->config->policy, agent);
    filter->aliases = known ? known->aliases : (struct texts){0};
    bool with_echoes = true;
    if (!read_number(call, "limit", PAGE_LARGEST, &filter->limit))
        return api_refuse(call, 400, "limit must be a number from 1 to %d", PAGE_LARGEST);
    if (!read_number(call, "cursor", INT64_MAX, &filter->cursor))
        return api_refuse(call, 400, "cursor must be the \"next\" of an earlier page");
    if (filter->repository && !thread_name_is_repository(filter->repository))
        return api_refuse(call, 400, "repository must be OWNER/REPO");
    if (!read_flag(call, "overdue", &filter->overdue) || !read_flag(call, "unsettled", &filter->unsettled) ||
        !read_flag(call, "total", &filter->wants_total) || !read_flag(call, "echoes", &with_echoes))
        return false;
    filter->hides_echoes = !with_echoes;
    return (!state || api_choice(call, state, states, &filter->state)) && check_agent(tx, call, agent) &&
           (!thread || (filter->thread_key = api_thread(tx, call, thread)));
}

int64_t api_id(const struct api_call *call)
{
    int64_t id;
    return text_to_number(call->operands.items[0], &id) ? id : 0;
}

bool api_found(struct api_call *call, bool found, const char *noun)
{
    return found || api_refuse(call, 404, "there is no %s %s", noun,
                               text_shorten(call->arena, call->operands.items[0], LONGEST_QUOTE));
}
