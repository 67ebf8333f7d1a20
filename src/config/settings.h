/*
 * The values of a configuration. Members are named like their settings, which config/table.c lists.
 * Durations are milliseconds and sizes are bytes; either, and any count, may be UNLIMITED where its setting
 * allows. Text that is not set is NULL. Relative paths already start at the config file's folder.
 */
#pragma once

#include "base/clock.h"
#include "base/log.h"
#include "config/origin.h"
#include "routing/policy.h"

#define PUSH_SECRET_PREFIX "whsec_"

struct webhook_config {
    const char *listen; /* "HOST:PORT", "[V6]:PORT" or "unix:PATH" */
    const char *path;
    struct texts secrets;         /* never empty; any of them verifies */
    struct texts trusted_proxies; /* see base/subnet.h */
    int64_t max_body, max_headers, max_connections, max_buffered;
    int64_t request_timeout, idle_timeout;
};

struct admin_config {
    const char *listen;
    struct texts tokens; /* may be empty */
};

/* With CONFIG_ALL there is either an app_id and its private_key, or a token. */
struct github_config {
    const char *app_id;      /* an App id or a client id */
    const char *private_key; /* PEM */
    const char *token;
    const char *api_url; /* without a trailing slash */
    bool pacing;
    int64_t timeout, read_lag, mutation_gap, limit_wait;
    int64_t comments_per_minute, comments_per_hour, concurrency;
    int64_t max_response;
};

struct store_config {
    const char *path;
    const char *url; /* of PostgreSQL, which then holds the store */
    int64_t lease, retention;
};

struct outbox_config {
    int64_t retry_min, retry_max, give_up_after;
    int64_t push_timeout, push_concurrency;
};

struct inbox_config {
    int64_t lease, attempts, max_waiters;
};

/* A sweep this frequent is meant to take the place of the webhook. */
#define FREQUENT_SWEEP MINUTE

struct recovery_config {
    int64_t every; /* UNLIMITED: only at start */
    int64_t attempts;
};

struct log_config {
    enum log_format format;
    enum log_level level;
};

struct config {
    const char *path;
    const char *version; /* a short hash of the files' text, secrets aside */
    int64_t serial;      /* differs for each load */
    struct arena *arena; /* holds all of it, and is freed with the last reference */
    _Atomic size_t references;
    struct origin origin;      /* every file that was read, secrets too, and the wildcards of rules_files */
    struct texts agent_places; /* "FILE:LINE" for each agent */
    struct policy policy;      /* push secrets are as written; push_secret_key gives their bytes */

    struct webhook_config webhook;
    struct admin_config admin;
    struct github_config github;
    struct store_config store;
    struct outbox_config outbox;
    struct inbox_config inbox;
    struct recovery_config recovery;
    struct log_config log;
    int64_t shutdown_within;
    const char *conversation_log;
    struct texts redact_hosts;
    struct texts redact_patterns;
};

enum config_needs {
    CONFIG_ALL,
    CONFIG_NO_GITHUB,  /* GitHub's credentials are neither needed nor read */
    CONFIG_RULES_ONLY, /* no secret is needed or read; each that is named gets a random value */
    CONFIG_STORE_ONLY, /* likewise, except for store.url */
};

/* What to give db_open. A dry run has a SQLite store of its own. */
const char *config_store_place(struct arena *arena, const struct config *config, bool dry_run);

/* The key that signs a push: what follows "whsec_", decoded, or else the text. NULL if it won't decode. */
const unsigned char *push_secret_key(struct arena *arena, const char *secret, size_t *length);
