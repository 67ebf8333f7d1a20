#include <malloc.h>

#include "cli/commands.h"
#include "daemon/daemon.h"

enum {
    KEPT_FREE_BYTES = 8 * 1024 * 1024
};

static enum status run(const struct call *call)
{
    const bool dry_run = call_option(call, "dry-run") != NULL;
    const struct config *const config = call_load_config(call, dry_run ? CONFIG_NO_GITHUB : CONFIG_ALL);
    if (!config)
        return STATUS_FAILED;
    /* Else glibc returns the memory of each batch of requests to the kernel, and faults it in again. */
    mallopt(M_TRIM_THRESHOLD, KEPT_FREE_BYTES);
    struct error error;
    return daemon_serve(config, dry_run, &error) ? STATUS_OK : print_failure("%s", error.message);
}

static const struct command_option options[] = {
    OPTION_CONFIG,
    {.name = "dry-run",
     .help = "Route and record in a store of its own, and send nothing. Needs no GitHub credentials."},
    {0},
};

static const struct example examples[] = {
    {"-c rj-router.conf", "Run the router."},
    {"--dry-run", "Only log what the rules would do."},
    {0},
};

const struct command serve_command = {
    .name = "serve",
    .group = GROUP_RUNNING,
    .summary = "Receive webhooks and route them.",
    .description = "Receives GitHub's webhooks, applies the rules, and labels and replies. It stays in the "
                   "foreground and logs to standard error. On SIGTERM it finishes running work and exits.",
    .options = options,
    .examples = examples,
    .run = run,
};
