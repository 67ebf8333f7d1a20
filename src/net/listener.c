#include "net/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "net/supervisor.h"

enum {
    BACKLOG = 4096,
    STREAM = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC,
};

static int listen_at(const struct sockaddr *where, socklen_t size, struct error *error)
{
    const int fd = socket(where->sa_family, STREAM, 0);
    if (fd >= 0 && where->sa_family != AF_UNIX)
        setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (fd >= 0 && bind(fd, where, size) == 0 && listen(fd, BACKLOG) == 0)
        return fd;
    error_set(error, "%s", strerror(errno));
    if (fd >= 0)
        close(fd);
    return -1;
}

static bool is_abandoned(const struct sockaddr_un *where)
{
    struct stat file;
    if (lstat(where->sun_path, &file) != 0 || !S_ISSOCK(file.st_mode))
        return false;
    const int probe = socket(AF_UNIX, STREAM, 0);
    if (probe < 0)
        return false;
    const bool refused =
        connect(probe, (const struct sockaddr *)where, sizeof *where) != 0 && errno == ECONNREFUSED;
    close(probe);
    return refused;
}

static int open_unix(const char *path, struct error *error)
{
    struct sockaddr_un where = {.sun_family = AF_UNIX};
    snprintf(where.sun_path, sizeof where.sun_path, "%s", path);
    if (is_abandoned(&where))
        unlink(path);
    return listen_at((const struct sockaddr *)&where, sizeof where, error);
}

static int open_tcp(struct arena *arena, const struct address *address, struct error *error)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found;
    const int failure = getaddrinfo(address->host, text_number(arena, address->port), &hints, &found);
    if (failure) {
        error_set(error, "%s", gai_strerror(failure));
        return -1;
    }
    /* Of a name's addresses, IPv4 is the one that every client and container can reach. */
    const struct addrinfo *chosen = found;
    while (chosen->ai_family != AF_INET && chosen->ai_next)
        chosen = chosen->ai_next;
    if (chosen->ai_family != AF_INET)
        chosen = found;
    const int fd = listen_at(chosen->ai_addr, chosen->ai_addrlen, error);
    freeaddrinfo(found);
    return fd;
}

static int socket_option(int socket, int option)
{
    int value = 0;
    getsockopt(socket, SOL_SOCKET, option, &value, &(socklen_t){sizeof value});
    return value;
}

/* Of the socket's own end, or its peer's. */
static struct address address_of(struct arena *arena, int socket, bool of_peer)
{
    union {
        struct sockaddr any;
        struct sockaddr_storage room;
        struct sockaddr_un local;
    } end = {.room = {0}};
    socklen_t size = sizeof end;
    (of_peer ? getpeername : getsockname)(socket, &end.any, &size);
    if (end.any.sa_family == AF_UNIX) {
        if (!end.local.sun_path[0]) /* an abstract socket */
            end.local.sun_path[0] = '@';
        return (struct address){.unix_socket = text_copy(arena, end.local.sun_path)};
    }
    char host[NI_MAXHOST] = "unknown", service[NI_MAXSERV] = "0";
    getnameinfo(&end.any, size, host, sizeof host, service, sizeof service, NI_NUMERICHOST | NI_NUMERICSERV);
    return (struct address){.host = text_copy(arena, host), .port = (int)strtol(service, NULL, 10)};
}

bool listener_open(struct arena *arena, const char *name, const char *address, struct listener *listener,
                   struct error *error)
{
    struct address wanted;
    int socket;
    if (!address_parse(arena, address, &wanted, error) || !supervisor_socket(name, &socket, error))
        return false;
    const bool was_passed = socket >= 0;
    if (!was_passed)
        socket = wanted.unix_socket ? open_unix(wanted.unix_socket, error) : open_tcp(arena, &wanted, error);
    if (socket < 0)
        return false;
    if (!socket_option(socket, SO_ACCEPTCONN) || socket_option(socket, SO_TYPE) != SOCK_STREAM)
        return FAIL(error, "what was passed for it is not a listening stream socket");
    *listener = (struct listener){name, socket, address_of(arena, socket, false), was_passed};
    fcntl(socket, F_SETFL, fcntl(socket, F_GETFL) | O_NONBLOCK);
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    /* Accepted sockets inherit it. */
    if (!listener->address.unix_socket)
        setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    const char *const actual = address_format(arena, &listener->address);
    if (was_passed && !text_equal(actual, address))
        LOG(WARNING, "listen_overridden", "listener", name, "configured", address, "passed", actual);
    return true;
}

const char *listener_peer(struct arena *arena, int socket)
{
    return text_or(address_of(arena, socket, true).host, "unix");
}

void listener_warn(const struct listener *listener, struct log_quota *quota, const char *event,
                   const char *client, const char *reason)
{
    const int64_t count = log_admit(quota);
    if (count)
        LOG(WARNING, event, "listener", listener->name, "client", client, "reason", reason, "count", count);
}

size_t listener_raise_file_limit(void)
{
    struct rlimit files = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &files);
    const struct rlimit raised = {files.rlim_max, files.rlim_max};
    return (size_t)(setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : files.rlim_cur);
}
