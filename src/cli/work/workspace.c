#include "cli/work/workspace.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/pattern.h"

/* Only a chain's originator is told of its end, so the router is asked about one that has been quiet this
 * long. */
#define QUIET_FOR (7 * DAY)
enum {
    MOST_OPEN_FOLDERS = 32
};

bool workspace_is_name(const char *name)
{
    static struct fixed_pattern id = {.source = "^ho_[\\w-]{1,100}\\z"};
    return name && PATTERN_FITS(&id, name);
}

static int lock(const char *path)
{
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0 || flock(folder, LOCK_EX | LOCK_NB) == 0)
        return folder;
    const int cause = errno;
    close(folder);
    errno = cause;
    return -1;
}

int workspace_take(const char *path, bool *busy, struct error *error)
{
    const int folder = mkdir(path, S_IRWXU) == 0 || errno == EEXIST ? lock(path) : -1;
    *busy = folder < 0 && errno == EWOULDBLOCK;
    if (folder < 0)
        error_set(error, "cannot use the workspace %s: %s", path, strerror(errno));
    else
        futimens(folder, NULL);
    return folder;
}

static int remove_entry(const char *path, UNUSED const struct stat *facts, UNUSED int kind,
                        UNUSED struct FTW *place)
{
    return remove(path);
}

void workspace_sweep(const char *root, chain_test *has_ended, const void *context)
{
    DIR *const listing = opendir(root);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        SCOPED_ARENA(arena);
        const char *const path = text_format(arena, "%s/%s", root, entry->d_name);
        const int folder = workspace_is_name(entry->d_name) ? lock(path) : -1;
        if (folder < 0)
            continue;
        struct stat facts;
        const bool is_quiet = fstat(folder, &facts) == 0 && clock_now() - facts.st_mtime * SECOND > QUIET_FOR;
        if (is_quiet && !has_ended(entry->d_name, context))
            futimens(folder, NULL);
        else if (is_quiet &&
                 nftw(path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) != 0)
            LOG(WARNING, "work.workspace_kept", "path", path, "reason", strerror(errno));
        close(folder);
    }
    closedir(listing);
}
