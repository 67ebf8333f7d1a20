#include "config/settings.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "config/node.h"

const char *const setting_type_names[] = {
    "true or false", "number", "duration", "size",  "word",   "string", "strings",
    "patterns",      "secret", "secrets",  "group", "groups", NULL,
};

const struct setting *settings_find(const struct setting *table, const char *name)
{
    for (; table->name; table++)
        if (text_equal(table->name, name))
            return table;
    return NULL;
}

struct texts setting_keys(struct arena *arena, const struct setting *setting)
{
    struct texts keys = {0};
    if (setting->type == SETTING_SECRET || setting->type == SETTING_SECRETS) {
        texts_add(arena, &keys, text_format(arena, "%s_file", setting->name));
        texts_add(arena, &keys, text_format(arena, "%s_env", setting->name));
    } else {
        texts_add(arena, &keys, setting->name);
    }
    return keys;
}

bool setting_refuses_template(struct loader *loader, const struct setting *setting, const struct node *node)
{
    /* A pattern may look for braces, and a rule test's post may hold them. */
    if (setting->type == SETTING_PATTERNS || loader->reads_tests || text_equal(setting->name, "reply") ||
        !strstr(node->text, "{{"))
        return false;
    loader_error(
        loader, node->place,
        "%s takes no template, so \"{{\" would stay as it is; only a rule's reply does. Write the value "
        "out, with a rule for each if it varies",
        node->name);
    return true;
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

/* Only texts and amounts need a restart. */
static bool differs(const struct setting *setting, const void *a, const void *b)
{
    if (setting->type == SETTING_TEXT || setting->type == SETTING_SECRET)
        return !text_equal(*(const char *const *)a, *(const char *const *)b);
    return *(const int64_t *)a != *(const int64_t *)b;
}

static void add_changes(struct arena *arena, const struct setting *table, const char *prefix,
                        const char *running, const char *loaded, struct texts *names)
{
    for (const struct setting *row = table; row->name; row++) {
        const char *const name = text_format(arena, "%s%s", prefix, row->name);
        if (row->type == SETTING_GROUP)
            add_changes(arena, row->members, text_format(arena, "%s.", name), running + row->offset,
                        loaded + row->offset, names);
        else if (row->needs_restart && differs(row, running + row->offset, loaded + row->offset))
            texts_add(arena, names, name);
    }
}

struct texts settings_needing_restart(struct arena *arena, const struct config *running,
                                      const struct config *loaded)
{
    struct texts names = {0};
    add_changes(arena, settings, "", (const char *)running, (const char *)loaded, &names);
    return names;
}

static void keep_values(struct arena *arena, const struct setting *table, const char *running, char *loaded)
{
    for (const struct setting *row = table; row->name; row++) {
        const void *const from = running + row->offset;
        void *const to = loaded + row->offset;
        if (row->type == SETTING_GROUP)
            keep_values(arena, row->members, from, to);
        else if (row->needs_restart && (row->type == SETTING_TEXT || row->type == SETTING_SECRET))
            *(const char **)to = text_copy(arena, *(const char *const *)from);
        else if (row->needs_restart)
            *(int64_t *)to = *(const int64_t *)from;
    }
}

void settings_keep_running(struct arena *arena, const struct config *running, struct config *loaded)
{
    keep_values(arena, settings, (const char *)running, (char *)loaded);
}
