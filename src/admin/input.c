#include "admin/input.h"

#include "admin/thread_name.h"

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
