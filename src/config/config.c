#include "config/config.h"

#include <stdatomic.h>
#include <string.h>

#include "base/digest.h"
#include "config/parser.h"
#include "config/rules.h"
#include "config/secrets.h"
#include "config/table.h"
#include "config/values.h"

enum {
    VERSION_DIGITS = 12
};

static void check_github(struct loader *loader, const struct node *root)
{
    const struct node *const group = node_member(root, "github");
    const struct node *const app = node_member(group, "app_id");
    const struct node *const key = secrets_source(loader, group, "private_key");
    const struct node *const token = secrets_source(loader, group, "token");
    if (token && (app || key))
        LOADER_ERROR(loader, token->place,
                     "github takes either an App (app_id and its key) or a token, not both");
    else if (loader->needs != CONFIG_ALL || token || node_member(group, "token") ||
             node_member(group, "private_key"))
        return;
    else if (app && !key)
        LOADER_ERROR(loader, app->place,
                     "app_id needs the App's key, in private_key_file or private_key_env");
    else if (key && !app)
        LOADER_ERROR(loader, key->place, "%s needs the App's id, in app_id", key->name);
    else if (!app)
        LOADER_ERROR(loader, node_place_of(root, "github"),
                     "github needs app_id and private_key_file, or else token_file");
}

/* A value that was refused is zero, and is not reported again. */
static void check_order(struct loader *loader, const struct node *root, const char *group_name,
                        const char *lower_name, int64_t lower, const char *upper_name, int64_t upper)
{
    const struct node *const group = node_member(root, group_name);
    if (group && upper && lower > upper)
        LOADER_ERROR(loader, node_place_of(group, node_member(group, upper_name) ? upper_name : lower_name),
                     "%s is more than %s; raise that too", lower_name, upper_name);
}

static void check_whole(struct loader *loader, const struct node *root)
{
    const struct config *const config = loader->config;
    check_github(loader, root);
    const struct node *const url = secrets_source(loader, node_member(root, "store"), "url");
    if (url && !secrets_source(loader, node_member(root, "admin"), "token"))
        node_error(
            loader, url,
            "needs admin.token_file or admin.token_env, or each replica would make a token of its own");
    check_order(loader, root, "webhook", "max_body", config->webhook.max_body, "max_buffered",
                config->webhook.max_buffered);
    check_order(loader, root, "outbox", "retry_min", config->outbox.retry_min, "retry_max",
                config->outbox.retry_max);
    const char *const listen = config->webhook.listen;
    if (listen && text_equal(listen, config->admin.listen) && !text_equal(strrchr(listen, ':'), ":0"))
        LOADER_ERROR(loader, node_place_of(root, node_member(root, "admin") ? "admin" : "webhook"),
                     "webhook and admin both listen on %s; each needs its own address", listen);
    const struct node *const repositories = node_member(root, "repositories");
    if (repositories && !node_items(repositories).count)
        LOADER_WARN(loader, repositories->place, "repositories is empty, so nothing is routed");
}

static void release(void *object)
{
    struct config *const config = object;
    if (atomic_fetch_sub(&config->references, 1) == 1)
        arena_free(config->arena);
}

const struct config *config_hold(struct arena *arena, const struct config *config)
{
    atomic_fetch_add(&((struct config *)config)->references, 1);
    arena_defer(arena, release, (void *)config);
    return config;
}

/* Gives a config even if there were errors, but then without a version. */
static struct config *load(struct arena *arena, const char *path, enum config_needs needs,
                           struct problems *problems)
{
    static atomic_int_fast64_t loads;
    struct arena *const own = arena_new();
    struct config *const config =
        ARENA_MAKE(own, struct config, .path = text_copy(own, path), .serial = ++loads, .arena = own);
    config_hold(arena, config);

    SCOPED_ARENA(scratch);
    struct loader loader = {
        .arena = own, .scratch = scratch, .config = config, .needs = needs, .top_level = settings};
    const struct node *const root = parser_read_file(&loader, config->path, (struct place){config->path, 0});
    if (root) {
        values_read_group(&loader, settings, root, config);
        check_whole(&loader, root);
    }
    if (!loader_report(&loader, arena, problems))
        return config;
    rules_sort(&loader);
    struct redactor *const redactor = redactor_new(own, &config->redact_hosts, &loader.secrets);
    ARRAY_EACH (source, &config->redact_patterns)
        redactor_add_pattern(own, redactor, *source);
    config->policy.redactor = redactor;
    config->version = digest_of_text(own, buffer_text(&loader.text), VERSION_DIGITS);
    return config;
}

const struct config *config_load(struct arena *arena, const char *path, enum config_needs needs,
                                 struct problems *problems)
{
    const struct config *const config = load(arena, path, needs, problems);
    return config->version ? config : NULL;
}

const struct config *config_load_contact(struct arena *arena, const char *path, enum config_needs needs,
                                         struct problems *problems)
{
    const struct config *const config = load(arena, path, needs, problems);
    return config->admin.listen && config->store.path ? config : NULL;
}

/* Gives each setting that needs a restart its running value, and names those that had changed. */
static void keep_running(struct arena *arena, struct arena *own, const struct setting *table,
                         const char *prefix, const char *running, char *loaded, struct texts *changed)
{
    for (const struct setting *row = table; row->name; row++) {
        const char *const name = text_format(arena, "%s%s", prefix, row->name);
        const void *const from = running + row->offset;
        void *const to = loaded + row->offset;
        if (row->type == SETTING_GROUP)
            keep_running(arena, own, row->members, text_format(arena, "%s.", name), from, to, changed);
        if (!row->needs_restart)
            continue;
        /* Any other setting that needs a restart is an amount. */
        const bool is_text = row->type == SETTING_TEXT || row->type == SETTING_SECRET;
        if (is_text ? !text_equal(*(const char *const *)from, *(const char **)to)
                    : *(const int64_t *)from != *(int64_t *)to)
            texts_add(arena, changed, name);
        if (is_text)
            *(const char **)to = text_copy(own, *(const char *const *)from);
        else
            *(int64_t *)to = *(const int64_t *)from;
    }
}

const struct config *config_reload(struct arena *arena, const struct config *running, enum config_needs needs,
                                   struct reloading *reloading)
{
    struct config *const config = load(arena, running->path, needs, &reloading->problems);
    const bool is_valid = config->version != NULL;
    reloading->origin = origin_copy(arena, &config->origin);
    reloading->kept = (struct texts){0};
    if (is_valid)
        keep_running(arena, config->arena, settings, "", (const char *)running, (char *)config,
                     &reloading->kept);
    return is_valid ? config : NULL;
}
