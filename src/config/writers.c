#include "config/writers.h"

#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"

struct writers {
    int inotify;
    struct arena *arena;
    struct map open; /* by a watch's number, followed for a folder by the name in it */
};

static void release(void *object)
{
    const struct writers *const writers = object;
    if (writers->inotify >= 0)
        close(writers->inotify);
    arena_free(writers->arena);
}

struct writers *writers_new(struct arena *arena)
{
    struct writers *const writers =
        ARENA_MAKE(arena, struct writers, inotify_init1(IN_NONBLOCK | IN_CLOEXEC), .arena = arena_new());
    arena_defer(arena, release, writers);
    return writers;
}

static const char *key_of(struct arena *arena, int watch, const char *name)
{
    return text_format(arena, "%d %s", watch, name);
}

static void read_events(struct writers *writers)
{
    SCOPED_ARENA(scratch);
    _Alignas(struct inotify_event) char bytes[sizeof(struct inotify_event) + NAME_MAX + 1];
    for (ssize_t length; (length = read(writers->inotify, bytes, sizeof bytes)) > 0;)
        for (const char *at = bytes; at < bytes + length;) {
            const struct inotify_event *const event = (const struct inotify_event *)at;
            /* After an overflow, the close that a file waits for may never be heard of. */
            if (event->mask & IN_Q_OVERFLOW)
                writers->open = (struct map){0};
            bool *const is_open =
                map_obtain(writers->arena, &writers->open,
                           key_of(scratch, event->wd, event->len ? event->name : ""), sizeof *is_open);
            *is_open = event->mask & (IN_MODIFY | IN_CREATE);
            at += sizeof *event + event->len;
        }
}

static bool is_open(const struct writers *writers, const char *key)
{
    const bool *const found = map_get(&writers->open, key);
    return found && *found;
}

/* Not for changes to its files: the store may be there, and is written to all the time. */
static int watch_folder(const struct writers *writers, struct arena *arena, const char *path)
{
    return inotify_add_watch(writers->inotify, dirname(text_copy(arena, path)),
                             IN_CREATE | IN_CLOSE_WRITE | IN_MOVED_TO);
}

const char *writers_find(struct writers *writers, const struct origin *origin)
{
    SCOPED_ARENA(arena);
    const char *found = NULL;
    read_events(writers);
    ARRAY_EACH (wildcard, &origin->wildcards)
        watch_folder(writers, arena, *wildcard);
    ARRAY_EACH (file, &origin->files) {
        const int own = inotify_add_watch(writers->inotify, *file, IN_MODIFY | IN_CLOSE_WRITE);
        const char *const entry =
            key_of(arena, watch_folder(writers, arena, *file), basename(text_copy(arena, *file)));
        /* A link is made without being opened. */
        struct stat status;
        const bool is_new = is_open(writers, entry) && lstat(*file, &status) == 0 &&
                            S_ISREG(status.st_mode) && status.st_nlink == 1;
        if (own >= 0 && (is_new || is_open(writers, key_of(arena, own, ""))))
            found = *file;
    }
    return found;
}
