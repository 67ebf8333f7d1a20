#include "net/supervisor.h"

#include <errno.h>
#include <inttypes.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/texts.h"

enum {
    FIRST_PASSED_SOCKET = 3
};

static const char *const listener_names[] = {"webhook", "admin", NULL};

void supervisor_notify(const char *state)
{
    const char *const path = getenv("NOTIFY_SOCKET");
    if (!path || !*path)
        return;
    struct sockaddr_un where = {.sun_family = AF_UNIX};
    const size_t length = strnlen(path, sizeof where.sun_path);
    memcpy(where.sun_path, path, length);
    if (*path == '@') /* an abstract socket */
        where.sun_path[0] = '\0';
    const int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || sendto(fd, state, strlen(state), 0, (const struct sockaddr *)&where,
                         (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length)) < 0)
        LOG(WARNING, "notify_failed", "socket", path, "cause", strerror(errno));
    if (fd >= 0)
        close(fd);
}

void supervisor_reloading(void)
{
    SCOPED_ARENA(arena);
    supervisor_notify(
        text_format(arena, "RELOADING=1\nMONOTONIC_USEC=%" PRId64, clock_steady_microseconds()));
}

static int64_t number_in(const char *variable)
{
    int64_t number;
    return text_to_number(getenv(variable), &number) ? number : 0;
}

bool supervisor_socket(const char *listener, int *socket, struct error *error)
{
    *socket = -1;
    const int64_t count = number_in("LISTEN_PID") == getpid() ? number_in("LISTEN_FDS") : 0;
    SCOPED_ARENA(arena);
    const struct texts names = texts_split(arena, text_or(getenv("LISTEN_FDNAMES"), ""), ":");
    for (int i = 0; i < count; i++) {
        const char *const name = (size_t)i < names.count ? names.items[i] : "";
        if (names_find(listener_names, name) < 0)
            return FAIL(error, "a passed socket is named \"%s\"; set FileDescriptorName to webhook or admin",
                        name);
        if (!text_equal(name, listener))
            continue;
        if (*socket >= 0)
            return FAIL(error, "two passed sockets are named \"%s\"; a listener takes one", name);
        *socket = FIRST_PASSED_SOCKET + i;
    }
    return true;
}
