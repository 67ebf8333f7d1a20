#include "github/client/tokens.h"

#include <string.h>

#include "base/clock.h"
#include "net/client.h"

/* Entries last as long as the client. What they hold counts only in the generation in which it was asked for.
 */
struct installation {
    struct tokens *tokens;
    const char *mint_path;
    struct waiters waiters;
    int64_t generation;
    bool gone;
    struct arena *token_arena;
    struct token token;
    int64_t renew_at;
};

struct repository {
    struct tokens *tokens;
    const char *name, *lookup_path;
    struct waiters waiters;
    int64_t generation;
    struct installation *installation;
};

static void drop_token(void *object)
{
    struct installation *const installation = object;
    arena_free(installation->token_arena);
    installation->token_arena = NULL;
    installation->token = (struct token){0};
}

static bool is_current(const struct tokens *tokens, int64_t generation)
{
    return generation == tokens->app->channel->generation;
}

static struct installation *installation_of(struct tokens *tokens, int64_t id)
{
    SCOPED_ARENA(arena);
    const char *const key = text_number(arena, id);
    struct installation *installation = map_get(&tokens->installations, key);
    if (!installation) {
        installation = ARENA_NEW(tokens->arena, struct installation);
        installation->tokens = tokens;
        installation->mint_path = text_format(tokens->arena, "/app/installations/%s/access_tokens", key);
        map_put(tokens->arena, &tokens->installations, text_copy(tokens->arena, key), installation);
        arena_defer(tokens->arena, drop_token, installation);
    }
    return installation;
}

static struct repository *repository_of(struct tokens *tokens, const char *name)
{
    SCOPED_ARENA(arena);
    const char *const key = text_lower(arena, text_or(name, ""));
    struct repository *repository = map_get(&tokens->repositories, key);
    const struct texts parts = texts_split(arena, key, "/");
    if (!repository && parts.count == 2) {
        repository = ARENA_NEW(tokens->arena, struct repository);
        repository->tokens = tokens;
        repository->name = text_copy(tokens->arena, key);
        repository->lookup_path =
            text_format(tokens->arena, "/repos/%s/%s/installation", http_escape(arena, parts.items[0]),
                        http_escape(arena, parts.items[1]));
        map_put(tokens->arena, &tokens->repositories, repository->name, repository);
    }
    return repository;
}

static bool is_gone(const struct installation *installation)
{
    return installation->gone && is_current(installation->tokens, installation->generation);
}

/* NULL if it has to be looked up. */
static struct installation *installation_at(struct tokens *tokens, const struct github_place *place)
{
    struct installation *const named =
        place->installation ? installation_of(tokens, place->installation) : NULL;
    if (named && !is_gone(named))
        return named;
    const struct repository *const repository = repository_of(tokens, place->repository);
    struct installation *const found =
        repository && is_current(tokens, repository->generation) ? repository->installation : NULL;
    return found && !is_gone(found) ? found : NULL;
}

const struct token *tokens_get(struct tokens *tokens, const struct github_place *place)
{
    const struct installation *const installation = installation_at(tokens, place);
    const bool usable = installation && installation->token.text &&
                        is_current(tokens, installation->generation) && clock_now() < installation->renew_at;
    return usable ? &installation->token : NULL;
}

void tokens_forget(struct tokens *tokens, const struct github_place *place, int64_t minted_at)
{
    struct installation *const installation = installation_at(tokens, place);
    if (!installation || installation->token.minted_at != minted_at)
        return;
    drop_token(installation);
    struct repository *const repository = repository_of(tokens, place->repository);
    if (repository)
        repository->installation = NULL;
}

static struct github_verdict keep_token(struct installation *installation, const struct github_reply *reply)
{
    const char *const text = json_string_at(reply->json, "token");
    const char *const expiry = json_string_at(reply->json, "expires_at");
    int64_t expires_at;
    if (text_empty(text) || strpbrk(text, " \r\n") || !expiry || !clock_parse(expiry, &expires_at))
        return (struct github_verdict){GITHUB_RETRY, "GitHub's answer holds no usable installation token", 0};
    const int64_t lifetime = MAX(expires_at - reply->answer->now, SECOND);
    installation->token_arena = arena_new();
    installation->token = (struct token){text_copy(installation->token_arena, text), clock_now()};
    installation->renew_at = installation->token.minted_at + lifetime - MIN(lifetime / 4, 5 * MINUTE);
    return (struct github_verdict){GITHUB_DONE, NULL, 0};
}

static void on_minted(const struct github_reply *reply, void *context)
{
    struct installation *const installation = context;
    struct github_verdict verdict = reply->verdict;
    installation->gone = verdict.kind == GITHUB_MISSING;
    if (installation->gone || !is_current(installation->tokens, installation->generation))
        verdict = (struct github_verdict){GITHUB_DONE, NULL, 0};
    else if (verdict.kind == GITHUB_DONE)
        verdict = keep_token(installation, reply);
    else if (verdict.kind == GITHUB_REFUSED)
        verdict.kind = GITHUB_WAIT;
    waiters_wake(&installation->waiters, verdict);
}

static void mint(struct installation *installation)
{
    struct app *const app = installation->tokens->app;
    drop_token(installation);
    installation->gone = false;
    installation->generation = app->channel->generation;
    app_send(app, &(struct channel_request){.method = "POST", .path = installation->mint_path, .body = "{}"},
             on_minted, installation);
}

static struct github_verdict keep_installation(struct repository *repository,
                                               const struct github_reply *reply)
{
    const int64_t id = json_number_at(reply->json, "id");
    if (!id)
        return (struct github_verdict){GITHUB_RETRY, "GitHub's answer names no installation", 0};
    repository->installation = installation_of(repository->tokens, id);
    repository->installation->gone = false;
    return (struct github_verdict){GITHUB_DONE, NULL, 0};
}

static void on_looked_up(const struct github_reply *reply, void *context)
{
    SCOPED_ARENA(arena);
    struct repository *const repository = context;
    struct github_verdict verdict = reply->verdict;
    if (!is_current(repository->tokens, repository->generation)) {
        verdict = (struct github_verdict){GITHUB_DONE, NULL, 0};
    } else if (verdict.kind == GITHUB_DONE) {
        verdict = keep_installation(repository, reply);
    } else if (verdict.kind == GITHUB_MISSING) {
        verdict.kind = GITHUB_REFUSED;
        verdict.cause = text_format(
            arena, "the App is not installed on %s; install it, or check github.api_url", repository->name);
    }
    waiters_wake(&repository->waiters, verdict);
}

static void look_up(struct repository *repository)
{
    struct app *const app = repository->tokens->app;
    repository->installation = NULL;
    repository->generation = app->channel->generation;
    app_send(app, &(struct channel_request){.method = "GET", .path = repository->lookup_path}, on_looked_up,
             repository);
}

bool tokens_fetch(struct arena *arena, struct tokens *tokens, const struct github_place *place,
                  verdict_callback *callback, void *context)
{
    struct installation *const installation = installation_at(tokens, place);
    if (installation) {
        if (waiters_join(arena, &installation->waiters, callback, context))
            mint(installation);
        return true;
    }
    struct repository *const repository = repository_of(tokens, place->repository);
    if (repository && waiters_join(arena, &repository->waiters, callback, context))
        look_up(repository);
    return repository;
}
