#include "event/login.h"

const char *login_of(struct arena *arena, const char *name, bool is_bot)
{
    const char *const suffix = is_bot && !text_contains(name, "[bot]") ? "[bot]" : "";
    return text_empty(name) ? NULL : text_format(arena, "%s%s", name, suffix);
}

const char *login_of_actor(struct arena *arena, json_object *actor)
{
    return login_of(arena, json_string_at(actor, "login"),
                    text_equal(json_string_at(actor, "__typename"), "Bot"));
}
