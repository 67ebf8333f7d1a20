/* A made-up thread, and the webhooks that GitHub would send for it. */
#pragma once

#include "event/event.h"
#include "routing/policy.h"

struct sample {
    const char *body;
    /* sample_complete chooses any of these that is NULL or 0. */
    const char *author, *repository, *category, *title;
    int64_t number;
    const char *kind_name;
    struct pull_state pull;
    struct texts labels; /* it is opened with them */
    const char *author_role;
    struct texts states; /* as a rule's "state" names them; by default open, unlocked and unanswered */
    /* These follow from the others. */
    const struct thread_kind *kind;
    const char *url, *association;
};

/* A login that may speak as the sender of the body's block, else the first maintainer. */
const char *sample_author(struct arena *arena, const char *body, const struct policy *policy);
/* The association, as GitHub spells it, for a rule's name of it. By default a maintainer is a member. */
const char *sample_association(struct arena *arena, const char *role, const char *login,
                               const struct policy *policy);
/* Fails unless the role is NULL, or one that the login can have. */
bool sample_check_role(struct arena *arena, const char *role, const char *login, struct error *error);
/* Chooses so that the policy takes the post, if it trusts anyone. Fails if the kind is not served, or lacks
 * something that the sample has. */
bool sample_complete(struct arena *arena, struct sample *sample, const struct policy *policy,
                     struct error *error);
/* The payload of its opening, or with a label of that label's being added. Its ids follow from the sample, so
 * the same sample is the same post. */
const char *sample_payload(struct arena *arena, const struct sample *sample, const char *label, int64_t now);
/* Its opening, as the router would read that payload. */
bool sample_event(struct arena *arena, const struct sample *sample, int64_t now, struct event *event,
                  struct error *error);
/* A commit's id that follows from the text. */
const char *sample_commit(struct arena *arena, const char *text);
/* Whether the event was read from such a payload. */
bool sample_made(const struct event *event);
/* A category's slug: "Q&A" is "q-a". */
const char *sample_slug(struct arena *arena, const char *name);
