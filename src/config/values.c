#include "config/values.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "config/secrets.h"

const struct setting *settings_find(const struct setting *table, const char *name)
{
    for (; table->name; table++)
        if (text_equal(table->name, name))
            return table;
    return NULL;
}

static bool is_secret(const struct setting *setting)
{
    return setting->type == SETTING_SECRET || setting->type == SETTING_SECRETS;
}

struct texts setting_keys(struct arena *arena, const struct setting *setting)
{
    const char *const name = setting->name;
    return texts_split(arena, is_secret(setting) ? text_format(arena, "%s_file %s_env", name, name) : name,
                       " ");
}

const char *setting_format_amount(struct arena *arena, const struct setting *setting, int64_t amount)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    if (setting->type == SETTING_DURATION || amount == UNLIMITED)
        return duration_format(arena, amount);
    if (setting->type != SETTING_SIZE)
        return text_number(arena, amount);
    size_t unit = 0;
    for (; amount && amount % 1024 == 0 && unit + 1 < COUNT_OF(units); unit++)
        amount /= 1024;
    return text_format(arena, "%" PRId64 "%s", amount, units[unit]);
}

static bool parse_size(const char *text, int64_t *size)
{
    static const char *const units[] = {"", "B", "KiB", "MiB", "GiB", "kB", "MB", "GB", NULL};
    static const double bytes[] = {1, 1, 0x1p10, 0x1p20, 0x1p30, 1e3, 1e6, 1e9};
    char *end;
    const double amount = strtod(text, &end);
    const int unit = names_find(units, end + strspn(end, " "));
    if (end == text || end != text + strspn(text, "0123456789.") || unit < 0)
        return false;
    *size = (int64_t)MIN(amount * bytes[unit], 0x1p62);
    return true;
}

static bool parse_amount(const struct setting *setting, const char *text, int64_t *amount)
{
    if (setting->type == SETTING_SIZE)
        return parse_size(text, amount);
    if (setting->type == SETTING_DURATION && !text_equal(text, "0"))
        return duration_parse(text, amount);
    return text_to_number(text, amount);
}

static void read_amount(struct loader *loader, const struct setting *setting, const struct node *node,
                        int64_t *value)
{
    struct arena *const scratch = loader->scratch;
    const char *const or_lifted = setting->may_lift ? ", or \"unlimited\"" : "";
    const char *const form = setting->type == SETTING_SIZE ? "a size such as \"512KiB\" or \"4MiB\""
                             : setting->type == SETTING_DURATION
                                 ? "a duration with a unit (ms, s, m, h, d) such as \"90s\""
                                 : "a whole number";
    int64_t amount;
    if (setting->may_lift && text_equal_nocase(node->text, "unlimited"))
        *value = UNLIMITED;
    else if (!node->text || node->type == NODE_FRACTION || !parse_amount(setting, node->text, &amount))
        node_refuse(loader, node, text_format(scratch, "%s%s", form, or_lifted));
    else if (amount < setting->least || amount > setting->most)
        node_refuse(loader, node,
                    text_format(scratch, "from %s to %s%s",
                                setting_format_amount(scratch, setting, setting->least),
                                setting_format_amount(scratch, setting, setting->most), or_lifted));
    else
        *value = amount;
}

const char *values_read_word(struct loader *loader, const struct texts *choices, const struct node *node)
{
    ARRAY_EACH (choice, choices)
        if (text_equal_nocase(*choice, node->text))
            return *choice;
    return node_error(loader, node, "can't be \"%s\"%s", node->text,
                      loader_suggest(loader, choices, node->text));
}

const char *values_read_text(struct loader *loader, const struct setting *setting, const struct node *node)
{
    const bool is_scalar = node->type == NODE_NUMBER || node->type == NODE_FLAG;
    if (node->type != NODE_STRING && !(is_scalar && setting->takes_any_scalar))
        return node_refuse(loader, node, "a string in double quotes");
    if (!setting->may_be_blank && !node->text[strspn(node->text, " \t\r\n")])
        return node_error(loader, node, "is empty; give it a value or leave it out");
    /* A pattern may look for braces, and a rule test's post may hold them. */
    if (strstr(node->text, "{{") && !setting->takes_braces && setting->type != SETTING_PATTERNS &&
        loader->top_level)
        return node_error(
            loader, node,
            "takes no template, so \"{{\" would stay as it is; only a rule's reply and instructions do. "
            "Write the value out, with a rule for each if it varies");
    if (setting->form)
        return node_in_form(loader, node, setting->form);
    if (setting->choices) {
        const struct texts choices = texts_of_names(setting->choices + !*setting->choices[0]);
        return values_read_word(loader, &choices, node);
    }
    return setting->check ? setting->check(loader, node) : node->text;
}

struct nodes values_read_items(struct loader *loader, const struct setting *setting, const struct node *node)
{
    const struct nodes items = node_items(node);
    if (!items.count && setting->needs_items)
        node_error(loader, node, "is an empty list; give it a value or leave it out");
    return items;
}

