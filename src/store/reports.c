#include "store/reports.h"

#include "store/db/query.h"

json_object *reports_read(struct db *db, struct arena *arena, enum report report)
{
    static const char *const statements[] = {
        [REPORT_JOURNAL] = "journal_status",
        [REPORT_OUTBOX] = "outbox_status",
        [REPORT_OUTBOX_AGE] = "oldest_pending_effect",
        [REPORT_RECOVERY] = "recovery_status",
        [REPORT_WORKLOADS] = "workloads",
        [REPORT_INBOXES] = "inbox_depths",
        [REPORT_TROUBLED_LANES] = "troubled_lanes",
        [REPORT_UNROUTED] = "unrouted_by_sender",
        [REPORT_OVERFLOW] = "overflow_by_owner",
        [REPORT_RULE_HITS] = "rule_hits",
        [REPORT_RESPONSE_TIMES] = "recent_handoff_times",
    };
    const struct rows rows = db_query(db, arena, statements[report], VALUES(db->now));
    return rows_to_json(arena, &rows);
}
