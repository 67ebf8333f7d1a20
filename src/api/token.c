#include "api/token.h"

#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"

enum {
    TOKEN_DIGITS = 64,
    LONGEST_FILE = 4096
};

const char *token_path(struct arena *arena, const struct config *config)
{
    return text_format(arena, "%s.admin-token", config->store.path);
}

const char *token_read(struct arena *arena, const struct config *config, bool creates, struct error *error)
{
    const char *const path = token_path(arena, config);
    if (creates && access(path, F_OK) != 0) {
        const char *const line = text_format(arena, "%s\n", digest_hex(arena, digest_random(), TOKEN_DIGITS));
        if (!file_create_private(path, line, error))
            return NULL;
        LOG(INFO, "admin_token_made", "file", path);
    }
    const char *const text = file_read_text(arena, path, LONGEST_FILE, error);
    const char *const token = text ? text_trim(arena, text) : NULL;
    if (token && !*token)
        return FAIL_NULL(error, "%s is empty; remove it, and \"serve\" makes a new token", path);
    return token;
}
