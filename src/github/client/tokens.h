/* Installation tokens, and which installation a repository belongs to, cached. Internal to this layer. */
#pragma once

#include "base/map.h"
#include "github/client/channel.h"
#include "github/client/waiters.h"

struct tokens {
    struct arena *arena;
    struct channel *channel;
    struct map entries;
};

struct token {
    const char *text;
    int64_t minted_at; /* by the steady clock; also tells one token from the next */
};

/* The place's token, valid until the loop runs again, or NULL if it has to be fetched. */
const struct token *tokens_get(struct tokens *tokens, const struct github_place *place);
/*
 * Takes one step towards the place's token, shared with all who need the same; after GITHUB_DONE, try
 * tokens_get again. The arena is the caller's. The callback may come at once. False if the place names
 * nothing that could be asked for.
 */
bool tokens_fetch(struct arena *arena, struct tokens *tokens, const struct github_place *place,
                  verdict_callback *callback, void *context);
/* Where GitHub says which installation a repository belongs to. NULL if the place names none. */
const char *tokens_lookup_path(struct arena *arena, const struct github_place *place);
/* GitHub has said so. True if that is another than the place has been using. */
bool tokens_note_installation(struct tokens *tokens, const struct github_place *place, int64_t id);
/* Has the next call mint a token, unless the place's is newer than the one minted then. */
void tokens_expire(struct tokens *tokens, const struct github_place *place, int64_t minted_at);
/* Whether a token minted since then, by the steady clock, had other permissions than the one before it. */
bool tokens_permissions_changed(struct tokens *tokens, const struct github_place *place, int64_t since);
/* Drops the place's token, unless it is newer than the one minted then, and the repository's installation. */
void tokens_forget(struct tokens *tokens, const struct github_place *place, int64_t minted_at);
