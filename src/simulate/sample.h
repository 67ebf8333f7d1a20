/* A made-up discussion, and the webhook that GitHub would send for it. */
#pragma once

#include "event/event.h"
#include "routing/policy.h"

struct sample {
    const char *body;
    /* sample_complete chooses any of these that is NULL or 0. */
    const char *author, *repository, *category, *title;
    int64_t number;
    const char *url; /* follows from the others */
};

/* Chooses so that the policy takes the post, if it trusts anyone. */
void sample_complete(struct arena *arena, struct sample *sample, const struct policy *policy);
/* The payload of discussion.created. Its ids follow from the sample, so the same sample is the same post. */
json_object *sample_payload(struct arena *arena, const struct sample *sample, int64_t now);
/* Whether the event was read from such a payload. */
bool sample_made(const struct event *event);
/* A category's slug: "Q&A" is "q-a". */
const char *sample_slug(struct arena *arena, const char *name);
