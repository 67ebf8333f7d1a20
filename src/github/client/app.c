#include "github/client/app.h"

#include "net/client.h"

struct app_call {
    struct arena *arena;
    struct app *app;
    struct channel_request request;
    github_callback *callback;
    void *context;
    int64_t signed_at;
    int attempts;
};

void app_clear(struct app *app)
{
    arena_free(app->arena);
    *app = (struct app){.channel = app->channel};
}

static bool renew_jwt(struct app *app, struct error *error)
{
    const struct github_settings *const settings = &app->channel->settings;
    const int64_t now = channel_now(app->channel);
    if (app->jwt && app->generation == app->channel->generation && jwt_is_current(app->signed_at, now))
        return true;
    if (text_empty(settings->app_id))
        return FAIL(error, "there are no credentials for GitHub; set github.app_id and its key, or a token");
    app_clear(app);
    app->arena = arena_new();
    app->signed_at = now;
    app->generation = app->channel->generation;
    const struct jwt_key *const key = jwt_key_load(app->arena, settings->private_key, error);
    app->jwt = key ? jwt_sign(app->arena, key, settings->app_id, now, error) : NULL;
    return app->jwt;
}

static void attempt(struct app_call *call);

static void on_reply(const struct github_reply *reply, void *context)
{
    struct app_call *const call = context;
    /* The refusal itself has told us GitHub's time. */
    if (reply->response && reply->response->status == 401 && call->attempts == 1 &&
        !jwt_is_current(call->signed_at, channel_now(call->app->channel))) {
        attempt(call);
        return;
    }
    call->callback(reply, call->context);
    arena_free(call->arena);
}

static void attempt(struct app_call *call)
{
    static const struct github_verdict no_app = {GITHUB_REFUSED,
                                                 "this needs a GitHub App, not a personal token", 0};
    struct app *const app = call->app;
    struct error error;
    call->attempts++;
    if (app->channel->settings.token) {
        channel_answer(app->channel, no_app, on_reply, call);
    } else if (!renew_jwt(app, &error)) {
        channel_answer(app->channel, (struct github_verdict){GITHUB_WAIT, error.message, 0}, on_reply, call);
    } else {
        call->signed_at = app->signed_at;
        channel_send(app->channel, &call->request, app->jwt, on_reply, call);
    }
}

void app_send(struct app *app, const struct channel_request *request, github_callback *callback,
              void *context)
{
    struct arena *const arena = arena_new();
    struct app_call *const call = ARENA_NEW(arena, struct app_call);
    *call = (struct app_call){
        .arena = arena, .app = app, .request = *request, .callback = callback, .context = context};
    attempt(call);
}
