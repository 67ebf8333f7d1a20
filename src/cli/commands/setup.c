#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "base/pattern.h"
#include "cli/commands.h"
#include "cli/commands/starter.h"
#include "event/kinds.h"

#define DEFAULT_PATH "/webhook"

enum {
    LONGEST_PASTE = 4096,
    LONGEST_APP_NAME = 34,
};

struct setup {
    struct arena *arena;
    struct manifest manifest;
    struct starter starter;
    struct registration app;
};

static void read_webhook_url(const struct call *call, struct setup *setup, const char *url)
{
    static struct fixed_pattern form = {.source = "^https://[\\w.:\\[\\]-]+((?:/+[^\\s?#/]+)*)/*\\z"};
    struct span spans[2];
    if (!pattern_fixed_finds(&form, url, spans, COUNT_OF(spans)))
        call_misuse(call, "the webhook's URL must be like https://HOST/webhook, with no user or query");
    const char *const path =
        text_or(text_slice(setup->arena, url + spans[1].start, spans[1].end - spans[1].start), DEFAULT_PATH);
    setup->manifest.webhook_url = text_format(setup->arena, "%.*s%s", (int)spans[1].start, url, path);
    setup->starter.webhook_path = text_equal(path, DEFAULT_PATH) ? NULL : path;
}

static void read_threads(const struct call *call, struct setup *setup)
{
    struct arena *const arena = call->arena;
    const struct texts known = texts_of_names(thread_kind_names), given = call_options(call, "threads");
    const struct texts names = texts_split(arena, texts_join(arena, &given, ","), ",");
    struct texts *const kinds = &setup->starter.threads;
    ARRAY_EACH (name, &names) {
        const char *const word = text_trim(arena, *name);
        if (given.count && !thread_kind_named(word))
            call_misuse(call, "--threads takes %s, not \"%s\"%s", texts_join(arena, &known, ", "), word,
                        texts_suggest(arena, &known, word, ""));
        texts_include(arena, kinds, word);
    }
    if (!kinds->count && given.count)
        call_misuse(call, "--threads takes at least one of %s", texts_join(arena, &known, ", "));
    if (!kinds->count)
        texts_add(arena, kinds, DISCUSSION->name);

    struct app_needs *const needs = &setup->manifest.needs;
    *needs = app_needs_of(arena, kinds, true);
    if (call_option(call, "dispatch"))
        *ARRAY_ADD(arena, &needs->permissions) = (struct permission){
            "contents", "Contents", "write", "to wake agents by repository_dispatch", false};
    *ARRAY_ADD(arena, &needs->permissions) =
        (struct permission){"metadata", "Metadata", "read", "as every App does", false};
}

static void read_arguments(const struct call *call, struct setup *setup)
{
    static struct fixed_pattern login = {.source = "^\\w[\\w-]*\\z"};
    char *const api_url = text_copy(call->arena, call_option(call, "api-url"));
    for (size_t end = api_url ? strlen(api_url) : 0; end && api_url[end - 1] == '/'; end--)
        api_url[end - 1] = '\0';
    const char *const org = call_option(call, "org"), *const name = call_option(call, "name");
    setup->manifest = (struct manifest){
        .api_url = text_or(api_url, "https://api.github.com"),
        .org = org,
        .name = text_or(name, NULL),
        .state = digest_hex(call->arena, digest_random(), 32),
    };
    setup->starter = (struct starter){
        .path = text_or(text_or(call_option(call, "config"), getenv("RJ_ROUTER_CONFIG")), "rj-router.conf"),
        .api_url = api_url,
        .repositories = call_options(call, "repository"),
        .maintainers = call_options(call, "maintainer"),
    };
    if (org && !PATTERN_FITS(&login, org))
        call_misuse(call, "--org takes an organisation's login, such as acme");
    if (name && text_characters(name) > LONGEST_APP_NAME)
        call_misuse(call, "--name takes at most %d characters", LONGEST_APP_NAME);
    read_threads(call, setup);
    read_webhook_url(call, setup, call->operands.items[0]);
}

static void print_invitation(const struct setup *setup)
{
    struct arena *const arena = setup->arena;
    print_line("The App will send these events to %s:", setup->manifest.webhook_url);
    print_line("  %s", texts_join(arena, &setup->manifest.needs.events, ", "));
    print_line("It asks for:");
    ARRAY_EACH (permission, &setup->manifest.needs.permissions)
        print_line("  %-23s %s", text_format(arena, "%s: %s", permission->title, permission->level),
                   permission->purpose);
    printf("\n1. Sign in to GitHub in a browser, on any machine.\n");
    printf("2. Paste this whole line into that browser's address bar:\n\n%s\n\n",
           manifest_page_url(setup->arena, &setup->manifest));
    print_line("3. Continue to GitHub, and create the App there. If GitHub says \"We didn't find an App "
               "Manifest\",");
    print_line("   finish signing in, go back to the first tab and continue again.");
    print_line("4. The browser ends at " MANIFEST_REDIRECT "?code=..., which does not load.");
}

