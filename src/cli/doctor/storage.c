/* The store, opened only as a reader, so that a running router is not disturbed. */
#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "cli/doctor/checks.h"
#include "store/db.h"

#define MIB (UINT64_C(1024) * 1024)
#define LEAST_ROOM (16 * MIB)
#define AMPLE_ROOM (256 * MIB)

static void check_modes(struct doctor *doctor, const char *path)
{
    static const char *const endings[] = {"", "-wal", "-shm"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        const char *const file = text_format(doctor->arena, "%s%s", path, endings[i]);
        struct stat status;
        if (stat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_mode & (S_IRWXG | S_IRWXO))
            REPORT_FAILED(doctor, CHECK_STORE, "make it private with \"chmod 600\"",
                          "%s has mode %03o, so other users can open it", file, status.st_mode & ACCESSPERMS);
    }
}

static void check_room(struct doctor *doctor, const char *path, uint64_t size)
{
    struct statvfs disk;
    if (statvfs(path, &disk) != 0 && statvfs(dirname(text_copy(doctor->arena, path)), &disk) != 0)
        return; /* a missing folder is reported with the configuration */
    const uint64_t room = (uint64_t)disk.f_bavail * disk.f_frsize;
    const enum grade grade = room < LEAST_ROOM              ? GRADE_FAILED
                             : room < MAX(AMPLE_ROOM, size) ? GRADE_WARNING
                                                            : GRADE_OK;
    report(doctor, CHECK_STORE, grade,
           grade == GRADE_OK ? NULL : "free or add space, or shorten store.retention",
           "its disk has %" PRIu64 " MiB free, and it takes %" PRIu64 " MiB", room / MIB,
           (size + MIB - 1) / MIB);
}

static void check_format(struct doctor *doctor, const char *place, const char *fix)
{
    struct error error;
    struct db *const db = db_open(place, DB_READER, &error);
    if (db)
        REPORT_OK(doctor, CHECK_STORE, "%s%s is readable, and in this version's format",
                  db_is_shared(db) ? "the store " : "", db_place_name(place));
    else if (text_contains(error.message, "older format"))
        REPORT_WARNING(doctor, CHECK_STORE, "start or restart the router", "%s", error.message);
    else
        REPORT_FAILED(doctor, CHECK_STORE, fix, "%s", error.message);
    db_close(db);
}

void storage_check(struct doctor *doctor)
{
    if (doctor->config->store.url) {
        check_format(
            doctor, doctor->config->store.url,
            "see that the database is running, and correct the URL in store.url_file or store.url_env");
        return;
    }
    const char *const path = doctor->config->store.path;
    struct stat status = {0};
    if (stat(path, &status) != 0 && errno == ENOENT) {
        REPORT_SKIPPED(doctor, CHECK_STORE, "%s does not exist yet; \"rj-router serve\" creates it", path);
    } else {
        check_modes(doctor, path);
        check_format(doctor, path,
                     "run doctor as the router's user and with its version; else correct store.path, or "
                     "restore a backup");
    }
    check_room(doctor, path, (uint64_t)status.st_size);
}
