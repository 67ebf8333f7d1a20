/* The labels that follow from a thread's handoffs. */
#pragma once

#include "routing/policy.h"
#include "routing/thread.h"

enum label_group {
    LABEL_AGENT,
    LABEL_HANDOFF,
    LABEL_SEVERITY,
    LABEL_STATE,
    LABEL_FOREIGN,
};

/* The group of one of the router's labels, and what follows its colon. */
enum label_group labels_parse(const struct policy *policy, const char *label, const char **value);

struct texts labels_of_thread(struct arena *arena, const struct policy *policy, const struct thread *thread);
/* All that the router might set under this policy, those of rules too. */
struct texts labels_of_policy(struct arena *arena, const struct policy *policy);

struct label_style {
    const char *color;
    const char *description;
};

/* For a label that the router has to create. */
struct label_style labels_style(struct arena *arena, const struct policy *policy, const char *label);
/* The label that hands a thread to the agent. */
const char *labels_of_handoff(struct arena *arena, const struct policy *policy, const char *agent);
