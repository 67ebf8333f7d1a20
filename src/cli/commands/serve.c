#include <malloc.h>

#include "cli/commands.h"
#include "daemon/daemon.h"

enum {
    KEPT_FREE_BYTES = 8 * 1024 * 1024
};

static enum status run(const struct call *call)
{
    const bool dry_run = call_option(call, "dry-run") != NULL;
    const struct config *const config = call_config(call, dry_run ? CONFIG_NO_GITHUB : CONFIG_ALL);
    /* Else glibc returns the memory of each batch of requests to the kernel, and faults it in again. */
    mallopt(M_TRIM_THRESHOLD, KEPT_FREE_BYTES);
    struct error error;
    return daemon_serve(config, dry_run, &error) ? STATUS_OK : print_failure("%s", error.message);
}

const struct command serve_command = {
    .name = "serve",
    .summary = "Receive webhooks and route them.",
    .description = "Receives GitHub's webhooks, applies the rules, and labels and replies. It stays in the "
                   "foreground and logs to standard error. On SIGTERM it finishes running work and exits.",
    .options = OPTIONS(
        OPTION_CONFIG,
        FLAG("dry-run",
             "Route and record in a store of its own, and send nothing. Needs no GitHub credentials.")),
    .examples = EXAMPLES({"-c rj-router.conf", "Run the router."},
                         {"--dry-run", "Only log what the rules would do."}),
    .run = run,
};
