/*
 * A command in a process group of its own. The group's leader is a guard: a copy of this process that waits
 * for this one to die, however it does, and then ends the group.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "cli/work/output.h"
#include "net/alarm.h"

struct process_plan {
    const char *program; /* its absolute path */
    struct texts words, variables;
    const char *input;
    const char *notice; /* goes in a private file, which RJ_NOTICE names */
    int folder;         /* the descriptor of its working directory, or -1 */
};

struct process {
    struct output output;
    int status; /* as from waitpid, once it has ended */

    /* The rest is private. */
    pid_t guard, command;
    int lifeline, pipe;
    char *notice_path;
    bool stopping;
    struct event *reader;
    struct alarm *grace;
    alarm_callback *ended;
    void *context;
};

/* The absolute path of a program, by $PATH if its name has no slash; or NULL. */
const char *process_find(struct arena *arena, const char *name);
/* ended is called once the command has ended and its group is killed. It may free the arena. */
struct process *process_start(struct arena *arena, struct event_base *loop, struct process_plan plan,
                              alarm_callback *ended, void *context, struct error *error);
/* A command that reads RJ_NOTICE meanwhile gets the old notice or the new one, whole. */
bool process_replace_notice(const struct process *process, const char *notice, struct error *error);
/* Call this after each SIGCHLD. */
void process_check(struct process *process);
/* Sends the group SIGTERM, and SIGKILL if that does not do. */
void process_stop(struct process *process);
