#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/pattern.h"
#include "base/text.h"

static const char *name_of(const char *path)
{
    return text_equal(path, "-") ? "standard input" : path;
}

char *file_read(struct arena *arena, const char *path, size_t limit, size_t *length, struct error *error)
{
    FILE *const file = text_equal(path, "-") ? stdin : fopen(path, "re");
    struct buffer content = {.arena = arena};
    char block[16384];
    for (size_t got; file && content.length <= limit && (got = fread(block, 1, sizeof block, file));)
        buffer_add_bytes(&content, block, got);
    const int failure = !file || ferror(file) ? errno : 0;
    if (file && file != stdin)
        fclose(file);

    if (failure)
        return FAIL_NULL(error, "cannot read %s: %s", name_of(path), strerror(failure));
    if (content.length > limit)
        return FAIL_NULL(error, "%s is larger than the limit of %zu bytes", name_of(path), limit);
    if (length)
        *length = content.length;
    return buffer_text(&content);
}

char *file_read_text(struct arena *arena, const char *path, size_t limit, struct error *error)
{
    size_t length;
    char *const text = file_read(arena, path, limit, &length, error);
    if (!text)
        return NULL;
    const size_t valid = pattern_valid_utf8(text, strlen(text));
    if (valid < length)
        return FAIL_NULL(error, "%s:%" PRId64 ": this is not UTF-8 text%s; save the file as UTF-8",
                         name_of(path), text_line_number(text, text + valid),
                         text[valid] ? "" : ": it has a NUL byte, as UTF-16 does");
    return text_after(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text;
}

/* A failure is ignored: the file is whole either way, and not every file system can sync a folder. */
static void sync_folder_of(struct arena *arena, const char *path)
{
    const int folder = open(dirname(text_copy(arena, path)), O_RDONLY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

bool file_create_private_by(const char *path, file_filler *fill, void *context, struct error *error)
{
    SCOPED_ARENA(arena);
    /* link() would refuse too, but only after all the work. */
    if (access(path, F_OK) == 0)
        return FAIL(error, "cannot create %s: %s", path, strerror(EEXIST));
    char *const draft = text_format(arena, "%s.XXXXXX", path);
    const int file = mkstemp(draft);
    if (file < 0)
        return FAIL(error, "cannot create %s: %s", path, strerror(errno));
    struct error cause;
    const bool made = fill(draft, file, context, &cause) &&
                      ((fsync(file) == 0 && link(draft, path) == 0) || FAIL(&cause, "%s", strerror(errno)));
    close(file);
    unlink(draft);
    sync_folder_of(arena, path);
    return made || FAIL(error, "cannot create %s: %s", path, cause.message);
}

static bool write_text(UNUSED const char *draft, int file, void *text, struct error *error)
{
    return dprintf(file, "%s", (const char *)text) >= 0 || FAIL(error, "%s", strerror(errno));
}

bool file_create_private(const char *path, const char *text, struct error *error)
{
    return file_create_private_by(path, write_text, (void *)text, error);
}
