#include "github/client/client.h"

#include <string.h>

#include "base/clock.h"
#include "base/metrics.h"
#include "event/login.h"
#include "github/client/budgets.h"
#include "github/client/state.h"

/* A new token can be refused for this long, while it spreads through GitHub's servers. */
#define TOKEN_SPREADS (5 * SECOND)
#define FIRST_PAUSE (SECOND / 4)

enum {
    MAX_PAUSES = 4,
    /* Enough to find and mint twice over, and to start again after a reload. */
    MAX_FETCHES = 8
};

struct call {
    struct github *github;
    const struct github_place *place;
    struct channel_request request;
    github_callback *callback;
    void *context;

    int64_t generation, minted_at; /* of the credential last sent; minted_at is 0 but for an installation's */
    int64_t began;
    int fetches, pauses;
    bool renewed;
};

static void learn_login(struct github *github, const char *name)
{
    SCOPED_ARENA(arena);
    struct identity *const identity = &github->identity;
    const char *const login = login_of(arena, name, !github->channel.settings.token);
    if (text_equal(login, identity->login))
        return;
    identity->login = text_copy(github->arena, login);
    if (identity->callback)
        identity->callback(identity->login, identity->context);
}

static void on_identified(const struct github_reply *reply, void *context)
{
    struct github *const github = context;
    const bool outdated = github->identity.asked_in != github->channel.generation;
    github->identity.asked_in = 0;
    const char *const slug = json_string_at(reply->json, "slug");
    if (!outdated && !text_empty(slug))
        learn_login(github, slug);

    struct github_verdict verdict = {GITHUB_DONE, NULL, 0};
    if (!outdated && !github->identity.login) {
        verdict = reply->verdict;
        verdict.kind = verdict.kind == GITHUB_RETRY ? GITHUB_RETRY : GITHUB_WAIT;
        verdict.cause = text_or(verdict.cause, "GitHub's answer names no login; check github.api_url");
        if (!github->channel.closing)
            LOG(WARNING, "identity_unknown", "cause", verdict.cause);
    }
    waiters_wake(&github->identity.waiters, verdict);
}

void github_identify(struct github *github)
{
    if (github->identity.login || github->identity.asked_in)
        return;
    github->identity.asked_in = github->channel.generation;
    if (github->channel.settings.token)
        github_graphql(github, &(struct github_place){0}, "query Viewer { viewer { login } }", NULL,
                       on_identified, github);
    else
        github_rest(github, NULL, "GET", "/app", NULL, on_identified, github);
}

void github_on_identity(struct github *github, github_identity_callback *callback, void *context)
{
    github->identity.callback = callback;
    github->identity.context = context;
}

const char *github_login(const struct github *github)
{
    return github->identity.login;
}

static void advance(void *context);

static void finish(const struct github_reply *reply, struct call *call)
{
    call->callback(reply, call->context);
    arena_free(call->request.arena);
}

static void fail(struct call *call, enum github_kind kind, const char *cause)
{
    finish(&(struct github_reply){.verdict = {kind, cause, 0}}, call);
}

/* After a 401 to an installation token. False if there is nothing left to try. */
static bool try_again(struct call *call)
{
    if (clock_steady() - call->minted_at < TOKEN_SPREADS && call->pauses < MAX_PAUSES) {
        channel_later(&call->github->channel, FIRST_PAUSE << call->pauses++, advance, call);
        return true;
    }
    if (call->renewed)
        return false;
    call->renewed = true;
    tokens_forget(&call->github->tokens, call->place, call->minted_at);
    advance(call);
    return true;
}

