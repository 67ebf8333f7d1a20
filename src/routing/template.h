/* A reply's template: the operator's Markdown, with {{fields}} that stay text. */
#pragma once

#include "routing/subject.h"

/* A stranger's text, and an unknown field, come out empty. target, if not NULL, stands for {{to}}. */
const char *template_render(struct subject *subject, const struct policy *policy, const char *template,
                            const char *target);

/* The names in the template that are no field. */
struct texts template_unknown_fields(struct arena *arena, const char *template);
struct texts template_field_names(struct arena *arena);

/* "@login", or the login as text where it is an App's or a deleted account's. */
const char *template_mention(struct arena *arena, const char *login);