/* Asks until a code works, so that a bad paste does not lose the App. False at the end of the input. */
static bool obtain_app(struct setup *setup)
{
    /* From the request for the key to the end, neither Ctrl-C nor a lost terminal stops the command. */
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ};
    sigset_t interruptions;
    sigemptyset(&interruptions);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaddset(&interruptions, signals[i]);
    for (;;) {
        print_line("Paste that address here:");
        fflush(stdout);
        char line[LONGEST_PASTE];
        if (!fgets(line, sizeof line, stdin))
            return false;
        const char *const pasted = text_trim(setup->arena, line);
        if (text_empty(pasted))
            continue;
        struct error error;
        const char *const code = manifest_read_code(setup->arena, &setup->manifest, pasted, &error);
        sigprocmask(SIG_BLOCK, &interruptions, NULL);
        if (code && manifest_convert(setup->arena, &setup->manifest, code, &setup->app, &error))
            return true;
        print_failure("%s", error.message);
        sigprocmask(SIG_UNBLOCK, &interruptions, NULL);
    }
}

static void take_defaults_from_owner(struct setup *setup)
{
    const char *const owner = text_or(setup->app.owner, setup->manifest.org);
    /* "*" is safe: a private App can be installed only on its owner's repositories. */
    if (!setup->starter.repositories.count)
        texts_add(setup->arena, &setup->starter.repositories,
                  owner ? text_format(setup->arena, "%s/*", owner) : "*");
    if (setup->app.owner_is_user)
        texts_include(setup->arena, &setup->starter.maintainers, owner);
}

static void print_next_steps(const struct setup *setup, bool secret_is_ours)
{
    const char *const path = setup->starter.path;
    print_line("Next:");
    if (secret_is_ours)
        print_line("- GitHub made no webhook secret. On the App's settings page, set it to the line in %s.",
                   setup->starter.secret_path);
    if (!setup->starter.maintainers.count)
        print_line("- Put your login in maintainers, in %s. Until then no post counts.", path);
    const struct thread_kind *const first = thread_kind_named(setup->starter.threads.items[0]);
    print_line("- Install the App on %s:", texts_has(&setup->starter.threads, DISCUSSION->name)
                                               ? "repositories that have Discussions switched on"
                                               : "your repositories");
    print_line("    %s/installations/new", text_or(setup->app.url, "THE-APP'S-PAGE"));
    print_line("- Have your proxy pass %s to 127.0.0.1:8080, with the same path.",
               setup->manifest.webhook_url);
    print_line("- Start the router, as a service or with: " PACKAGE_NAME " serve -c %s", path);
    print_line("- Open a new %s. It is labelled \"triage\" and answered.", first->noun);
    print_line("- Follow it on the dashboard, at http://127.0.0.1:8081/ on this machine. Its token is in");
    print_line("  rj-router.db.admin-token, which the router writes beside its store when it first starts.");
}

static enum status run(const struct call *call)
{
    struct setup setup = {.arena = call->arena};
    read_arguments(call, &setup);
    starter_prepare(call, &setup.starter);
    print_invitation(&setup);

    if (!obtain_app(&setup))
        call_fail(call, "the input ended, and nothing was written. If you created the App, run setup "
                        "again within the hour and paste the code alone");

    const bool secret_is_ours = !setup.app.webhook_secret;
    if (secret_is_ours)
        setup.app.webhook_secret = digest_hex(call->arena, digest_random(), 64);
    take_defaults_from_owner(&setup);
    const bool written = starter_write(call->arena, &setup.starter, &setup.app);
    if (written)
        print_line("Registered App %s. Wrote %s, with app.pem and webhook.secret beside it.",
                   setup.app.app_id, setup.starter.path);
    print_next_steps(&setup, secret_is_ours);
    return written ? STATUS_OK : STATUS_FAILED;
}

const struct command setup_command = {
    .name = "setup",
    .summary = "Register a GitHub App, and write a configuration for it.",
    .usage = "WEBHOOK-URL",
    .description = "Prints an address to open in a browser on any machine, and reads the address that the "
                   "browser ends at from standard input. It then writes the App's key, the webhook's secret "
                   "and a starter configuration, for your user alone to read. It replaces no file.",
    .options = OPTIONS(
        {"config", "FILE", "The configuration to write. By default $RJ_ROUTER_CONFIG, else ./rj-router.conf.",
         .letter = 'c'},
        OPTION("org", "LOGIN", "The organisation that is to own the App. By default, you do."),
        OPTION("name", "NAME", "The App's name. By default GitHub's page asks for one."),
        OPTION("repository", "OWNER/NAME",
               "A repository to serve; may be repeated. By default all of the owner's."),
        OPTION("maintainer", "LOGIN", "A person to trust, besides a user who owns the App; may be repeated."),
        OPTION("threads", "KINDS",
               "What to serve, with commas between: discussion, issue, pull_request. By default discussion."),
        FLAG("dispatch", "Also ask for Contents: write, to wake agents by repository_dispatch."),
        OPTION("api-url", "URL", "GitHub's API; https://HOST/api/v3 for Enterprise Server.")),
    .examples = EXAMPLES({"https://router.example.org/webhook", "Register an App for your own account."},
                         {"https://router.example.org/webhook --org acme --maintainer octocat",
                          "Register one for an organisation."},
                         {"https://router.example.org/webhook --threads issue,pull_request",
                          "Register one for issues and pull requests."}),
    .run = run,
};
