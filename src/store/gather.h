/*
 * SQLite writes its log with two system calls a page. This file system for SQLite gathers them, and passes
 * them on before any sync or read. It needs synchronous = FULL, under which readers learn of a commit only
 * after its sync.
 */
#pragma once

/* The name to open a database with. */
const char *gather_file_system(void);
