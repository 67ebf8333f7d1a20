#include "mcp/tool_schema.h"

#include <inttypes.h>
#include <string.h>

enum {
    LONGEST_NAME = 80
};

static void describe_argument(const struct tool_argument *argument, json_object *schema)
{
    json_put_string(schema, "description", argument->help);
    if (argument->type == ARGUMENT_NUMBER) {
        json_put_string(schema, "type", "integer");
        json_put_number(schema, "minimum", argument->least);
        if (argument->most)
            json_put_number(schema, "maximum", argument->most);
        if (argument->usual)
            json_put_number(schema, "default", argument->usual);
    } else if (argument->type == ARGUMENT_TEXTS) {
        json_object *const forms = json_put_array(schema, "anyOf");
        json_object *const list = json_put_object(forms, NULL);
        json_put_string(list, "type", "array");
        json_put_string(json_put_object(list, "items"), "type", "string");
        json_put_string(json_put_object(forms, NULL), "type", "string");
    } else {
        json_put_string(schema, "type", "string");
        if (argument->choices) {
            const struct texts choices = texts_of_names(argument->choices);
            json_put_texts(schema, "enum", &choices);
        }
    }
}

void tool_describe(const struct tool *tool, json_object *entry)
{
    json_put_string(entry, "name", tool->name);
    json_put_string(entry, "description", tool->description);
    json_object *const schema = json_put_object(entry, "inputSchema");
    json_put_string(schema, "type", "object");
    json_object *const properties = json_put_object(schema, "properties");
    json_object *const required = json_put_array(schema, "required");
    json_put_bool(schema, "additionalProperties", false);
    for (const struct tool_argument *argument = tool->arguments; argument->name; argument++) {
        describe_argument(argument, json_put_object(properties, argument->name));
        if (argument->required)
            json_put_string(required, NULL, argument->name);
    }
    json_object *const hints = json_put_object(entry, "annotations");
    json_put_bool(hints, "readOnlyHint", tool->nature == TOOL_READS);
    json_put_bool(hints, "destructiveHint", tool->nature == TOOL_REPLACES);
    json_put_bool(hints, "idempotentHint", tool->nature == TOOL_READS || tool->idempotent);
    json_put_bool(hints, "openWorldHint", !tool->local);
}

const char *tool_unknown_name(struct arena *arena, const char *noun, const char *name,
                              const struct texts *names)
{
    const char *const shown = text_shorten(arena, name, LONGEST_NAME);
    const char *const all = text_format(arena, "; choose from: %s", texts_join(arena, names, ", "));
    return text_format(arena, "unknown %s \"%s\"%s", noun, shown, texts_suggest(arena, names, shown, all));
}

static bool take_number(const struct tool_argument *argument, json_object *value, json_object *checked,
                        struct error *error)
{
    int64_t number = json_object_get_int64(value);
    /* To JSON Schema, 7.0 is whole. */
    const bool is_whole = json_object_is_type(value, json_type_double)
                              ? json_object_get_double(value) == (double)number
                              : text_to_number(json_object_get_string(value), &number);
    const int64_t most = argument->most ? argument->most : INT64_MAX;
    if (!is_whole || number < argument->least || number > most)
        return FAIL(error, "%s must be a whole number from %" PRId64 " to %" PRId64, argument->name,
                    argument->least, most);
    json_put_number(checked, argument->name, number);
    return true;
}

static bool is_text(json_object *value)
{
    return json_object_is_type(value, json_type_string) &&
           strlen(json_object_get_string(value)) == (size_t)json_object_get_string_len(value);
}

static bool take_texts(const struct tool_argument *argument, json_object *value, json_object *checked,
                       struct error *error)
{
    if (!is_text(value) && !json_object_is_type(value, json_type_array))
        return FAIL(error, "%s must be an array of strings, or one string", argument->name);
    JSON_EACH (item, value)
        if (!is_text(item.value))
            return FAIL(error, "%s must hold only strings", argument->name);
    json_put(checked, argument->name, value);
    return is_text(value) || json_length(value) || !argument->required ||
           FAIL(error, "%s is empty", argument->name);
}

static bool take_text(struct arena *arena, const struct tool_argument *argument, json_object *value,
                      json_object *checked, struct error *error)
{
    if (!is_text(value))
        return FAIL(error, "%s must be a string, without NUL characters", argument->name);
    const char *text = json_object_get_string(value);
    if (argument->required && text_empty(text_trim(arena, text)))
        return FAIL(error, "%s is empty", argument->name);
    if (argument->choices == outcome_names)
        text = text_or(meta_outcome_of_synonym(text), text);
    if (argument->choices) {
        const struct texts choices = texts_of_names(argument->choices);
        const int choice = names_find(argument->choices, text);
        if (choice < 0)
            return FAIL(error, "%s", tool_unknown_name(arena, argument->name, text, &choices));
        text = argument->choices[choice];
    }
    json_put_string(checked, argument->name, text);
    return true;
}

static bool take(struct arena *arena, const struct tool_argument *argument, json_object *value,
                 json_object *checked, struct error *error)
{
    if (!value) {
        if (argument->usual)
            json_put_number(checked, argument->name, argument->usual);
        return !argument->required || FAIL(error, "%s is missing. %s", argument->name, argument->help);
    }
    if (argument->type == ARGUMENT_NUMBER)
        return take_number(argument, value, checked, error);
    return argument->type == ARGUMENT_TEXTS ? take_texts(argument, value, checked, error)
                                            : take_text(arena, argument, value, checked, error);
}

static bool knows_all(struct arena *arena, const struct tool *tool, json_object *given, struct error *error)
{
    json_object_object_foreach (given, name, value) {
        struct texts names = {0};
        const struct tool_argument *argument = tool->arguments;
        for (; argument->name && !text_equal(argument->name, name); argument++)
            texts_add(arena, &names, argument->name);
        if (value && !argument->name)
            return FAIL(error, "%s", tool_unknown_name(arena, "argument", name, &names));
    }
    return true;
}

json_object *tool_check_arguments(struct arena *arena, const struct tool *tool, json_object *given,
                                  struct error *error)
{
    if (given && !knows_all(arena, tool, given, error))
        return NULL;
    json_object *const checked = json_new_object(arena);
    for (const struct tool_argument *argument = tool->arguments; argument->name; argument++)
        if (!take(arena, argument, json_at(given, argument->name), checked, error))
            return NULL;
    return checked;
}
