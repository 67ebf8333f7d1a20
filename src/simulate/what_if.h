/* What is supposed to befall a thread after its opening: a label is added, or its checks end. */
#pragma once

#include "event/event.h"

struct what_if {
    struct texts labels; /* the thread has them all, and the last is the one that is added */
    const char *checks;  /* the name of a result, or NULL */
    struct texts files;  /* that a pull request changes */
};

/* Whether it can befall the thread that the event shows. */
bool what_if_check(const struct what_if *what_if, const struct event *event, struct error *error);
/* Gives the event the labels and the files. */
void what_if_prepare(struct arena *arena, const struct what_if *what_if, struct event *event);
/* The event that it comes to; its type is NULL if it is none. labeller adds the label. */
struct event what_if_event(const struct what_if *what_if, const struct event *opening, const char *labeller);

/* These make an event from one that shows the opening post. */
struct event what_if_labeled(const struct event *opening, const char *label, const char *sender);
struct event what_if_checked(const struct event *opening, const char *result);
