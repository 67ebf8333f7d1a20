/* The answers in a post made by a discussion form. */
#pragma once

#include "post/markdown.h"

struct form;

struct form *form_read(struct arena *arena, struct outline *outline);

/*
 * The answer under a heading: as typed, or what its one fence holds, or its ticked boxes joined by ", ".
 * Empty if there is none. The field may leave out the heading's emoji.
 */
const char *form_answer(const struct form *form, const char *field);

/*
 * What a rule may compare: the whole answer, and each of several choices or ticked boxes. Empty if there is
 * none. sought has the rule's words or patterns: a blank dropdown is "None" only to those that name it.
 */
struct texts form_choices(const struct form *form, const char *field, const struct texts *sought);
/* Why one of those choices is only a guess, as the end of a sentence about the answer; or NULL. */
const char *form_doubt(const struct form *form, const char *field, const char *choice);
