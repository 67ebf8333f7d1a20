#include "github/client/tokens.h"

#include <string.h>

#include "base/clock.h"

/*
 * What is known of an installation or of a repository. An entry lasts as long as the client, but what it
 * holds counts only in the generation in which it was asked for.
 */
struct entry {
    struct tokens *tokens;
    const char *key; /* an installation's id, or "owner/name" */
    struct waiters waiters;
    int64_t generation;

    /* A repository's: its installation, and the one that it has left, which a place may still name. */
    struct entry *installation, *left;

    /* An installation's: those of its last token, and when a token first had them, unless that was its first.
     */
    json_object *permissions;
    int64_t permissions_changed_at;

    bool gone;
    struct arena *arena; /* holds the token, or the request for it */
    struct token token;
    int64_t renew_at;
};

static const struct github_verdict done = {GITHUB_DONE, NULL, 0};

static void clear(void *object)
{
    struct entry *const entry = object;
    arena_free(entry->arena);
    *entry = (struct entry){.tokens = entry->tokens,
                            .key = entry->key,
                            .waiters = entry->waiters,
                            .left = entry->left,
                            .permissions = entry->permissions,
                            .permissions_changed_at = entry->permissions_changed_at};
}

static bool is_current(const struct entry *entry)
{
    return entry->generation == entry->tokens->channel->generation;
}

static struct entry *entry_of(struct tokens *tokens, const char *key)
{
    struct entry *entry = map_get(&tokens->entries, key);
    if (!entry) {
        entry =
            ARENA_MAKE(tokens->arena, struct entry, .tokens = tokens, .key = text_copy(tokens->arena, key));
        map_put(tokens->arena, &tokens->entries, entry->key, entry);
        arena_defer(tokens->arena, clear, entry);
    }
    return entry;
}

/* NULL unless the place names one as owner/name. */
static struct entry *repository_at(struct tokens *tokens, const struct github_place *place)
{
    SCOPED_ARENA(arena);
    const char *const key = text_lower(arena, text_or(place->repository, ""));
    return texts_split(arena, key, "/").count == 2 ? entry_of(tokens, key) : NULL;
}

static bool exists(const struct entry *installation)
{
    return installation && !(installation->gone && is_current(installation));
}

/* NULL if it has to be looked up. */
static struct entry *installation_at(struct tokens *tokens, const struct github_place *place)
{
    SCOPED_ARENA(arena);
    struct entry *const named =
        place->installation ? entry_of(tokens, text_number(arena, place->installation)) : NULL;
    const struct entry *const repository = repository_at(tokens, place);
    if (exists(named) && !(repository && repository->left == named))
        return named;
    return repository && is_current(repository) && exists(repository->installation) ? repository->installation
                                                                                    : NULL;
}

const struct token *tokens_get(struct tokens *tokens, const struct github_place *place)
{
    const struct entry *const installation = installation_at(tokens, place);
    const bool usable = installation && is_current(installation) && clock_steady() < installation->renew_at;
    return usable ? &installation->token : NULL;
}

void tokens_forget(struct tokens *tokens, const struct github_place *place, int64_t minted_at)
{
    struct entry *const installation = installation_at(tokens, place);
    if (!installation || installation->token.minted_at != minted_at)
        return;
    clear(installation);
    struct entry *const repository = repository_at(tokens, place);
    if (repository)
        repository->installation = NULL;
}

void tokens_expire(struct tokens *tokens, const struct github_place *place, int64_t minted_at)
{
    struct entry *const installation = installation_at(tokens, place);
    if (installation && installation->token.minted_at == minted_at)
        installation->renew_at = 0;
}

bool tokens_permissions_changed(struct tokens *tokens, const struct github_place *place, int64_t since)
{
    const struct entry *const installation = installation_at(tokens, place);
    return installation && installation->permissions_changed_at >= since;
}

const char *tokens_lookup_path(struct arena *arena, const struct github_place *place)
{
    const struct texts parts = texts_split(arena, text_lower(arena, text_or(place->repository, "")), "/");
    return parts.count == 2
               ? text_format(arena, "/repos/%s/%s/installation", http_escape(arena, parts.items[0]),
                             http_escape(arena, parts.items[1]))
               : NULL;
}

