#include "admin/status.h"

static void put_row(struct round *round, struct api_call *call, const char *key, const char *statement)
{
    const struct row row = db_first(round->db, call->arena, statement, NO_VALUES);
    row_to_json(call->arena, &row, json_put_object(call->result, key));
}

void status_read(struct round *round, struct api_call *call)
{
    json_put_string(call->result, "version", PACKAGE_VERSION);
    put_row(round, call, "journal", "journal_status");
    put_row(round, call, "outbox", "outbox_status");
}
