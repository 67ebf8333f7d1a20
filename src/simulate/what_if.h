/* What is supposed to befall a thread after its opening: a label changes, a comment comes, or its checks end.
 */
#pragma once

#include "event/event.h"

struct what_if {
    struct texts labels; /* the thread has them all; unless something else befalls it, the last is added */
    const char *checks;  /* the name of a result, or NULL */
    struct texts files;  /* that a pull request changes */
    const char *unlabel, *comment;
};

/* Whether it is an event after the opening. */
bool what_if_follows(const struct what_if *what_if);

/* Whether it can befall the thread that the event shows. */
bool what_if_check(const struct what_if *what_if, const struct event *event, struct error *error);
/* Gives the event the labels and the files. */
void what_if_prepare(struct arena *arena, const struct what_if *what_if, struct event *event);
/* The event that it comes to; its type is NULL if it is none. labeller changes the label, or comments. */
struct event what_if_event(const struct what_if *what_if, const struct event *opening, const char *labeller);

/* These make an event from one that shows the opening post. */
struct event what_if_labeled(const struct event *opening, const char *label, const char *sender);
struct event what_if_checked(const struct event *opening, const char *result);
