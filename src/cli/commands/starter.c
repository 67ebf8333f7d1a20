#include "cli/commands/starter.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "event/kinds.h"

static const char sample[] = {
#include "conf/starter.conf.inc"
};

static const char *replace(struct arena *arena, const char *text, const char *old, const char *new)
{
    const char *const at = strstr(text, old);
    if (!at)
        abort(); /* the sample that was built in no longer has the line */
    return text_format(arena, "%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

/* As a list in libconfig's syntax, which is JSON's for any text that a setting takes. */
static const char *list_of(struct arena *arena, const struct texts *texts)
{
    json_object *const list = json_new_array(arena);
    ARRAY_EACH (text, texts)
        json_put_string(list, NULL, *text);
    return json_print(arena, list);
}

/* Adds a setting after the given one, unless the value is NULL. */
static const char *add_after(struct arena *arena, const char *text, const char *anchor, const char *name,
                             const char *value)
{
    if (!value)
        return text;
    const char *const quoted = json_print(arena, json_own(arena, json_object_new_string(value)));
    return replace(arena, text, anchor, text_format(arena, "%s %s = %s;", anchor, name, quoted));
}

static const char *compose(struct arena *arena, const struct starter *starter, const char *app_id)
{
    const char *text =
        replace(arena, sample, "app_id = \"1\"", text_format(arena, "app_id = \"%s\"", app_id));
    text = replace(arena, text, " It trusts no account until you name one.", "");
    text = replace(arena, text, "maintainers = []",
                   text_format(arena, "maintainers = %s", list_of(arena, &starter->maintainers)));
    if (starter->repositories.count)
        text = replace(arena, text, "[\"acme/*\"]", list_of(arena, &starter->repositories));
    if (starter->threads.count > 1 || !texts_has(&starter->threads, DISCUSSION->name)) {
        static const char next[] = "# The logins of people";
        text = replace(arena, text, next,
                       text_format(arena, "# The kinds of thread to serve.\nthreads = %s;\n\n%s",
                                   list_of(arena, &starter->threads), next));
        text = replace(arena, text, "This discussion is", "This thread is");
    }
    text = add_after(arena, text, "\"app.pem\";", "api_url", starter->api_url);
    return add_after(arena, text, "\"webhook.secret\";", "path", starter->webhook_path);
}

/* Only the loader knows which values are valid, so a draft is written and loaded. */
static void try_draft(const struct call *call, const struct starter *starter)
{
    struct arena *const arena = call->arena;
    struct error error;
    const char *const draft =
        text_format(arena, "%s.%s", starter->path, digest_hex(arena, digest_random(), 8));
    if (!file_create_private(draft, compose(arena, starter, "1"), &error))
        call_fail(call, "cannot write in %s (%s)", starter->folder, error.message);
    struct problems problems = {0};
    config_load(arena, draft, CONFIG_RULES_ONLY, &problems);
    unlink(draft);
    ARRAY_EACH (problem, &problems)
        if (!problem->is_warning)
            call_fail(call, "%s", problem->message);
}

void starter_prepare(const struct call *call, struct starter *starter)
{
    struct arena *const arena = call->arena;
    const char *const folder = starter->folder = dirname(text_copy(arena, starter->path));
    starter->key_path = text_format(arena, "%s/app.pem", folder);
    starter->secret_path = text_format(arena, "%s/webhook.secret", folder);
    const char *const paths[] = {starter->path, starter->key_path, starter->secret_path};
    const char *const name = basename(text_copy(arena, starter->path));
    if (starter->path[strlen(starter->path) - 1] == '/' || text_equal(name, "app.pem") ||
        text_equal(name, "webhook.secret"))
        call_fail(call, "%s cannot be the configuration's name; try %s/rj-router.conf", starter->path,
                  folder);
    struct stat status;
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (lstat(paths[i], &status) == 0)
            call_fail(call, "%s exists, and setup replaces nothing; choose another folder with -c FILE",
                      paths[i]);
    if (mkdir(folder, S_IRWXU) != 0 && errno != EEXIST)
        call_fail(call, "cannot create %s: %s", folder, strerror(errno));
    try_draft(call, starter);
}

static bool save(struct arena *arena, const char *path, const char *text)
{
    struct error error;
    if (file_create_private(path, text, &error))
        return true;
    print_failure("%s; its content is on standard output, so save it yourself", error.message);
    print_line("Content of %s:", path);
    puts(text_printable(arena, text, true));
    fflush(stdout);
    return false;
}

bool starter_write(struct arena *arena, const struct starter *starter, const struct registration *app)
{
    const bool key = save(arena, starter->key_path, app->private_key);
    const bool secret = save(arena, starter->secret_path, text_format(arena, "%s\n", app->webhook_secret));
    return save(arena, starter->path, compose(arena, starter, app->app_id)) && key && secret;
}
