#include "cli/git_remote.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/texts.h"

/* Gives 0 or an errno. */
static int start_git(struct arena *arena, int output, pid_t *child)
{
    char *const words[] = {text_copy(arena, "git"), text_copy(arena, "remote"), text_copy(arena, "-v"), NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    const int failure = posix_spawnp(child, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static bool read_in_time(int input, struct buffer *text)
{
    const int64_t deadline = clock_steady() + SECOND;
    for (;;) {
        const int64_t left = deadline - clock_steady();
        if (left <= 0 || poll(&(struct pollfd){.fd = input, .events = POLLIN}, 1, (int)left) <= 0)
            return false;
        char bytes[4096];
        const ssize_t length = read(input, bytes, sizeof bytes);
        if (length <= 0)
            return length == 0;
        buffer_add_bytes(text, bytes, (size_t)length);
    }
}

static bool list_remotes(struct buffer *listing, struct error *error)
{
    int ends[2], status = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL(error, "cannot run git: %s", strerror(errno));
    pid_t child;
    const int failure = start_git(listing->arena, ends[1], &child);
    close(ends[1]);
    const bool finished = !failure && read_in_time(ends[0], listing);
    close(ends[0]);
    if (failure)
        return FAIL(error, "cannot run git: %s", strerror(failure));
    if (!finished)
        kill(child, SIGKILL);
    waitpid(child, &status, 0);
    if (!finished)
        return FAIL(error, "git took more than a second");
    const char *const said = buffer_text(listing);
    return status == 0 || FAIL(error, "git failed: %.*s", (int)strcspn(said, "\n"), said);
}

const char *git_remote_url(struct arena *arena, struct error *error)
{
    struct buffer listing = {.arena = arena};
    if (!list_remotes(&listing, error))
        return NULL;
    const struct texts lines = texts_split(arena, buffer_text(&listing), "\n");
    const char *url = NULL;
    ARRAY_EACH (line, &lines) {
        const char *const tab = strchr(*line, '\t');
        const char *const end = tab ? strstr(tab, " (fetch)") : NULL;
        if (end && (!url || strncmp(*line, "origin\t", strlen("origin\t")) == 0))
            url = text_slice(arena, tab + 1, (size_t)(end - tab - 1));
    }
    return url ? url : FAIL_NULL(error, "this checkout has no remote");
}
