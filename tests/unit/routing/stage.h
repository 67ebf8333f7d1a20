/* A simulated router with three agents, and short ways to talk to it and see what it does. */
#pragma once

#include "../fixtures.h"
#include "base/clock.h"
#include "simulate/simulation.h"
#include "store/handoffs.h"

#define ROUTER "router[bot]"
#define START (20000 * DAY)

/* In every text that these take, ' stands for ". */
const char *quoted(const char *text);
/* Settings beside the repositories acme/ANY and the maintainer octocat. */
const struct policy *load_policy(const char *settings);

/*
 * Starts afresh with the agents ann, bob (or robert) and cyd. Each has an inbox and the login NAME-bot; ann
 * and bob also share the router's.
 */
void start_with(const char *settings_of_bob, const char *other_settings);
void start_rules(const char *rules);
void start(void);
void start_policy(const struct policy *policy);
/* As a reload does. */
void change_policy(const struct policy *policy);

/* A post that ends in a block with these further fields. */
const char *says(const char *from, const char *type, const char *fields);
/* Each of these happens a second after the last thing did. A thread's id is its number. */
struct event opening(int64_t thread, const char *author, const char *body);
struct event comment(int64_t thread, const char *author, const char *body);
struct event edit(struct event post, const char *editor, const char *body);
struct event befalls(int64_t thread, const char *action, const char *sender);
struct event labelled(int64_t thread, const char *sender, const char *label);
/* This takes the label off as well. */
struct event unlabelled(int64_t thread, const char *sender, const char *label);
/* A comment by the agent's own login. */
struct event message(int64_t thread, const char *from, const char *type, const char *fields);
/* An operator's word on a thread's handoff. */
struct event order(enum event_action action, int64_t thread, size_t index, const char *agent);

/*
 * These give what followed: for each decision its changes ("bob open"), then its effects ("comment",
 * "offered>bob"). Labels are named only where nothing else happened.
 */
const char *feed(struct event event);
const char *pass(int64_t duration);
/* Opens a thread in which ann hands bob a finding. */
const char *ask_bob(int64_t thread, const char *fingerprint, const char *priority);

/* Of the last feed or pass. */
struct seen {
    const char *verdict, *reason, *rules, *shadow_rules, *notes; /* of its first decision */
    int64_t unrouted;
    const char *trace;            /* likewise, a line a step */
    const char *comment, *notice; /* the last of each */
    const char *written;          /* the text of all effects, and the ruling */
    struct texts withdrawn;
};
extern struct seen seen;

const char *notice_at(const char *path);
/* The labels that the effects so far leave on a thread, sorted. */
const char *labels_on(int64_t thread);
/* Puts a label there as a person would, and feeds the event. */
const char *set_label(int64_t thread, const char *sender, const char *label);
const struct handoff *handoff_in(int64_t thread, size_t index);

void fold_labels(struct texts *labels, const struct effect *effect);
const char *sorted(const struct texts *texts);
int64_t number_from_environment(const char *name, int64_t usual);

#define OFFERED(agent) agent " open, comment, offered>" agent
#define MOVED(from, to) to " open, cancelled>" from ", offered>" to ", edit_comment"
#define ESCALATED(agent) agent " escalated, comment, escalated>ann"
#define RESOLVED "bob resolved, responded>ann"
void add_handoffs(struct arena *arena, const struct simulation *simulation, int64_t thread,
                  struct handoffs *handoffs);
