/* The answers in a post made by a discussion form. */
#pragma once

#include "protocol/markdown.h"

struct form;

struct form *form_read(struct arena *arena, struct outline *outline);

/* The answer under a heading as typed, or its ticked boxes joined by ", ". Empty if there is none. */
const char *form_answer(const struct form *form, const char *field);
/* What a rule may compare: the whole answer, and each of several choices or ticked boxes. Empty if there is
 * none. */
struct texts form_choices(const struct form *form, const char *field);
