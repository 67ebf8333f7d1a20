#include "base/file.h"
#include "cli/commands.h"
#include "store/db.h"

static bool copy_store(const char *draft, UNUSED int file, void *db, struct error *error)
{
    print_progress("Copying the store...");
    const bool copied = db_copy(db, draft, error);
    print_progress("");
    return copied;
}

static enum status run(const struct call *call)
{
    const char *const path = call->operands.items[0];
    if (text_empty(path) || text_equal(path, "-"))
        call_misuse(call, "FILE must be the name of a new file");
    const struct config *const config = call_config(call, CONFIG_RULES_ONLY);
    if (config->store.url)
        return print_failure("the store is in PostgreSQL; back it up with pg_dump");
    struct error error;
    struct db *const db = db_open(config->store.path, DB_COPIER, &error);
    const bool made = db && file_create_private_by(path, copy_store, db, &error);
    if (made)
        print_line("Copied %s to %s", config->store.path, path);
    db_close(db);
    return made ? STATUS_OK : print_failure("%s", error.message);
}

const struct command backup_command = {
    .name = "backup",
    .summary = "Make a consistent copy of the store.",
    .usage = "FILE",
    .description =
        "Copies the store as it is at one moment, without holding up a running router. FILE must not "
        "exist. It appears whole or not at all, and only you can read it. To restore it, stop the "
        "router and point store.path at the copy. For a store in PostgreSQL, use pg_dump.",
    .options = OPTIONS(OPTION_CONFIG),
    .examples = EXAMPLES(
        {"/var/backups/rj-router-monday.db", "Copy the store, whether or not the router is running."}),
    .run = run,
};
