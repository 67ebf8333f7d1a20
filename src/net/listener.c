#include "net/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/text.h"

enum {
    BACKLOG = 4096,
    STREAM = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC,
};

static int listen_at(const struct sockaddr *where, socklen_t size, struct error *error)
{
    const int on = 1;
    const int fd = socket(where->sa_family, STREAM, 0);
    if (fd >= 0 && where->sa_family != AF_UNIX) {
        setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
        /* Accepted sockets inherit it. */
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    }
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

static struct address numeric(struct arena *arena, const struct sockaddr_storage *where, socklen_t size)
{
    char host[NI_MAXHOST] = "unknown", service[NI_MAXSERV] = "0";
    int64_t port = 0;
    getnameinfo((const struct sockaddr *)where, size, host, sizeof host, service, sizeof service,
                NI_NUMERICHOST | NI_NUMERICSERV);
    text_to_number(service, &port);
    return (struct address){.host = text_copy(arena, host), .port = (int)port};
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

int listener_open(struct arena *arena, struct address *address, struct error *error)
{
    if (address->unix_socket)
        return open_unix(address->unix_socket, error);
    const int fd = open_tcp(arena, address, error);
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    if (fd >= 0 && getsockname(fd, (struct sockaddr *)&bound, &size) == 0)
        *address = numeric(arena, &bound, size);
    return fd;
}

static int socket_option(int socket, int option)
{
    int value = 0;
    getsockopt(socket, SOL_SOCKET, option, &value, &(socklen_t){sizeof value});
    return value;
}

bool listener_adopt(struct arena *arena, int socket, struct address *address, struct error *error)
{
    union {
        struct sockaddr_storage any;
        struct sockaddr_un local;
    } bound = {0};
    socklen_t size = sizeof bound;
    if (!socket_option(socket, SO_ACCEPTCONN) || socket_option(socket, SO_TYPE) != SOCK_STREAM ||
        getsockname(socket, (struct sockaddr *)&bound, &size) != 0)
        return FAIL(error, "what was passed for it is not a listening stream socket");
    fcntl(socket, F_SETFL, fcntl(socket, F_GETFL) | O_NONBLOCK);
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    if (bound.any.ss_family == AF_UNIX) {
        if (!bound.local.sun_path[0])
            bound.local.sun_path[0] = '@';
        *address = (struct address){.unix_socket = text_copy(arena, bound.local.sun_path)};
    } else {
        setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        *address = numeric(arena, &bound.any, size);
    }
    return true;
}

const char *listener_peer(struct arena *arena, int socket)
{
    struct sockaddr_storage peer = {0};
    socklen_t size = sizeof peer;
    getpeername(socket, (struct sockaddr *)&peer, &size);
    return peer.ss_family == AF_UNIX ? "unix" : numeric(arena, &peer, size).host;
}
