#include "config/config.h"

#include <stdatomic.h>
#include <string.h>

#include "base/digest.h"
#include "config/rules.h"
#include "config/secrets.h"
#include "config/values.h"

enum {
    VERSION_DIGITS = 12
};

struct counted_config {
    struct config config;
    struct arena *arena;
    atomic_size_t references;
};

static const struct node *group_or_root(const struct node *root, const char *name)
{
    const struct node *const group = node_member(root, name);
    return group ? group : root;
}

static void check_github(struct loader *loader, const struct node *root)
{
    const struct node *const group = node_member(root, "github");
    const struct node *const app = node_member(group, "app_id");
    const struct node *const key = secrets_source(loader, group, "private_key");
    const struct node *const token = secrets_source(loader, group, "token");
    if (token && (app || key))
        loader_error(loader, token->place,
                     "github takes either an App (app_id and its key) or a token, not both");
    else if (loader->needs != CONFIG_ALL || token || node_member(group, "token") ||
             node_member(group, "private_key"))
        return;
    else if (app && !key)
        loader_error(loader, app->place,
                     "app_id needs the App's key, in private_key_file or private_key_env");
    else if (key && !app)
        loader_error(loader, key->place, "%s needs the App's id, in app_id", key->name);
    else if (!app)
        loader_error(loader, node_place_of(root, "github"),
                     "github needs app_id and private_key_file, or else token_file");
}

static void check_shared_store(struct loader *loader, const struct node *root)
{
    const struct node *const url = secrets_source(loader, node_member(root, "store"), "url");
    if (url && !secrets_source(loader, node_member(root, "admin"), "token"))
        loader_error(
            loader, url->place,
            "%s needs admin.token_file or admin.token_env, or each replica would make a token of its own",
            url->name);
}

/* A value that was refused is zero, and is not blamed again. */
static void check_order(struct loader *loader, const struct node *group, const char *lower_name,
                        int64_t lower, const char *upper_name, int64_t upper)
{
    if (upper && lower > upper)
        loader_error(loader, node_place_of(group, node_member(group, upper_name) ? upper_name : lower_name),
                     "%s is more than %s; raise that too", lower_name, upper_name);
}

static void check_whole(struct loader *loader, const struct node *root)
{
    const struct config *const config = loader->config;
    check_github(loader, root);
    check_shared_store(loader, root);
    check_order(loader, group_or_root(root, "webhook"), "max_body", config->webhook.max_body, "max_buffered",
                config->webhook.max_buffered);
    check_order(loader, group_or_root(root, "outbox"), "retry_min", config->outbox.retry_min, "retry_max",
                config->outbox.retry_max);
    const char *const listen = config->webhook.listen;
    if (listen && text_equal(listen, config->admin.listen) && !text_equal(strrchr(listen, ':'), ":0"))
        loader_error(loader, node_place_of(root, node_member(root, "admin") ? "admin" : "webhook"),
                     "webhook and admin both listen on %s; each needs its own address", listen);
    const struct node *const repositories = node_member(root, "repositories");
    if (repositories && !node_items(repositories).count)
        loader_warn(loader, repositories->place, "repositories is empty, so nothing is routed");
}

static void finish(struct loader *loader)
{
    struct config *const config = loader->config;
    rules_sort(loader);
    struct redactor *const redactor = redactor_new(loader->arena, &config->redact_hosts, &loader->secrets);
    ARRAY_EACH (source, &config->redact_patterns)
        redactor_add_pattern(loader->arena, redactor, *source);
    config->policy.redactor = redactor;
    config->version = digest_of_text(loader->arena, buffer_text(&loader->text), VERSION_DIGITS);
}

static struct counted_config *new_config(const char *path)
{
    static atomic_int_fast64_t loads;
    struct arena *const arena = arena_new();
    struct counted_config *const counted = ARENA_NEW(arena, struct counted_config);
    counted->arena = arena;
    counted->config.path = text_copy(arena, path);
    counted->config.serial = ++loads;
    atomic_init(&counted->references, 1);
    return counted;
}

static bool fill(struct counted_config *counted, enum config_needs needs, struct arena *arena,
                 struct problems *problems)
{
    SCOPED_ARENA(scratch);
    struct config *const config = &counted->config;
    struct loader loader = {
        .arena = counted->arena, .scratch = scratch, .config = config, .needs = needs, .text.arena = scratch};
    const struct node *const root = node_parse_file(&loader, config->path, (struct place){config->path, 0});
    if (root) {
        values_read_group(&loader, settings, root, config);
        check_whole(&loader, root);
    }
    loader_report(&loader, arena, problems);
    if (problems_count_errors(&loader.problems))
        return false;
    finish(&loader);
    return true;
}

const struct config *config_load(struct arena *arena, const char *path, enum config_needs needs,
                                 struct problems *problems)
{
    struct counted_config *const counted = new_config(path);
    if (fill(counted, needs, arena, problems))
        return &counted->config;
    config_release(&counted->config);
    return NULL;
}

const struct config *config_reload(struct arena *arena, const struct config *running, enum config_needs needs,
                                   struct reloading *reloading)
{
    struct counted_config *const counted = new_config(running->path);
    struct config *const config = &counted->config;
    const bool is_valid = fill(counted, needs, arena, &reloading->problems);
    const struct origin origin = config_origin(config);
    reloading->origin = origin_copy(arena, &origin);
    if (!is_valid) {
        config_release(config);
        return NULL;
    }
    reloading->kept = settings_needing_restart(arena, running, config);
    settings_keep_running(counted->arena, running, config);
    return config;
}

struct origin config_origin(const struct config *config)
{
    return (struct origin){config->files, config->rules_files, config->stamp};
}

const struct config *config_load_contact(struct arena *arena, const char *path, enum config_needs needs,
                                         struct problems *problems)
{
    struct counted_config *const counted = new_config(path);
    fill(counted, needs, arena, problems);
    if (counted->config.admin.listen && counted->config.store.path)
        return &counted->config;
    config_release(&counted->config);
    return NULL;
}

const char *config_store_place(struct arena *arena, const struct config *config, bool dry_run)
{
    return dry_run ? text_format(arena, "%s.dry-run", config->store.path)
                   : text_copy(arena, text_or(config->store.url, config->store.path));
}

const struct config *config_retain(const struct config *config)
{
    if (config)
        atomic_fetch_add(&((struct counted_config *)config)->references, 1);
    return config;
}

void config_release(const struct config *config)
{
    struct counted_config *const counted = (struct counted_config *)config;
    if (counted && atomic_fetch_sub(&counted->references, 1) == 1)
        arena_free(counted->arena);
}
