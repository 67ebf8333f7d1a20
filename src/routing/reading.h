/* Who is speaking in an event, how far they are trusted, and what their post says. */
#pragma once

#include "event/event.h"
#include "routing/policy.h"
#include "routing/thread.h"

struct reading {
    const char *own_effect; /* the post is the router's own comment, sent as this effect */
    bool own_for_certain;   /* and its author could be checked, because the router's login is known */
    bool own_action;        /* the router's login labelled, moved or closed the thread */

    bool trusted;        /* whoever caused the event: of a new or edited post, its author and editor */
    bool text_trusted;   /* the post's body */
    bool title_trusted;  /* the thread's title */
    bool would_launder;  /* the sender is only in "trusted", and the body is not trusted */
    bool may_command;    /* it is a new comment as it was typed, and no agent's */
    bool editor_unknown; /* only that keeps the body from being trusted */
    const char *refusal; /* why the sender, or the block, is not believed */
    const char *fault;   /* what is wrong with a trusted post's block */
    const char *remark;  /* why something that looks like a block is none */

    struct outline *outline;
    struct meta meta; /* zero unless a block was read */
    bool is_verdict;  /* a result of checks, or a review whose block, if any, hands nothing off itself */
    bool typeless;    /* it has a block that was not read, so it is not plain either */
    const char *from; /* an agent or a maintainer by their proper name, else the author */
    const char *to;   /* likewise, or NULL */
    struct findings findings; /* not redacted, but for their fingerprints */
};

/* The event need not be sealed. own_login may be NULL while it is not known. */
struct reading reading_of(struct arena *arena, const struct policy *policy, const struct event *unsealed,
                          const struct thread *thread, const char *own_login);

/* Of a sealed event: the effect that its comment was sent as, if the router may have written it. */
const char *reading_own_effect(const struct event *event, const char *own_login);
bool reading_is_by_router(const struct event *event, const char *own_login);

/* Notes in the thread who wrote the title and the opening post, where the event says so. */
void reading_learn_versions(struct arena *arena, const struct event *event, struct thread *thread);
bool reading_trusts_title(const struct policy *policy, const struct thread *thread, const char *author,
                          const char *hash);

/* When the event happened. */
struct moment reading_moment(const struct event *event);
