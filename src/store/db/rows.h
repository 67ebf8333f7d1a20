/* What a statement gives, whatever the engine. */
#pragma once

#include "base/json.h"
#include "base/values.h"

struct row {
    bool found;
    const struct texts *columns;
    const struct value *cells;
};

NAMED_ARRAY(rows, struct row);

/* NULL reads as 0. Naming a column that the statement lacks is a bug. */
int64_t row_number(const struct row *row, const char *column);
const char *row_text(const struct row *row, const char *column);

/*
 * An array with an object for each row, which must not outlive the connection. NULL is left out. A name
 * decides the form: NAME_at is a time, and is_NAME becomes the flag NAME.
 */
json_object *rows_to_json(struct arena *arena, const struct rows *rows);
