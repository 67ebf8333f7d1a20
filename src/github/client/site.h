/* Which repository a git remote names, and which API may be sent a user's token. Pure. */
#pragma once

#include "base/error.h"

struct site {
    const char *host; /* NULL if only OWNER/NAME was given */
    const char *owner, *name;
};

/* OWNER/NAME, or a URL in any of git's forms. The error leaves the text out, as it may hold a password. */
bool site_parse(struct arena *arena, const char *text, struct site *site, struct error *error);

/*
 * The GraphQL endpoint: api_url's, else gh_host's, else github.com's; either may be NULL. The site's host
 * never chooses, since whoever made a checkout wrote its remotes. Without api_url, another host is an error.
 */
const char *site_endpoint(struct arena *arena, const struct site *site, const char *api_url,
                          const char *gh_host, struct error *error);

/* The variables in which gh looks for the endpoint's token: the preferred first, then NULL. */
const char *const *site_token_variables(struct arena *arena, const char *endpoint);
