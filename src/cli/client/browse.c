#include "cli/client/browse.h"

#include "api/input.h"

const char *browse_verb(const struct call *call, const struct collection *collection)
{
    const struct texts verbs = texts_split(call->arena, collection->verbs, " ");
    const char *const verb = call->operands.count ? call->operands.items[0] : "list";
    if (!texts_has(&verbs, text_lower(call->arena, verb)))
        call_misuse(call, "\"%s\" is none of %s", verb, texts_join(call->arena, &verbs, ", "));
    return text_lower(call->arena, verb);
}

static enum status list(const struct call *call, const struct collection *collection, json_object *query)
{
    if (call->operands.count > 1)
        call_misuse(call, "unexpected argument \"%s\"", call->operands.items[1]);
    const int64_t limit = remote_limit(call, PAGE_USUAL);
    const struct remote remote = remote_open(call);
    json_object *const page = remote_list(&remote, call->command->name, query, collection->list, limit);
    call_print(call, page, collection->print_list);
    if (json_string_at(page, "next") && !call_option(call, "json"))
        print_line("For older ones, add --cursor %s", json_string_at(page, "next"));
    return STATUS_OK;
}

enum status browse(const struct call *call, const struct collection *collection)
{
    struct arena *const arena = call->arena;
    const char *const verb = browse_verb(call, collection);
    json_object *const query =
        remote_query(call, text_format(arena, "%s repository thread cursor", collection->filters));
    if (text_equal(verb, "list"))
        return list(call, collection, query);
    const bool takes_agent = text_equal(verb, "reassign");
    if (call->operands.count != (takes_agent ? 3U : 2U) || !*call->operands.items[1])
        call_misuse(call, "%s takes %s's id%s", verb, collection->one, takes_agent ? " and an agent" : "");
    if (json_object_object_length(query) || call_option(call, "limit"))
        call_misuse(call, "%s with an id takes no filters", verb);
    const struct remote remote = remote_open(call);
    const char *const path =
        text_format(arena, "%s/%s", call->command->name, http_escape(arena, call->operands.items[1]));
    if (text_equal(verb, "show"))
        return call_print(call, remote_get(&remote, path, NULL), collection->print_one);
    json_object *const body = collection->order ? collection->order : json_new_object(arena);
    json_put_string(body, "agent", takes_agent ? call->operands.items[2] : NULL);
    return call_print(call, remote_post(&remote, arena, text_format(arena, "%s/%s", path, verb), body),
                      collection->print_one);
}
