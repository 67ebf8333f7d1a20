#include "mcp/tools/label_names.h"

#include "config/checks.h"
#include "mcp/tools/fetch.h"
#include "routing/handoff/labels.h"

bool label_names_read(struct tool_write *job, size_t most)
{
    const struct tool_call *const call = job->call;
    const struct texts given = json_texts_at(call->arena, call->arguments, "labels");
    if (given.count > most)
        return false;
    ARRAY_EACH (name, &given)
        texts_include(call->arena, &job->labels,
                      text_shorten(call->arena, text_trim(call->arena, *name), LONGEST_LABEL + 1));
    json_put_texts(call->result, "labels", &job->labels);
    return true;
}

const char *label_names_check(struct tool_call *call)
{
    const struct tool_write *const job = call->context;
    const struct texts own = labels_of_policy(call->arena, &call->config->policy);
    const struct texts foreign = texts_without(call->arena, &job->labels, &own);
    struct texts unknown = {0};
    ARRAY_EACH (label, &foreign)
        if (!catalog_id(fetch_cached(call), CATALOG_LABELS, *label))
            texts_add(call->arena, &unknown, *label);
    return unknown.count ? text_format(call->arena, "%s has no label \"%s\", so nothing was sent",
                                       call->repository, texts_join(call->arena, &unknown, "\" or \""))
                         : NULL;
}
