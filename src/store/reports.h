/* Figures for an operator, as JSON. store/sql/status.sql names the members. */
#pragma once

#include "base/json.h"
#include "store/db.h"

enum report {
    REPORT_JOURNAL,
    REPORT_OUTBOX,
    REPORT_OUTBOX_AGE,
    REPORT_RECOVERY,
    REPORT_WORKLOADS,
    REPORT_INBOXES,
    REPORT_TROUBLED_LANES,
    REPORT_UNROUTED,
    REPORT_OVERFLOW,
    REPORT_RULE_HITS,
    REPORT_RESPONSE_TIMES,
};

/* An array of objects, which must not outlive the connection. */
json_object *reports_read(struct db *db, struct arena *arena, enum report report);