bool tokens_note_installation(struct tokens *tokens, const struct github_place *place, int64_t id)
{
    SCOPED_ARENA(arena);
    struct entry *const used = installation_at(tokens, place), *const present =
                                                                   entry_of(tokens, text_number(arena, id));
    struct entry *const repository = repository_at(tokens, place);
    if (used == present)
        return false;
    repository->generation = tokens->channel->generation;
    repository->installation = present;
    repository->left = place->installation && place->installation != id
                           ? entry_of(tokens, text_number(arena, place->installation))
                           : NULL;
    return true;
}

static struct github_verdict keep_token(struct entry *installation, const struct github_reply *reply)
{
    const char *const text = json_string_at(reply->json, "token");
    int64_t expires_at;
    if (text_empty(text) || strpbrk(text, " \r\n") ||
        !clock_parse(json_string_at(reply->json, "expires_at"), &expires_at))
        return (struct github_verdict){GITHUB_RETRY, "GitHub's answer holds no usable installation token", 0};
    const int64_t lifetime = MAX(expires_at - reply->answer->now, SECOND);
    installation->token = (struct token){text_copy(installation->arena, text), clock_steady()};
    installation->renew_at = installation->token.minted_at + lifetime - MIN(lifetime / 4, 5 * MINUTE);
    json_object *const permissions = json_at(reply->json, "permissions");
    if (permissions && !json_object_equal(permissions, installation->permissions)) {
        installation->permissions_changed_at = installation->permissions ? installation->token.minted_at : 0;
        installation->permissions = json_own(installation->tokens->arena, json_object_get(permissions));
    }
    return done;
}

static void on_minted(const struct github_reply *reply, void *context)
{
    struct entry *const installation = context;
    struct github_verdict verdict = reply->verdict;
    installation->gone = verdict.kind == GITHUB_MISSING;
    if (installation->gone || !is_current(installation))
        verdict = done;
    else if (verdict.kind == GITHUB_DONE)
        verdict = keep_token(installation, reply);
    else if (verdict.kind == GITHUB_REFUSED)
        verdict.kind = GITHUB_WAIT;
    waiters_wake(&installation->waiters, verdict);
}

static void on_looked_up(const struct github_reply *reply, void *context)
{
    SCOPED_ARENA(arena);
    struct entry *const repository = context;
    struct github_verdict verdict = reply->verdict;
    const int64_t id = json_number_at(reply->json, "id");
    if (!is_current(repository)) {
        verdict = done;
    } else if (verdict.kind == GITHUB_DONE && !id) {
        verdict = (struct github_verdict){GITHUB_RETRY, "GitHub's answer names no installation", 0};
    } else if (verdict.kind == GITHUB_DONE) {
        repository->installation = entry_of(repository->tokens, text_number(arena, id));
        repository->installation->gone = false;
    } else if (verdict.kind == GITHUB_MISSING) {
        verdict.kind = GITHUB_REFUSED;
        verdict.cause = text_format(
            arena, "the App is not installed on %s; install it, or check github.api_url", repository->key);
    }
    waiters_wake(&repository->waiters, verdict);
}

bool tokens_fetch(struct arena *arena, struct tokens *tokens, const struct github_place *place,
                  verdict_callback *callback, void *context)
{
    struct entry *const installation = installation_at(tokens, place);
    struct entry *const entry = installation ? installation : repository_at(tokens, place);
    if (!entry || !waiters_join(arena, &entry->waiters, callback, context))
        return entry;
    clear(entry);
    entry->arena = arena_new();
    entry->generation = tokens->channel->generation;
    struct channel_request *const request = ARENA_NEW(entry->arena, struct channel_request);
    const char *const path =
        installation ? text_format(entry->arena, "/app/installations/%s/access_tokens", entry->key)
                     : tokens_lookup_path(entry->arena, place);
    *request = installation
                   ? (struct channel_request){entry->arena, "POST", path, "{}", .callback = on_minted}
                   : (struct channel_request){entry->arena, "GET", path, .callback = on_looked_up};
    request->context = entry;
    channel_send(tokens->channel, request, NULL);
    return true;
}
