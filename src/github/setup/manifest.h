/* Registers an App by GitHub's manifest flow: a browser posts it, and gets a code for the credentials. */
#pragma once

#include "base/json.h"
#include "github/setup/needs.h"

struct manifest {
    const char *api_url; /* without a trailing slash */
    const char *org;     /* NULL for the account that is signed in */
    const char *name;    /* may be NULL: GitHub's page asks for it */
    const char *webhook_url;
    const char *state; /* random, and safe in a URL */
    struct app_needs needs;
};

/* What GitHub hands over, once. Only the id and the key are never NULL. */
struct registration {
    const char *app_id, *private_key, *webhook_secret;
    const char *url, *owner;
    bool owner_is_user;
};

/* Where GitHub sends the browser. Nothing need listen there, and the code stays on that machine. */
#define MANIFEST_REDIRECT "http://127.0.0.1/rj-router-setup"

/* A data: URL of a page whose button posts the manifest. It holds no credential. */
const char *manifest_page_url(struct arena *arena, const struct manifest *manifest);
/* The code in what a user pasted: the redirect's URL, whose state must be ours, or a code alone. */
const char *manifest_read_code(struct arena *arena, const struct manifest *manifest, const char *pasted,
                               struct error *error);
/* Sends one request, and waits. */
bool manifest_convert(struct arena *arena, const struct manifest *manifest, const char *code,
                      struct registration *registration, struct error *error);
