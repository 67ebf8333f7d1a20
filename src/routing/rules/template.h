/* A reply's template: the operator's Markdown, with {{fields}} that stay text. */
#pragma once

#include "routing/rules/subject.h"

/*
 * The rule's reply. Of a stranger's text it repeats only what the rule's own tests admit, and only if the
 * rule is for anyone. An unknown field comes out empty.
 */
const char *template_render(struct subject *subject, const struct policy *policy, const struct rule *rule);
/* The rule's instructions, as plain text with none of a stranger's. NULL if there is no rule, or it has none.
 */
const char *template_instructions(struct subject *subject, const struct policy *policy,
                                  const struct rule *rule);
/* The same with none of the post's text at all. */
const char *template_bare_instructions(struct subject *subject, const struct policy *policy,
                                       const struct rule *rule);

bool template_has_fields(const char *text);
/* Why a label with a field cannot be used; or NULL. */
const char *template_label_fault(const char *label);
/* One for each value of its field that could be part of a label. */
struct texts template_labels(struct subject *subject, const struct policy *policy, const char *template);

/* Whether the reply repeats any of a post's text. True for NULL, a removed rule, whose reply may have. */
bool template_quotes(const struct rule *rule);

/* For each field of the reply that would come out empty for every stranger: why, and how to mend it. */
struct texts template_gaps(struct arena *arena, const struct rule *rule);

/* The names in the template that are no field. */
struct texts template_unknown_fields(struct arena *arena, const char *template);
struct texts template_field_names(struct arena *arena);

/* "@login", or the login as text where it is an App's or a deleted account's. */
const char *template_mention(struct arena *arena, const char *login);
