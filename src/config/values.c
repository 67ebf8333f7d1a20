#include "config/values.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "config/secrets.h"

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

static void read_flag(struct loader *loader, const struct node *node, bool *value)
{
    *value = text_equal_nocase(node->text, "true");
    if (!*value && !text_equal_nocase(node->text, "false"))
        node_refuse(loader, node, "true or false");
}

const char *values_read_word(struct loader *loader, const struct texts *choices, const struct node *node)
{
    ARRAY_EACH (choice, choices)
        if (text_equal_nocase(*choice, node->text))
            return *choice;
    loader_error(loader, node->place, "%s can't be \"%s\"%s", node->name, node->text,
                 loader_suggest(loader, choices, node->text));
    return NULL;
}

const char *values_read_text(struct loader *loader, const struct setting *setting, const struct node *node)
{
    const bool is_scalar = node->type == NODE_NUMBER || node->type == NODE_FLAG;
    if (node->type != NODE_STRING && !(is_scalar && setting->takes_any_scalar)) {
        node_refuse(loader, node, "a string in double quotes");
        return NULL;
    }
    if (!setting->may_be_blank && !node->text[strspn(node->text, " \t\r\n")]) {
        loader_error(loader, node->place, "%s is empty; give it a value or leave it out", node->name);
        return NULL;
    }
    if (setting_refuses_template(loader, setting, node))
        return NULL;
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
        loader_error(loader, node->place, "%s is an empty list; give it a value or leave it out", node->name);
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
        read_flag(loader, node, value);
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
        loader_error(loader, group->place, "%s is required in %s", setting->name, group->name);
    } else if (setting->type == SETTING_GROUP && !setting->all_or_nothing) {
        implied.type = NODE_GROUP;
        read_value(loader, setting, &implied, value);
    } else if (setting->fallback && setting->type == SETTING_TEXTS) {
        *(struct texts *)value = texts_split(loader->arena, setting->fallback, ", ");
    } else if (setting->fallback) {
        read_value(loader, setting, &implied, value);
    }
}

static bool is_secret(const struct setting *setting)
{
    return setting->type == SETTING_SECRET || setting->type == SETTING_SECRETS;
}

static struct texts keys_of(struct arena *arena, const struct setting *table)
{
    struct texts keys = {0};
    for (; table->name; table++) {
        const struct texts more = setting_keys(arena, table);
        ARRAY_EACH (key, &more)
            texts_add(arena, &keys, *key);
    }
    return keys;
}

static bool has_key(const struct texts *keys, const char *name)
{
    ARRAY_EACH (key, keys)
        if (text_equal(*key, name))
            return true;
    return false;
}

/* The name of a group, at most that many levels down, where the key would be right. */
static const char *home_of(struct arena *arena, const struct setting *table, const char *key, int levels)
{
    for (const struct setting *row = table; levels && row->name; row++) {
        if (!row->members)
            continue;
        const struct texts keys = keys_of(arena, row->members);
        const char *const home =
            has_key(&keys, key) ? row->name : home_of(arena, row->members, key, levels - 1);
        if (home)
            return home;
    }
    return NULL;
}

static const char *advise(struct loader *loader, const struct setting *table, const struct texts *keys,
                          const char *key)
{
    enum {
        ALL_LEVELS = -1
    };
    SCOPED_ARENA(arena);
    const char *home = home_of(arena, table, key, 1);
    if (!home && !loader->reads_tests && settings_find(settings, key))
        return "; it belongs at the top level of the main file";
    if (!home && !loader->reads_tests && !texts_nearest(keys, key))
        home = home_of(arena, settings, key, ALL_LEVELS);
    return home ? text_format(loader->scratch, "; it belongs in %s", home)
                : loader_suggest(loader, keys, key);
}

static void refuse_key(struct loader *loader, const struct setting *table, const struct texts *keys,
                       const struct node *group, const struct node *member)
{
    for (const struct setting *row = table; row->name; row++)
        if (is_secret(row) && text_starts(member->name, row->name) &&
            strlen(member->name) <= strlen(row->name) + 1) {
            secrets_refuse_inline(loader, row, member);
            return;
        }
    loader_error(loader, member->place, "unknown setting \"%s\" in %s%s", member->name, group->name,
                 advise(loader, table, keys, member->name));
}

static void check_keys(struct loader *loader, const struct setting *table, const struct node *group)
{
    SCOPED_ARENA(arena);
    const struct texts keys = keys_of(arena, table);
    ARRAY_EACH (member, &group->children)
        if (!has_key(&keys, member->name))
            refuse_key(loader, table, &keys, group, member);
}

bool values_read_group(struct loader *loader, const struct setting *table, const struct node *group,
                       void *record)
{
    if (group->type != NODE_GROUP) {
        node_refuse(loader, group, "a group of settings in { }");
        return false;
    }
    check_keys(loader, table, group);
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
