/* From a delivery's bytes to an event. Safe on any thread. */
#pragma once

#include "event/event.h"

/* The value of X-Hub-Signature-256 for a body. */
const char *webhook_sign(struct arena *arena, const char *secret, const char *body, size_t length);
/* Whether any of the secrets made the signature, in constant time. The error says what is wrong with it. */
bool webhook_verify(const struct texts *secrets, const char *signature, const char *body, size_t length,
                    struct error *error);

/*
 * Reads the JSON of a delivery, which need not end in a NUL. Fails if it is unreadable, lacks a field
 * that routing needs, or is of another kind than the name says. Text comes out as valid UTF-8, whole.
 * The event's type is NULL if it is to be ignored: an "issues" event of a pull request, which has its own.
 */
bool webhook_read(struct arena *arena, const char *name, const char *json, size_t length, struct event *event,
                  struct error *error);

/* A long text that has not been read. It lasts as long as the delivery's bytes. */
struct skipped_text {
    const char *json, *reference;
};

/* Likewise, but where an event only repeats a long opening post, that is left to webhook_read_skipped. */
bool webhook_skim(struct arena *arena, const char *name, const char *json, size_t length, struct event *event,
                  struct skipped_text *skipped, struct error *error);
bool webhook_read_skipped(struct arena *arena, const struct skipped_text *skipped, struct event *event,
                          struct error *error);

struct hint {
    const char *repository, *commit;
    int64_t repository_id;
};

bool webhook_read_hint(struct arena *arena, const struct hint_source *source, const char *json, size_t length,
                       struct hint *hint, struct error *error);
