#include "config/settings.h"

#include <string.h>

#include "base/digest.h"

const char *config_store_place(struct arena *arena, const struct config *config, bool dry_run)
{
    return dry_run ? text_format(arena, "%s.dry-run", config->store.path)
                   : text_copy(arena, text_or(config->store.url, config->store.path));
}

const unsigned char *push_secret_key(struct arena *arena, const char *secret, size_t *length)
{
    if (text_after(secret, PUSH_SECRET_PREFIX))
        return base64_decode(arena, secret + strlen(PUSH_SECRET_PREFIX), length);
    *length = strlen(secret);
    return (const unsigned char *)secret;
}