static void on_reply(const struct github_reply *reply, void *context)
{
    struct call *const call = context;
    const bool is_current = call->generation == call->github->channel.generation;
    if (call->place && reply->response && is_current)
        budgets_note(call->github, call->place, !call->request.path, reply->response);
    if (call->minted_at && reply->response && reply->response->status == 401 && try_again(call))
        return;
    /* A token keeps the permissions and repositories it was minted with, even after an operator's fix. */
    const bool is_forbidden = call->minted_at && text_contains(reply->verdict.cause, "not accessible by");
    if (call->minted_at && clock_steady() - call->minted_at > MINUTE &&
        (reply->verdict.kind == GITHUB_MISSING || is_forbidden))
        tokens_forget(&call->github->tokens, call->place, call->minted_at);
    if (is_forbidden) {
        tokens_expire(&call->github->tokens, call->place, call->minted_at);
        /* Other parts of a mutation may have been applied, so github_relocate decides for that. */
        const bool may_repeat = call->request.path || !call->request.changes;
        if (may_repeat && !call->renewed && call->minted_at <= call->began && !reply->verdict.wait) {
            call->renewed = true;
            advance(call);
            return;
        }
    }
    const char *const viewer = json_string_at(reply->json, "data.viewer.login");
    if (!text_empty(viewer) && is_current)
        learn_login(call->github, viewer);
    finish(reply, call);
}

static void on_fetched(struct github_verdict verdict, void *context)
{
    struct call *const call = context;
    if (verdict.kind != GITHUB_DONE)
        finish(&(struct github_reply){.verdict = verdict}, call);
    else if (++call->fetches > MAX_FETCHES)
        fail(call, GITHUB_RETRY, "GitHub mints no token for the installation that it names");
    else
        advance(call);
}

/* Sends the request, or fetches the next thing that it lacks and comes back. */
static void advance(void *context)
{
    struct call *const call = context;
    struct github *const github = call->github;
    call->generation = github->channel.generation;
    call->minted_at = 0;
    const struct token *token;
    if (!call->place) {
        channel_send(&github->channel, &call->request, NULL);
    } else if (call->request.changes && !github->identity.login) {
        waiters_join(call->request.arena, &github->identity.waiters, on_fetched, call);
        github_identify(github);
    } else if (github->channel.settings.token) {
        channel_send(&github->channel, &call->request, github->channel.settings.token);
    } else if ((token = tokens_get(&github->tokens, call->place))) {
        call->minted_at = token->minted_at;
        channel_send(&github->channel, &call->request, token->text);
    } else if (!tokens_fetch(call->request.arena, &github->tokens, call->place, on_fetched, call)) {
        fail(call, GITHUB_REFUSED, "no installation is known, and no repository as owner/name");
    }
}

static void start(struct github *github, const struct github_place *place, const char *method,
                  const char *path, bool changes, json_object *body, github_callback *callback, void *context)
{
    struct arena *const arena = arena_new();
    struct call *const call = ARENA_MAKE(arena, struct call, .github = github, .callback = callback,
                                         .context = context, .began = clock_steady());
    call->request = (struct channel_request){arena,
                                             text_copy(arena, method),
                                             text_copy(arena, path),
                                             body ? json_print(arena, body) : NULL,
                                             changes,
                                             on_reply,
                                             .context = call};
    if (place) {
        call->request.permission = text_copy(arena, place->permission);
        call->place = ARENA_MAKE(arena, struct github_place, .installation = place->installation,
                                 .repository = text_copy(arena, place->repository));
    }
    channel_later(&github->channel, 0, advance, call);
}

static bool is_mutation(const char *query)
{
    static struct fixed_pattern keyword = {.source = "(?m)^\\h*mutation\\b"};
    return pattern_find(pattern_fixed(&keyword), query, strlen(query), 0, NULL, 0) != PATTERN_ABSENT;
}

json_object *github_variables(struct arena *arena, const char *repository)
{
    const struct texts parts = texts_split(arena, repository, "/");
    json_object *const variables = json_new_object(arena);
    json_put_string(variables, "owner", parts.items[0]);
    json_put_string(variables, "name", parts.items[parts.count - 1]);
    return variables;
}

