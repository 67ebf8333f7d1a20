/* Requests as the App itself, with a JWT that is cached and follows GitHub's clock. Internal to this layer.
 */
#pragma once

#include "github/client/channel.h"
#include "github/client/jwt.h"

struct app {
    struct channel *channel;
    struct arena *arena; /* holds the JWT */
    const char *jwt;
    int64_t signed_at, generation;
};

/* The request's strings must last until the callback. */
void app_send(struct app *app, const struct channel_request *request, github_callback *callback,
              void *context);
/* Frees the cached JWT. */
void app_clear(struct app *app);
