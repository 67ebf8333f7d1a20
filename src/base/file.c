#include "base/file.h"

#include <errno.h>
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
        error_set(error, "cannot read %s: %s", name_of(path), strerror(failure));
    else if (content.length > limit)
        error_set(error, "%s is larger than the limit of %zu bytes", name_of(path), limit);
    if (length)
        *length = content.length;
    return failure || content.length > limit ? NULL : buffer_text(&content);
}

char *file_read_text(struct arena *arena, const char *path, size_t limit, struct error *error)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    size_t length;
    char *const text = file_read(arena, path, limit, &length, error);
    if (!text)
        return NULL;
    const size_t valid = pattern_valid_utf8(text, strlen(text));
    if (valid < length) {
        size_t line = 1;
        for (size_t i = 0; i < valid; i++)
            line += text[i] == '\n';
        error_set(error, "%s:%zu: this is not UTF-8 text%s; save the file as UTF-8", name_of(path), line,
                  text[valid] ? "" : ": it has a NUL byte, as UTF-16 does");
        return NULL;
    }
    return strncmp(text, byte_order_mark, 3) == 0 ? text + 3 : text;
}

bool file_create_private(const char *path, const char *text, struct error *error)
{
    SCOPED_ARENA(arena);
    char *const draft = text_format(arena, "%s.XXXXXX", path);
    const int file = mkstemp(draft);
    const bool made =
        file >= 0 && dprintf(file, "%s", text) >= 0 && fsync(file) == 0 && link(draft, path) == 0;
    if (!made)
        error_set(error, "cannot create %s: %s", path, strerror(errno));
    if (file >= 0) {
        close(file);
        unlink(draft);
    }
    return made;
}