void github_graphql(struct github *github, const struct github_place *place, const char *query,
                    json_object *variables, github_callback *callback, void *context)
{
    SCOPED_ARENA(arena);
    json_object *const body = json_new_object(arena);
    json_put_string(body, "query", query);
    json_put(body, "variables", variables);
    start(github, place, "POST", NULL, is_mutation(query), body, callback, context);
}

void github_rest(struct github *github, const struct github_place *place, const char *method,
                 const char *path, json_object *body, github_callback *callback, void *context)
{
    start(github, place, method, path, !text_equal(method, "GET"), body, callback, context);
}

struct relocation {
    struct github *github;
    const struct github_place *place;
    verdict_callback *callback;
    void *context;
    struct arena *arena;
    int64_t began;
};

static void on_renewed(struct github_verdict verdict, void *context)
{
    const struct relocation *const job = context;
    if (tokens_permissions_changed(&job->github->tokens, job->place, job->began))
        verdict = (struct github_verdict){GITHUB_AGAIN, "the installation has other permissions now", 0};
    job->callback(verdict, job->context);
}

static void on_located(const struct github_reply *reply, void *context)
{
    struct relocation *const job = context;
    struct tokens *const tokens = &job->github->tokens;
    const int64_t id = reply->verdict.kind == GITHUB_DONE ? json_number_at(reply->json, "id") : 0;
    if (!id)
        job->callback(reply->verdict, job->context);
    else if (tokens_note_installation(tokens, job->place, id))
        job->callback(
            (struct github_verdict){GITHUB_AGAIN, "the repository belongs to another installation now", 0},
            job->context);
    else if (tokens_get(tokens, job->place) || !tokens_fetch(job->arena, tokens, job->place, on_renewed, job))
        on_renewed(reply->verdict, job);
}

bool github_relocate(struct arena *arena, struct github *github, const struct github_place *place,
                     int64_t began, verdict_callback *callback, void *context)
{
    const char *const path = tokens_lookup_path(arena, place);
    if (!path || github->channel.settings.token)
        return false;
    github_rest(github, NULL, "GET", path, NULL, on_located,
                ARENA_MAKE(arena, struct relocation, github, place, callback, context, arena, began));
    return true;
}

static bool same_credentials(const struct github_config *a, const struct github_config *b)
{
    return text_equal(a->api_url, b->api_url) && text_equal(a->app_id, b->app_id) &&
           text_equal(a->private_key, b->private_key) && text_equal(a->token, b->token);
}

void github_configure(struct github *github, const struct github_config *settings)
{
    struct arena *const arena = arena_new();
    struct github_config copy = *settings;
    copy.api_url = text_copy(arena, settings->api_url);
    copy.app_id = text_copy(arena, settings->app_id);
    copy.private_key = text_copy(arena, settings->private_key);
    copy.token = text_copy(arena, text_or(settings->token, NULL));
    if (!same_credentials(&copy, &github->channel.settings)) {
        github->channel.generation++;
        github->identity.login = NULL;
        github->budgets.count = 0;
    }
    github->channel.settings = copy;
    arena_free(github->settings_arena);
    github->settings_arena = arena;
}

struct github *github_new(struct event_base *base, struct http_client *http,
                          const struct github_config *settings)
{
    struct arena *const arena = arena_new();
    struct github *const github =
        ARENA_MAKE(arena, struct github, .arena = arena, .channel = {.base = base, .generation = 1});
    github->tokens = (struct tokens){.arena = arena, .channel = &github->channel};
    stall_probe_open(&github->channel.stall_probe, arena, base, http);
    github_configure(github, settings);
    for (enum github_kind kind = 0; github_kind_names[kind]; kind++)
        if (kind != GITHUB_AGAIN)
            metric_add(METRIC_GITHUB_REQUESTS, METRIC_LABELS(github_kind_names[kind]), 0);
    return github;
}

void github_free(struct github *github)
{
    if (!github)
        return;
    channel_close(&github->channel);
    arena_free(github->settings_arena);
    arena_free(github->arena);
}
