/* Opening a store, its statements and its transactions. */
#include <sqlite3.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../fixtures.h"
#include "base/clock.h"
#include "base/file.h"
#include "store/db/query.h"
#include "store/db/statements.h"

static struct error error;

/* In a folder of its own, which lasts for the test. */
static const char *new_path(void)
{
    return text_format(test_arena, "%s/store.db", temporary_folder("rj-store é?"));
}

static struct db *open_as(const char *path, enum db_role role)
{
    struct db *const db = db_open(path, role, &error);
    EXPECT_TEXT(db ? "" : error.message, "");
    REQUIRE(db);
    return db;
}

static const char *new_store(void)
{
    const char *const path = new_path();
    db_close(open_as(path, DB_WRITER));
    return path;
}

static const char *refusal(const char *path, enum db_role role)
{
    struct db *const db = db_open(path, role, &error);
    const char *const result = db ? "it opened" : text_copy(test_arena, error.message);
    db_close(db);
    return result;
}

/* As another program would. One that crashes leaves its last changes in the log. */
static void run_sql(const char *path, const char *sql, bool crashes)
{
    sqlite3 *handle;
    REQUIRE(sqlite3_open(path, &handle) == SQLITE_OK);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, crashes, NULL);
    EXPECT_NUMBER(sqlite3_exec(handle, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(handle);
}

static int mode_of(const char *path, const char *ending)
{
    struct stat status;
    return stat(text_format(test_arena, "%s%s", path, ending), &status) ? -1 : (int)(status.st_mode & 0777);
}

struct contents {
    const char *bytes;
    size_t length;
};

/* A missing file is empty. */
static struct contents contents_of(const char *path, const char *ending)
{
    struct contents contents = {0};
    contents.bytes = file_read(test_arena, text_format(test_arena, "%s%s", path, ending), 1 << 24,
                               &contents.length, &error);
    return contents.bytes ? contents : (struct contents){"", 0};
}

static bool same(struct contents a, struct contents b)
{
    return a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0;
}

static void expect_refused_untouched(const char *path, const char *cause)
{
    REQUIRE(chmod(path, 0640) == 0);
    const struct contents file = contents_of(path, ""), log = contents_of(path, "-wal");
    REQUIRE(file.length > 0);
    static const enum db_role roles[] = {DB_WRITER, DB_READER};
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        const char *const message = refusal(path, roles[i]);
        EXPECT_CONTAINS(message, cause);
        EXPECT_CONTAINS(message, path);
        EXPECT(same(contents_of(path, ""), file));
        EXPECT(same(contents_of(path, "-wal"), log));
        EXPECT_NUMBER(mode_of(path, ""), 0640);
    }
}

static int64_t use(struct db *db)
{
    return db_count_changes(db, "add_usage", VALUES("thing", 1));
}

static int64_t uses(struct db *db)
{
    return db_number(db, "recent_usage", VALUES("thing", 0, 100));
}

/* What the driver takes for granted: one statement, with the parameters $1 to $N. */
static const char *fault_of(sqlite3 *handle, const char *sql)
{
    sqlite3_stmt *prepared;
    const char *rest;
    if (sqlite3_prepare_v2(handle, sql, -1, &prepared, &rest) != SQLITE_OK)
        return text_copy(test_arena, sqlite3_errmsg(handle));
    const char *fault = !prepared ? "it is empty" : *rest ? "another statement follows it" : NULL;
    for (int i = 1; i <= sqlite3_bind_parameter_count(prepared); i++)
        if (!sqlite3_bind_parameter_index(prepared, text_format(test_arena, "$%d", i)))
            fault = text_format(test_arena, "it lacks $%d", i);
    if (!fault && strstr(sql, "-- name:"))
        fault = "it runs into the next";
    sqlite3_finalize(prepared);
    return fault;
}