struct texts values_read_texts(struct loader *loader, const struct setting *setting, const struct node *node)
{
    struct texts texts = {0};
    const struct nodes items = values_read_items(loader, setting, node);
    ARRAY_EACH (item, &items) {
        const char *const text = values_read_text(loader, setting, item);
        if (text)
            texts_add(loader->arena, &texts, text);
    }
    return texts;
}

static void read_value(struct loader *loader, const struct setting *setting, const struct node *node,
                       void *value)
{
    switch (setting->type) {
    case SETTING_FLAG:
        *(bool *)value = text_equal_nocase(node->text, "true");
        if (!*(bool *)value && !text_equal_nocase(node->text, "false"))
            node_refuse(loader, node, "true or false");
        break;
    case SETTING_CHOICE:
        *(int *)value = names_find(setting->choices, values_read_text(loader, setting, node));
        break;
    case SETTING_TEXT:
        *(const char **)value = values_read_text(loader, setting, node);
        break;
    case SETTING_TEXTS:
    case SETTING_PATTERNS:
        *(struct texts *)value = values_read_texts(loader, setting, node);
        break;
    case SETTING_GROUP:
        values_read_group(loader, setting->members, node, value);
        break;
    case SETTING_GROUPS:
        *(const struct node **)value = node;
        break;
    default:
        read_amount(loader, setting, node, value);
    }
}

static void read_default(struct loader *loader, const struct setting *setting, const struct node *group,
                         void *value)
{
    struct node implied = {
        .type = NODE_STRING, .name = setting->name, .place = group->place, .text = setting->fallback};
    if (setting->required) {
        LOADER_ERROR(loader, group->place, "%s is required in %s", setting->name, group->name);
    } else if (setting->type == SETTING_GROUP && !setting->all_or_nothing) {
        implied.type = NODE_GROUP;
        read_value(loader, setting, &implied, value);
    } else if (setting->fallback && setting->type == SETTING_TEXTS) {
        *(struct texts *)value = texts_split(loader->arena, setting->fallback, ", ");
    } else if (setting->fallback) {
        read_value(loader, setting, &implied, value);
    }
}

static bool takes_key(const struct setting *table, const char *key)
{
    for (const struct setting *row = table; row->name; row++) {
        const char *const rest = text_after(key, row->name);
        if (is_secret(row) ? text_equal(rest, "_file") || text_equal(rest, "_env") : text_equal(rest, ""))
            return true;
    }
    return false;
}

/* The name of a group where the key would be right: one of the table's own, or with any_depth one below. */
static const char *home_of(const struct setting *table, const char *key, bool any_depth)
{
    for (const struct setting *row = table; row->name; row++) {
        if (row->members && takes_key(row->members, key))
            return row->name;
        const char *const home = row->members && any_depth ? home_of(row->members, key, true) : NULL;
        if (home)
            return home;
    }
    return NULL;
}

static const char *advise(struct loader *loader, const struct setting *table, const char *key)
{
    SCOPED_ARENA(arena);
    struct texts keys = {0};
    for (const struct setting *row = table; row->name; row++) {
        const struct texts more = setting_keys(arena, row);
        texts_include_all(arena, &keys, &more);
    }
    const char *home = home_of(table, key, false);
    if (!home && loader->top_level && settings_find(loader->top_level, key))
        return "; it belongs at the top level of the main file";
    if (!home && loader->top_level && !texts_nearest(&keys, key))
        home = home_of(loader->top_level, key, true);
    return home ? text_format(loader->scratch, "; it belongs in %s", home)
                : loader_suggest(loader, &keys, key);
}

static void refuse_key(struct loader *loader, const struct setting *table, const struct node *group,
                       const struct node *member)
{
    for (const struct setting *row = table; row->name; row++)
        if (is_secret(row) && text_starts(member->name, row->name) &&
            strlen(member->name) <= strlen(row->name) + 1) {
            secrets_refuse_inline(loader, row, member);
            return;
        }
    LOADER_ERROR(loader, member->place, "unknown setting \"%s\" in %s%s", member->name, group->name,
                 advise(loader, table, member->name));
}

bool values_read_group(struct loader *loader, const struct setting *table, const struct node *group,
                       void *record)
{
    if (group->type != NODE_GROUP) {
        node_refuse(loader, group, "a group of settings in { }");
        return false;
    }
    ARRAY_EACH (member, &group->children)
        if (!takes_key(table, member->name))
            refuse_key(loader, table, group, member);
    for (const struct setting *row = table; row->name; row++) {
        const struct node *const node = node_member(group, row->name);
        void *const value = (char *)record + row->offset;
        if (is_secret(row))
            secrets_read(loader, row, group, value);
        else if (!node)
            read_default(loader, row, group, value);
        else
            (row->read ? row->read : read_value)(loader, row, node, value);
    }
    return true;
}
