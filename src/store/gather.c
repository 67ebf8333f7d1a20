#include "store/gather.h"

#include <pthread.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    /* The most that SQLite's own file system writes at once. */
    CAPACITY = 128 * 1024 - 1
};

/* The methods come first, so that the file's pointer to them leads here. */
struct log {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *plain;
    sqlite3_int64 offset;
    int length;
    char bytes[CAPACITY];
};

static sqlite3_vfs *plain_system, gathering_system;

static struct log *log_of(const sqlite3_file *file)
{
    return (struct log *)file->pMethods;
}

static int pass_on(sqlite3_file *file)
{
    struct log *const log = log_of(file);
    const int length = log->length;
    log->length = 0;
    return length ? log->plain->xWrite(file, log->bytes, length, log->offset) : SQLITE_OK;
}

static int write_log(sqlite3_file *file, const void *bytes, int length, sqlite3_int64 offset)
{
    struct log *const log = log_of(file);
    const bool follows = offset == log->offset + log->length && length <= CAPACITY - log->length;
    const int result = follows ? SQLITE_OK : pass_on(file);
    if (result != SQLITE_OK)
        return result;
    /* It fits now, since no page is over 64 KiB. */
    memcpy(log->bytes + log->length, bytes, (size_t)length);
    log->offset = offset - log->length;
    log->length += length;
    return SQLITE_OK;
}

static int read_log(sqlite3_file *file, void *bytes, int length, sqlite3_int64 offset)
{
    const int result = pass_on(file);
    return result == SQLITE_OK ? log_of(file)->plain->xRead(file, bytes, length, offset) : result;
}

static int sync_log(sqlite3_file *file, int flags)
{
    const int result = pass_on(file);
    return result == SQLITE_OK ? log_of(file)->plain->xSync(file, flags) : result;
}

static int truncate_log(sqlite3_file *file, sqlite3_int64 size)
{
    const int result = pass_on(file);
    return result == SQLITE_OK ? log_of(file)->plain->xTruncate(file, size) : result;
}

static int measure_log(sqlite3_file *file, sqlite3_int64 *size)
{
    const int result = pass_on(file);
    return result == SQLITE_OK ? log_of(file)->plain->xFileSize(file, size) : result;
}

/* What is still gathered belongs to no commit. */
static int close_log(sqlite3_file *file)
{
    struct log *const log = log_of(file);
    file->pMethods = log->plain;
    free(log);
    return file->pMethods->xClose(file);
}

static int open_file(UNUSED sqlite3_vfs *system, const char *name, sqlite3_file *file, int flags,
                     int *granted)
{
    const int result = plain_system->xOpen(plain_system, name, file, flags, granted);
    if (result != SQLITE_OK || !(flags & SQLITE_OPEN_WAL))
        return result;
    struct log *const log = memory_checked(calloc(1, sizeof *log));
    log->plain = file->pMethods;
    log->methods = *log->plain;
    log->methods.xWrite = write_log;
    log->methods.xRead = read_log;
    log->methods.xSync = sync_log;
    log->methods.xTruncate = truncate_log;
    log->methods.xFileSize = measure_log;
    log->methods.xClose = close_log;
    file->pMethods = &log->methods;
    return SQLITE_OK;
}

static void register_system(void)
{
    plain_system = memory_checked(sqlite3_vfs_find(NULL));
    gathering_system = *plain_system;
    gathering_system.zName = "gathering";
    gathering_system.xOpen = open_file;
    sqlite3_vfs_register(&gathering_system, false);
}

const char *gather_file_system(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_system);
    return gathering_system.zName;
}
