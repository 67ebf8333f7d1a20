#include "cli/print/format.h"

#include <string.h>

#include "base/clock.h"
#include "cli/command.h"

static const char *relative_time(struct arena *arena, const char *text)
{
    int64_t time;
    if (!clock_parse(text, &time))
        return NULL;
    const int64_t ahead = (time - clock_now()) / SECOND * SECOND;
    return !ahead ? "now"
                  : text_format(arena, ahead > 0 ? "in %s" : "%s ago",
                                duration_format(arena, MAX(ahead, -ahead)));
}

const char *format_value(struct arena *arena, json_object *object, const char *path)
{
    if (*path == '@')
        return relative_time(arena, json_string_at(object, path + 1));
    if (*path == '?' || *path == '!')
        return json_true_at(object, path + 1) == (*path == '?') ? "" : NULL;
    json_object *const value = json_at(object, text_or(path, NULL));
    if (json_object_is_type(value, json_type_int))
        return text_number(arena, json_number_at(value, NULL));
    const struct texts texts = json_texts_at(arena, value, NULL);
    return texts.count ? texts_join(arena, &texts, ", ") : NULL;
}

const char *format_json(struct arena *arena, json_object *value, const char *template)
{
    struct buffer text = {.arena = arena};
    size_t optional_start = 0;
    bool missing = false;
    for (const char *at = template; *at; at++) {
        if (*at == '<') {
            optional_start = text.length;
            missing = false;
        } else if (*at == '>') {
            text.length = missing ? optional_start : text.length;
        } else if (*at == '{') {
            char *fallback = text_slice(arena, at + 1, strcspn(at + 1, "}"));
            at += strlen(fallback) + 1;
            const char *found = format_value(arena, value, strsep(&fallback, "|"));
            found = fallback ? text_or(found, fallback) : found;
            missing |= !found;
            buffer_add(&text, text_or(found, ""));
        } else {
            buffer_add_bytes(&text, at, 1);
        }
    }
    return text_slice(arena, buffer_text(&text), text.length);
}

void print_template(json_object *value, const char *template)
{
    SCOPED_ARENA(arena);
    print_line("%s", format_json(arena, value, template));
}

json_object *format_mark_removed(struct arena *arena, json_object *agent)
{
    if (json_true_at(agent, "removed"))
        json_put_string(agent, "name", text_format(arena, "%s (removed)", json_string_at(agent, "name")));
    return agent;
}
