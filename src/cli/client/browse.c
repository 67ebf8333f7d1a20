#include "cli/client/browse.h"

#include "api/input.h"
#include "net/http.h"

enum status browse_report(const struct call *call, json_object *answer, browse_printer *print)
{
    if (!answer)
        return STATUS_FAILED;
    if (call_option(call, "json")) {
        print_json(answer);
        return STATUS_OK;
    }
    print(call->arena, answer);
    if (json_string_at(answer, "next"))
        print_line("For older ones, add --cursor %s", json_string_at(answer, "next"));
    return STATUS_OK;
}

const char *browse_verb(const struct call *call, const struct collection *collection)
{
    const struct texts verbs = texts_split(call->arena, collection->verbs, " ");
    const char *const verb = text_lower(call->arena, call->operands.count ? call->operands.items[0] : "list");
    if (texts_has(&verbs, verb))
        return verb;
    print_misuse(call->command, "\"%s\" is none of %s", call->operands.items[0],
                 texts_join(call->arena, &verbs, ", "));
    return NULL;
}

static enum status list(const struct call *call, const struct collection *collection, json_object *query)
{
    int64_t limit = PAGE_USUAL;
    struct remote remote;
    if (call->operands.count > 1)
        return print_misuse(call->command, "unexpected argument \"%s\"", call->operands.items[1]);
    if (!remote_limit(call, &limit))
        return STATUS_USAGE;
    if (!remote_open(call, &remote))
        return STATUS_FAILED;
    return browse_report(call,
                         remote_list(&remote, call->arena, collection->path, query, collection->list, limit),
                         collection->print_list);
}

enum status browse(const struct call *call, const struct collection *collection, const char *verb,
                   const char *argument)
{
    struct arena *const arena = call->arena;
    json_object *const query =
        remote_query(call, text_format(arena, "%s repository thread cursor", collection->filters));
    if (text_equal(verb, "list"))
        return list(call, collection, query);
    if (call->operands.count != (argument ? 3U : 2U) || !*call->operands.items[1])
        return print_misuse(call->command, "%s takes %s's id%s%s", verb, collection->one,
                            argument ? " and an " : "", text_or(argument, ""));
    if (json_object_object_length(query) || call_option(call, "limit"))
        return print_misuse(call->command, "%s with an id takes no filters", verb);
    struct remote remote;
    if (!remote_open(call, &remote))
        return STATUS_FAILED;
    const char *const path =
        text_format(arena, "%s/%s", collection->path, http_escape(arena, call->operands.items[1]));
    if (text_equal(verb, "show"))
        return browse_report(call, remote_get(&remote, arena, path, NULL), collection->print_one);
    json_object *const body = json_new_object(arena);
    if (argument)
        json_put_string(body, argument, call->operands.items[2]);
    return browse_report(call, remote_post(&remote, arena, text_format(arena, "%s/%s", path, verb), body),
                         collection->print_one);
}
