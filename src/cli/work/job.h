/* One offer's way through the runner: acknowledge it, run the command, report progress, and answer. */
#pragma once

#include "cli/client/mcp_client.h"
#include "net/alarm.h"

struct job;

/* What all jobs share. */
struct job_setup {
    struct event_base *loop;
    struct http_client *http;
    struct remote remote;
    const char *program;
    struct texts words, variables, secrets;
    const char *workspaces; /* or NULL */
    int64_t timeout;
    /* The job is freed after this call, which never comes from inside job_start, job_notify or job_quit. */
    void (*ended)(struct job *job, void *context);
    void *context;
};

struct job *job_start(const struct job_setup *setup, json_object *notice);
/* Shows the job a later notice, which may mean that it is to stop. True if that is its own offer again. */
bool job_notify(struct job *job, json_object *notice);
/* Call this after each SIGCHLD. */
void job_check(struct job *job);
/* Stops the command and gives the work back. A finished command's answer waits for the router, unless
 * at_once. */
void job_quit(struct job *job, bool at_once);
/* The wait before another call, after so many have failed in a row. */
int64_t job_pause(int64_t failures);
/* A plain line on a terminal, and elsewhere an event in the log. handoff_id and thread may be NULL. */
void job_log(bool is_warning, const char *event, const char *handoff_id, const char *thread,
             const char *text);
