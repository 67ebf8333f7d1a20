#include <inttypes.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/print/table.h"
#include "store/import.h"

/* A log gets a line for each tenth. */
static void show_progress(void *context, int64_t rows_done, int64_t rows)
{
    int64_t *const step_shown = context;
    const bool is_terminal = isatty(STDERR_FILENO);
    const int64_t percent = rows_done * 100 / MAX(rows, 1);
    const int64_t step = is_terminal ? percent : percent / 10;
    if (step == *step_shown)
        return;
    *step_shown = step;
    SCOPED_ARENA(arena);
    const char *const line =
        text_format(arena, "Importing: %" PRId64 "%% of %" PRId64 " rows", percent, rows);
    if (is_terminal)
        print_progress(line);
    else
        fprintf(stderr, "%s\n", line);
}

static void print_report(const struct call *call, json_object *report)
{
    struct table table = {.arena = call->arena};
    TABLE_ROW(&table, "TABLE", "ROWS");
    json_object_object_foreach (json_at(report, "tables"), name, rows)
        TABLE_ROW(&table, name, json_object_get_string(rows));
    table_print(&table);
    putchar('\n');
    print_template(report,
                   "Imported {rows} rows from {file}. Start the replicas, and serve that file no more.");
}

static enum status run(const struct call *call)
{
    const char *const path = call->operands.items[0];
    if (text_empty(path) || text_equal(path, "-"))
        call_misuse(call, "FILE must be the name of a SQLite store");
    const struct store_config *const store = &call_config(call, CONFIG_STORE_ONLY)->store;
    if (!store->url)
        return print_failure(
            "the configuration names no PostgreSQL database; set store.url_file or store.url_env");
    int64_t step_shown = -1;
    const struct import_request request = {path, store->url, store->lease, show_progress, &step_shown};
    struct import import;
    struct error error;
    const bool imported = import_store(call->arena, &request, &import, &error);
    print_progress("");
    if (!imported)
        return print_failure("%s", error.message);
    json_object *const report = json_new_object(call->arena);
    json_put_string(report, "file", path);
    json_put_number(report, "rows", import.rows);
    json_object *const tables = json_put_object(report, "tables");
    ARRAY_EACH (table, &import.tables)
        json_put_number(tables, table->name, table->rows);
    return call_print(call, report, print_report);
}

const struct command import_store_command = {
    .name = "import-store",
    .summary = "Move a SQLite store into PostgreSQL.",
    .usage = "FILE",
    .description =
        "Copies all of FILE, in one transaction, to the database that store.url_file or store.url_env "
        "names. No router may be using either, and the database must hold no data. FILE is only read. "
        "Progress goes to standard error.",
    .options = OPTIONS(OPTION_CONFIG, OPTION_JSON),
    .examples = EXAMPLES({"/var/lib/rj-router/rj-router.db",
                          "Move a stopped router's store to the database in the configuration."}),
    .run = run,
};