TEST(every_statement_prepares_against_a_fresh_store)
{
    sqlite3 *handle;
    REQUIRE(sqlite3_open(new_store(), &handle) == SQLITE_OK);
    /* Or a misspelt "column" would pass as a string. */
    sqlite3_db_config(handle, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    struct map by_name = {0};
    const struct texts names = statements_read(test_arena, sqlite_driver.name, &by_name);
    EXPECT(names.count > 0);
    ARRAY_EACH (name, &names) {
        const struct statement *const statement = map_get(&by_name, *name);
        const char *const fault = fault_of(handle, statement->sql);
        unit_check(!fault, fault, statement->name, __FILE__, __LINE__);
    }
    EXPECT_CONTAINS(fault_of(handle, "SELECT nought FROM usage"), "no such column");
    EXPECT_TEXT(fault_of(handle, "SELECT $2"), "it lacks $1");
    sqlite3_close(handle);
}

TEST(a_newer_format_is_refused)
{
    for (int crashes = 0; crashes <= 1; crashes++) {
        const char *const path = new_store();
        run_sql(path, "UPDATE rj_router SET format_version = 999", crashes);
        EXPECT_NUMBER(contents_of(path, "-wal").length > 0, crashes);
        expect_refused_untouched(path, "a newer rj-router wrote it (format 999;");
    }
}

TEST(a_store_without_a_sound_version_is_refused)
{
    static const char *const damage[] = {"UPDATE rj_router SET format_version = -1",
                                         "UPDATE rj_router SET format_version = 'one'",
                                         "DELETE FROM rj_router"};
    for (size_t i = 0; i < COUNT_OF(damage); i++) {
        const char *const path = new_store();
        run_sql(path, damage[i], false);
        expect_refused_untouched(path, "its format version is missing or damaged");
    }
}

TEST(another_programs_database_is_refused)
{
    static const char *const schemas[] = {"CREATE TABLE events (id)", "CREATE VIEW one AS SELECT 1",
                                          "PRAGMA journal_mode = WAL; CREATE TABLE notes (id)"};
    for (size_t i = 0; i < COUNT_OF(schemas); i++) {
        const char *const path = new_path();
        run_sql(path, schemas[i], true);
        expect_refused_untouched(path, "another program's tables");
    }
}

TEST(a_file_that_is_no_database_is_refused)
{
    const char *const texts[] = {"x", "port = 1;\n", text_format(test_arena, "%9000s", "text")};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const char *const path = new_path();
        REQUIRE(file_create_private(path, texts[i], &error));
        expect_refused_untouched(path, "not a database");
    }
}

TEST(a_store_that_was_cut_short_is_refused)
{
    const char *const path = new_store();
    REQUIRE(truncate(path, (off_t)contents_of(path, "").length / 2) == 0);
    expect_refused_untouched(path, "malformed");
}

TEST(a_reader_creates_nothing_and_a_writer_no_folder)
{
    const char *const path = new_path();
    EXPECT_CONTAINS(refusal(path, DB_READER), "No such file");
    EXPECT_NUMBER(mode_of(path, ""), -1);
    EXPECT_CONTAINS(refusal(text_format(test_arena, "%s/below", path), DB_WRITER), "No such file");
    REQUIRE(file_create_private(path, "", &error));
    EXPECT_CONTAINS(refusal(path, DB_READER), "it is empty");
    db_close(open_as(path, DB_WRITER));
}

TEST(a_second_writer_is_refused_until_the_first_has_gone)
{
    const char *const path = new_path(), *const link = new_path();
    struct db *db = open_as(path, DB_WRITER);
    REQUIRE(symlink(path, link) == 0);
    EXPECT_CONTAINS(refusal(path, DB_WRITER), "another rj-router is using it");
    EXPECT_CONTAINS(refusal(link, DB_WRITER), "another rj-router is using it");
    db_begin(db);
    use(db);
    EXPECT(db_commit(db, &error));
    db_close(db);
    db = open_as(path, DB_WRITER);
    EXPECT_NUMBER(uses(db), 1);
    db_close(db);
}

static void expect_private_once_open(const char *path)
{
    struct db *const db = open_as(path, DB_WRITER);
    db_begin(db);
    use(db);
    EXPECT(db_commit(db, &error));
    EXPECT_NUMBER(mode_of(path, ""), 0600);
    EXPECT_NUMBER(mode_of(path, "-wal"), 0600);
    EXPECT_NUMBER(mode_of(path, "-shm"), 0600);
    db_close(db);
}

TEST(only_the_owner_can_read_a_new_or_restored_store)
{
    const mode_t mask = umask(0);
    const char *const path = new_path();
    expect_private_once_open(path);
    EXPECT_NUMBER(chmod(path, 0666), 0);
    run_sql(path, "DELETE FROM usage", true);
    EXPECT_NUMBER(mode_of(path, "-wal"), 0666);
    expect_private_once_open(path);
    umask(mask);
}

