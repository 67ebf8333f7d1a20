#include "store/sweeps.h"

#include "base/clock.h"
#include "store/db/query.h"

/* Well over the time by which a sweep reads back, so that no row that it lists is stored before the older
 * mark. */
#define MARKS_APART (15 * MINUTE)

struct sweep_state sweeps_state(struct db *db, int64_t replica)
{
    SCOPED_ARENA(arena);
    const struct row row = db_first(db, arena, "sweep_state", VALUES(replica));
    return (struct sweep_state){row_number(&row, "created_at"), row_number(&row, "read_to"),
                                row_number(&row, "due_at"),     row_number(&row, "blocked_until"),
                                row_number(&row, "last_event"), row_number(&row, "taken")};
}

void sweeps_assign(struct db *db, int64_t replica, int64_t due_at)
{
    db_change(db, "assign_sweep", VALUES(replica, due_at));
}

void sweeps_fail(struct db *db, const char *cause, int64_t blocked_until)
{
    db_change(db, "fail_sweep", VALUES(cause, blocked_until));
}

void sweeps_note_hook(struct db *db, bool is_down)
{
    db_change(db, "set_hook_is_down", VALUES(is_down));
}

bool sweeps_hook_is_down(struct db *db)
{
    return db_number(db, "hook_is_down", NO_VALUES);
}

int64_t sweeps_finish(struct db *db, int64_t recovered)
{
    db_change(db, "finish_sweep", VALUES(db->now, recovered));
    return db_number(db, "count_wanted", NO_VALUES);
}

void sweeps_add_missed(struct db *db, const struct missed *missed, bool was_accepted)
{
    db_change(db, "add_missed",
              VALUES(missed->guid, missed->attempt_id, missed->event, missed->delivered_at, was_accepted,
                     missed->repository_id, missed->action));
}

bool sweeps_note_hint(struct db *db, const struct missed *missed)
{
    return db_count_changes(db, "add_missed_hint",
                            VALUES(missed->guid, missed->attempt_id, missed->event, missed->delivered_at)) >
           0;
}

int64_t sweeps_end_listing(struct db *db, int64_t read_to, int64_t last_event, int64_t forget_before)
{
    db_change(db, "drop_stored_missed", NO_VALUES);
    db_change(db, "move_marks", VALUES(last_event, read_to, read_to - MARKS_APART));
    db_change(db, "forget_missed", VALUES(forget_before));
    db_change(db, "set_read_to", VALUES(read_to));
    return db_number(db, "count_accepted_missed", NO_VALUES);
}

struct missed sweeps_next_missed(struct db *db, struct arena *arena, const struct missed *after)
{
    const struct row row = db_first(db, arena, "next_missed", VALUES(after->delivered_at, after->attempt_id));
    return (struct missed){
        row_text(&row, "guid"),           row_text(&row, "event"),
        row_number(&row, "attempt_id"),   row_number(&row, "delivered_at"),
        .asks = row_number(&row, "asks"), .was_passed_over = row_number(&row, "passed_in") != 0};
}

void sweeps_save_missed(struct db *db, const struct missed *missed, enum missed_state state)
{
    static const char *const names[] = {
        [MISSED_WANTED] = "wanted", [MISSED_STORED] = "stored", [MISSED_LOST] = "lost"};
    db_change(db, "set_missed", VALUES(missed->guid, names[state], missed->asks));
}
