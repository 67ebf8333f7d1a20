/* Moves a SQLite store into PostgreSQL. */
#pragma once

#include "store/db.h"

struct import_request {
    const char *file, *url;
    int64_t lease; /* a replica that was seen within it is live */
    /* Called after each batch. */
    void (*progress)(void *context, int64_t rows_done, int64_t rows);
    void *context;
};

struct imported_table {
    const char *name;
    int64_t rows;
};

struct import {
    ARRAY(struct imported_table) tables;
    int64_t rows;
};

/* All or nothing. Refuses a file in use, and a database with data or live replicas. The file is only read. */
bool import_store(struct arena *arena, const struct import_request *request, struct import *result,
                  struct error *error);