TEST(a_failed_transaction_is_undone_and_the_next_works)
{
    struct db *const db = open_as(new_path(), DB_WRITER);
    db_begin(db);
    EXPECT_NUMBER(use(db), 1);
    EXPECT_NUMBER(db_count_changes(db, "add_usage", VALUES((const char *)NULL, 1)), 0);
    EXPECT_NUMBER(use(db), 0);
    EXPECT(!db_first(db, test_arena, "about_store", NO_VALUES).found);
    db_fail(db, DB_FAULTY, "a later fault");
    EXPECT(!db_commit(db, &error));
    EXPECT_CONTAINS(error.message, "NOT NULL constraint failed: usage.name");
    EXPECT_NUMBER(db_health(db), DB_FAULTY);

    db_begin(db);
    EXPECT_NUMBER(use(db), 1);
    db_fail(db, DB_FAULTY, "row %d makes no sense", 7);
    EXPECT(!db_commit(db, &error));
    EXPECT_TEXT(error.message, "row 7 makes no sense");

    db_begin(db);
    EXPECT_NUMBER(use(db), 1);
    EXPECT(db_commit(db, &error));
    EXPECT_NUMBER(db_health(db), DB_SOUND);
    EXPECT_NUMBER(uses(db), 1);
    db_close(db);
}

TEST(a_reader_sees_one_committed_state_and_changes_nothing)
{
    const char *const path = new_path();
    struct db *const writer = open_as(path, DB_WRITER), *const reader = open_as(path, DB_READER);
    db_begin(writer);
    use(writer);
    db_begin(reader);
    EXPECT_NUMBER(uses(reader), 0);
    EXPECT(db_commit(writer, &error));
    EXPECT_NUMBER(uses(reader), 0);
    use(reader);
    EXPECT(!db_commit(reader, &error));
    EXPECT_CONTAINS(error.message, "readonly");
    db_begin(reader);
    EXPECT_NUMBER(uses(reader), 1);
    EXPECT(db_commit(reader, &error));
    db_close(reader);
    db_close(writer);
}

TEST(values_come_back_as_they_went_in)
{
    struct db *const db = open_as(new_path(), DB_WRITER);
    db_begin(db);
    struct row row = db_first(db, test_arena, "about_store", NO_VALUES);
    EXPECT(row.found && !row_text(&row, "own_login"));
    db_change(db, "set_own_login", VALUES("é'; --"));
    db_change(db, "set_alive", VALUES(INT64_MAX));
    row = db_first(db, test_arena, "about_store", NO_VALUES);
    EXPECT_TEXT(row_text(&row, "own_login"), "é'; --");
    EXPECT_NUMBER(row_number(&row, "alive_at"), INT64_MAX);
    EXPECT_NUMBER(db_count_changes(db, "about_store", NO_VALUES), 0);
    EXPECT(db_commit(db, &error));
    db_close(db);
}

#ifndef HAVE_POSTGRES
TEST(a_build_without_libpq_says_so_when_given_a_url)
{
    EXPECT_TEXT(refusal("postgresql://rj:secret@127.0.0.1:1/rj", DB_WRITER),
                "this rj-router was built without PostgreSQL");
}
#endif

/* Far more than the cache holds, so that pages go to the log, and come back from it, before any sync. */
static void use_much(struct db *db, const char *name, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        db_change(db, "add_usage", VALUES(name, 1 + i * 7919 % count));
    EXPECT_NUMBER(db_number(db, "recent_usage", VALUES(name, 0, UNLIMITED)), count);
}

TEST(a_transaction_larger_than_the_cache_is_kept_or_undone_whole)
{
    enum {
        COUNT = 8000
    };
    const char *const path = new_path();
    const char *const names[] = {text_format(test_arena, "%500s", "undone"),
                                 text_format(test_arena, "%500s", "kept")};
    struct db *const writer = open_as(path, DB_WRITER), *const reader = open_as(path, DB_READER);
    for (int kept = 0; kept <= 1; kept++) {
        db_begin(writer);
        use_much(writer, names[kept], COUNT);
        if (!kept)
            db_fail(writer, DB_FAULTY, "on purpose");
        EXPECT_NUMBER(db_commit(writer, &error), kept);
    }
    for (int kept = 0; kept <= 1; kept++)
        EXPECT_NUMBER(db_number(reader, "recent_usage", VALUES(names[kept], 0, UNLIMITED)), kept ? COUNT : 0);
    db_close(reader);
    db_close(writer);
}
