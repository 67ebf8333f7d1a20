#include "store/board.h"

#include <inttypes.h>
#include <string.h>

#include "store/db/query.h"

#define MERGE_SHOWN_FOR DAY

const char *const stage_names[] = {"waiting",      "at_work", "in_checks", "in_review",
                                   "needs_person", "merged",  NULL};

struct board board_read(struct db *db, struct arena *arena, int stage, int64_t cursor, int64_t limit)
{
    const struct rows rows =
        db_query(db, arena, "board", VALUES(db->now - MERGE_SHOWN_FOR, stage, cursor, limit ? limit + 1 : 0));
    struct board board = {0};
    int64_t last[STAGE_COUNT] = {0};
    for (int passes = 1; limit && rows.count && db_prefetch(db, &passes);)
        ARRAY_EACH (row, &rows)
            db_first(db, arena, "handoff_of_serial", VALUES(row_number(row, "serial")));
    ARRAY_EACH (row, &rows) {
        const int64_t at = row_number(row, "stage"), serial = row_number(row, "serial");
        struct board_column *const column = &board.columns[at];
        if (!serial) {
            column->total += row_number(row, "total");
        } else if ((int64_t)column->chains.count == limit) {
            column->next = last[at];
        } else {
            const struct row first = db_first(db, arena, "handoff_of_serial", VALUES(serial));
            texts_add(arena, &column->chains, row_text(&first, "id"));
            last[at] = serial;
        }
    }
    db_end_prefetch(db);
    return board;
}

struct thread_keys board_pulls(struct db *db, struct arena *arena, const char *chain)
{
    return threads_keys(db, arena, "pulls_of_chain", VALUES(chain));
}

static const char *hour_of(struct arena *arena, int64_t time)
{
    return text_format(arena, "%013" PRId64, time - time % HOUR);
}

const char *board_tally_name(struct arena *arena, const struct measurement *measurement, int64_t hour)
{
    return text_format(arena, "%s%s%s %s", hour ? hour_of(arena, hour) : "", hour ? " " : "",
                       measure_names[measurement->measure], measurement->agent);
}

struct measurements board_measurements(struct db *db, struct arena *arena, int64_t since)
{
    const struct rows rows = since ? db_query(db, arena, "measures_since", VALUES(hour_of(arena, since)))
                                   : db_query(db, arena, "measures_in_all", NO_VALUES);
    struct measurements all = {0};
    ARRAY_EACH (row, &rows) {
        const char *const name = row_text(row, "name"), *const space = strchrnul(name, ' ');
        const int measure = names_find(measure_names, text_slice(arena, name, (size_t)(space - name)));
        if (measure >= 0 && *space)
            *ARRAY_ADD(arena, &all) =
                (struct measurement){space + 1, (enum measure)measure, row_number(row, "amount")};
    }
    return all;
}

void board_prune(struct db *db)
{
    SCOPED_ARENA(arena);
    db_change(db, "prune_measures", VALUES(hour_of(arena, db->now - MEASURES_KEPT)));
}
