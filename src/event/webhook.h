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
 */
bool webhook_read(struct arena *arena, const char *name, const char *json, size_t length, struct event *event,
                  struct error *error);
