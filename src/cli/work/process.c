#include "cli/work/process.h"

#include <errno.h>
#include <event2/event.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

enum {
    GRACE_SECONDS = 5,
    GRACE_OF_ORPHANS_SECONDS = 1,
    READ_SIZE = 64 * 1024,
    MOST_LAST_READS = 16, /* enough to empty the largest pipe */
};

const char *process_find(struct arena *arena, const char *name)
{
    char *const current = getcwd(NULL, 0);
    arena_defer(arena, free, current);
    const struct texts folders =
        texts_split(arena, strchr(name, '/') ? "." : text_or(getenv("PATH"), "/usr/bin:/bin"), ":");
    ARRAY_EACH (folder, &folders) {
        const char *path = *name == '/' ? name : text_format(arena, "%s/%s", text_or(*folder, "."), name);
        path = *path == '/' ? path : text_format(arena, "%s/%s", text_or(current, "."), path);
        struct stat facts;
        if (stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

/* It keeps the workspace's descriptor, and so its lock, for as long as the group lives. */
static _Noreturn void guard(int lifeline, int folder, const char *notice_path)
{
    if (setpgid(0, 0) != 0)
        _exit(EXIT_FAILURE);
    prctl(PR_SET_NAME, "rj-guard");
    dup2(lifeline, STDIN_FILENO);
    dup2(folder < 0 ? lifeline : folder, STDOUT_FILENO);
    closefrom(STDERR_FILENO);
    char byte;
    while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR)
        continue;
    unlink(notice_path);
    kill(0, SIGTERM);
    sleep(GRACE_OF_ORPHANS_SECONDS);
    kill(0, SIGKILL);
    _exit(EXIT_FAILURE);
}

static bool start_guard(struct process *process, int folder)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    process->lifeline = ends[1];
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    process->guard = fork();
    if (!process->guard)
        guard(ends[0], folder, process->notice_path);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    close(ends[0]);
    /* Both set the group, since either may run first. */
    return process->guard > 0 && setpgid(process->guard, process->guard) == 0;
}

/* Until the guard is reaped, no other group can have its number. */
static void kill_group(struct process *process)
{
    if (process->guard <= 0)
        return;
    kill(-process->guard, SIGKILL);
    kill(process->guard, SIGKILL);
    while (waitpid(process->guard, NULL, 0) < 0 && errno == EINTR)
        continue;
    process->guard = 0;
}

static void release(void *object)
{
    struct process *const process = object;
    kill_group(process);
    if (process->reader)
        event_free(process->reader);
    if (process->notice_path)
        unlink(process->notice_path);
    if (process->lifeline >= 0)
        close(process->lifeline);
    if (process->pipe >= 0)
        close(process->pipe);
}

static bool read_some(struct process *process)
{
    char bytes[READ_SIZE];
    const ssize_t length = read(process->pipe, bytes, sizeof bytes);
    if (length > 0)
        output_add(&process->output, bytes, (size_t)length);
    else if (!length)
        event_del(process->reader);
    return length > 0;
}

/* Children that a command leaves behind are not waited for, unless they were asked to stop and still may. */
static void end_if_over(struct process *process)
{
    if (process->command ||
        (process->stopping && process->guard && event_pending(process->reader, EV_READ, NULL)))
        return;
    kill_group(process);
    for (int reads = 0; reads < MOST_LAST_READS && read_some(process); reads++)
        continue;
    event_del(process->reader);
    alarm_set(process->grace, UNLIMITED);
    process->ended(process->context);
}

static void readable(UNUSED evutil_socket_t source, UNUSED short what, void *context)
{
    if (!read_some(context))
        end_if_over(context);
}

static void grace_over(void *context)
{
    struct process *const process = context;
    kill_group(process);
    /* It may have left its group. */
    if (process->command)
        kill(process->command, SIGKILL);
    end_if_over(process);
}

/* Gives the path of a new private file; or NULL. */
static char *write_notice(struct arena *arena, const char *notice)
{
    char *const path = text_format(arena, "%s/rj-notice-XXXXXX", text_or(getenv("TMPDIR"), "/tmp"));
    const int file = mkostemp(path, O_CLOEXEC);
    if (file < 0)
        return NULL;
    const bool written = dprintf(file, "%s\n", notice) >= 0;
    if (close(file) == 0 && written)
        return path;
    unlink(path);
    return NULL;
}

bool process_replace_notice(const struct process *process, const char *notice, struct error *error)
{
    SCOPED_ARENA(arena);
    const char *const draft = write_notice(arena, notice);
    if (draft && rename(draft, process->notice_path) == 0)
        return true;
    const int cause = errno;
    if (draft)
        unlink(draft);
    return FAIL(error, "cannot replace %s: %s", process->notice_path, strerror(cause));
}

static char **vector_of(struct arena *arena, const struct texts *texts)
{
    char **const vector = (char **)arena_alloc(arena, (texts->count + 1) * sizeof *vector);
    for (size_t i = 0; i < texts->count; i++)
        vector[i] = text_copy(arena, texts->items[i]);
    return vector;
}

/* Gives 0, or an errno. */
static int spawn(struct process *process, const struct process_plan *plan, int input, int output)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    if (plan->folder >= 0)
        posix_spawn_file_actions_addfchdir_np(&files, plan->folder);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t settings;
    posix_spawnattr_init(&settings);
    posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setpgroup(&settings, process->guard);
    posix_spawnattr_setsigdefault(&settings, &all);
    SCOPED_ARENA(arena);
    const int failure = posix_spawn(&process->command, plan->program, &files, &settings,
                                    vector_of(arena, &plan->words), vector_of(arena, &plan->variables));
    posix_spawnattr_destroy(&settings);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

/* The input is a file, not a pipe, so that nothing waits for a command that never reads it. */
static int start_command(struct process *process, const struct process_plan *plan)
{
    const int input = memfd_create("prompt", MFD_CLOEXEC);
    if (input < 0)
        return errno;
    int ends[2];
    const bool ready = dprintf(input, "%s", plan->input) >= 0 && lseek(input, 0, SEEK_SET) == 0 &&
                       pipe2(ends, O_CLOEXEC) == 0;
    const int failure = ready ? spawn(process, plan, input, ends[1]) : errno;
    close(input);
    if (ready) {
        close(ends[1]);
        process->pipe = ends[0];
        evutil_make_socket_nonblocking(process->pipe);
    }
    return failure;
}

struct process *process_start(struct arena *arena, struct event_base *loop, struct process_plan plan,
                              alarm_callback *ended, void *context, struct error *error)
{
    struct process *const process = ARENA_NEW(arena, struct process);
    process->lifeline = process->pipe = -1;
    process->ended = ended;
    process->context = context;
    arena_defer(arena, release, process);
    process->notice_path = write_notice(arena, plan.notice);
    if (!process->notice_path)
        return FAIL_NULL(error, "cannot write the notice to a temporary file: %s", strerror(errno));
    texts_add(arena, &plan.variables, text_format(arena, "RJ_NOTICE=%s", process->notice_path));
    const int failure = start_guard(process, plan.folder) ? start_command(process, &plan) : errno;
    if (failure == ENOENT && access(plan.program, X_OK) == 0)
        return FAIL_NULL(error,
                         "cannot run %s: its interpreter is missing; look at its #! line and its line ends",
                         plan.program);
    if (failure)
        return FAIL_NULL(error, "cannot run %s: %s", plan.program, strerror(failure));
    process->grace = alarm_new_timer(arena, loop, grace_over, process);
    process->reader = memory_checked(event_new(loop, process->pipe, EV_READ | EV_PERSIST, readable, process));
    event_add(process->reader, NULL);
    return process;
}

void process_check(struct process *process)
{
    if (!process->command || waitpid(process->command, &process->status, WNOHANG) <= 0)
        return;
    process->command = 0;
    end_if_over(process);
}

void process_stop(struct process *process)
{
    if (process->stopping || !process->guard)
        return;
    process->stopping = true;
    kill(-process->guard, SIGTERM);
    alarm_set(process->grace, GRACE_SECONDS * SECOND);
}
