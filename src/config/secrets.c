#include "config/secrets.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/pattern.h"
#include "config/checks.h"
#include "config/credentials.h"

enum {
    LARGEST_SECRET = 64 * 1024
};

void secrets_refuse_inline(struct loader *loader, const struct setting *setting, const struct node *node)
{
    loader_error(loader, node->place,
                 "a secret must not stand in the config; name a file that holds it in %s_file, or a variable "
                 "in %s_env",
                 setting->name, setting->name);
}

static const struct node *source_by(struct loader *loader, const struct node *group, const char *name,
                                    const char *way)
{
    return node_member(group, text_format(loader->scratch, "%s_%s", name, way));
}

const struct node *secrets_source(struct loader *loader, const struct node *group, const char *name)
{
    const struct node *const file = source_by(loader, group, name, "file");
    return file ? file : source_by(loader, group, name, "env");
}

static bool names_a_source(struct loader *loader, const struct setting *setting, const struct node *item,
                           bool is_file)
{
    static struct fixed_pattern credential = {
        .source = "^(?:whsec_|gh[pousr]_|github_pat_)[\\w+/=]{20,}$|-----BEGIN "};
    static struct fixed_pattern variable = {.source = "^[A-Za-z_]\\w*\\z"};
    if (item->type != NODE_STRING || !*item->text)
        node_refuse(loader, item, is_file ? "a file's name" : "a variable's name");
    else if (check_fits(&credential, item->text))
        secrets_refuse_inline(loader, setting, item);
    else if (!is_file && !check_fits(&variable, item->text))
        loader_error(loader, item->place, "%s takes a variable's name: letters, digits and _, without a $",
                     item->name);
    else
        return true;
    return false;
}

/* A credential that systemd passes under the same name stands for a file that the service may not read. */
static const char *locate(struct loader *loader, const char *name)
{
    const char *const folder = getenv("CREDENTIALS_DIRECTORY");
    const char *const copy = text_empty(folder) ? NULL : text_format(loader->arena, "%s/%s", folder, name);
    if (copy && !strchr(name, '/') && access(copy, F_OK) == 0)
        return copy;
    return loader_path(loader, loader->config->path, name);
}

static char *from_file(struct loader *loader, const char *name, struct error *error)
{
    const char *const path = locate(loader, name);
    loader_note_file(loader, path);
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        error_set(error, "%s is %s", path,
                  S_ISDIR(status.st_mode) ? "a directory, not a file" : "not a regular file");
        return NULL;
    }
    return file_read_text(loader->arena, path, LARGEST_SECRET, error);
}

static char *from_variable(struct loader *loader, const char *name, struct error *error)
{
    char *const secret = text_copy(loader->arena, getenv(name));
    if (!secret)
        error_set(error, "the variable %s is not set", name);
    return secret;
}

static const char *fetch(struct loader *loader, const struct setting *setting, const struct node *item,
                         bool is_file)
{
    struct error error;
    char *const secret = (is_file ? from_file : from_variable)(loader, item->text, &error);
    if (!secret) {
        loader_error(loader, item->place, "%s: %s", item->name, error.message);
        return NULL;
    }
    for (size_t length = strlen(secret); length && strchr("\r\n", secret[length - 1]);)
        secret[--length] = '\0';
    const struct node found = {.type = NODE_STRING,
                               .name = text_format(loader->scratch, "%s \"%s\"", item->name, item->text),
                               .place = item->place,
                               .text = secret};
    if (!secret[strspn(secret, " \t")]) {
        loader_error(loader, item->place, "%s is empty", found.name);
        return NULL;
    }
    texts_add(loader->scratch, &loader->secrets, secret);
    return setting->check(loader, &found);
}

/* Random, so that a config loaded without its secrets still lets nobody in. */
static const char *stand_in(struct loader *loader)
{
    return digest_hex(loader->arena, digest_random(), 64);
}

static bool is_needed(const struct loader *loader, const struct setting *setting)
{
    return loader->needs == CONFIG_STORE_ONLY ? setting->check == credentials_check_database_url
                                              : loader->needs != CONFIG_RULES_ONLY;
}

static struct texts read_source(struct loader *loader, const struct setting *setting,
                                const struct node *source, bool is_file)
{
    struct texts secrets = {0};
    const struct nodes items = node_items(source);
    if (!items.count || (setting->type == SETTING_SECRET && items.count > 1)) {
        loader_error(loader, source->place, "%s must name %s", source->name,
                     items.count ? "only one source" : "a source");
        return secrets;
    }
    ARRAY_EACH (item, &items) {
        if (!names_a_source(loader, setting, item, is_file) ||
            (setting->github_credential && loader->needs != CONFIG_ALL))
            continue;
        const char *const secret =
            is_needed(loader, setting) ? fetch(loader, setting, item, is_file) : stand_in(loader);
        if (secret)
            texts_add(loader->arena, &secrets, secret);
    }
    return secrets;
}

void secrets_read(struct loader *loader, const struct setting *setting, const struct node *group, void *value)
{
    const struct node *const file = source_by(loader, group, setting->name, "file");
    const struct node *const variable = source_by(loader, group, setting->name, "env");
    struct texts secrets = {0};
    if (file && variable)
        loader_error(loader, variable->place, "%s and %s are both set; keep one", file->name, variable->name);
    else if (file || variable)
        secrets = read_source(loader, setting, file ? file : variable, file != NULL);
    else if (setting->required && !is_needed(loader, setting))
        texts_add(loader->arena, &secrets, stand_in(loader));
    else if (setting->required && !node_member(group, setting->name))
        loader_error(loader, group->place, "%s_file or %s_env is required in %s", setting->name,
                     setting->name, group->name);

    if (setting->type == SETTING_SECRETS)
        *(struct texts *)value = secrets;
    else if (secrets.count)
        *(const char **)value = secrets.items[0];
}

const char *secrets_check_pattern(struct loader *loader, const struct node *node)
{
    struct error error;
    const struct pattern *const pattern = pattern_compile(loader->scratch, node->text, &error);
    if (!pattern)
        loader_error(loader, node->place, "%s is not a valid regular expression: %s", node->name,
                     error.message);
    else if (pattern_find(pattern, "", 0, 0, NULL, 0) != PATTERN_ABSENT)
        loader_error(loader, node->place,
                     "%s has a pattern that matches the empty text; make it need at least one character",
                     node->name);
    else
        return node->text;
    return NULL;
}
