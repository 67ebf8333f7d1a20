/* Takes credentials and internal host names out of text from posts. A redactor may be used on any thread. */
#pragma once

#include "base/json.h"

#define REDACT_DEFAULT_HOSTS ".svc.cluster.local, .ts.net"

struct redactor;

/* hosts are suffixes such as ".ts.net"; secrets are the router's own. Both are copied. */
struct redactor *redactor_new(struct arena *arena, const struct texts *hosts, const struct texts *secrets);
/* Each match of this regular expression is a credential too. One that is not valid hides every text. */
void redactor_add_pattern(struct arena *arena, struct redactor *redactor, const char *source);

/* The same pointer if there was nothing to take out. Takes NULL. */
const char *redact_text(struct arena *arena, const struct redactor *redactor, const char *text);
/* A value with every string and key redacted, leaving the original as it is. Takes NULL. */
json_object *redact_json(struct arena *arena, const struct redactor *redactor, json_object *value);
