#include "net/address.h"

#include <arpa/inet.h>
#include <string.h>

#include "base/text.h"

static const char unix_prefix[] = "unix:";

bool address_parse(struct arena *arena, const char *text, struct address *address, struct error *error)
{
    *address = (struct address){0};
    if (text_starts(text, unix_prefix)) {
        address->unix_socket = text_copy(arena, text + strlen(unix_prefix));
        return (*address->unix_socket && strlen(address->unix_socket) <= LONGEST_SOCKET_PATH) ||
               FAIL(error, "the path after \"unix:\" must have 1 to %zu bytes", LONGEST_SOCKET_PATH);
    }

    const char *const colon = strrchr(text, ':');
    const bool bracketed = colon && text[0] == '[' && colon[-1] == ']';
    if (colon)
        address->host = text_slice(arena, text + bracketed, (size_t)(colon - text) - (bracketed ? 2 : 0));
    if (text_empty(address->host) || strpbrk(address->host, bracketed ? "[]/ " : "[]/ :"))
        return FAIL(error, "\"%s\" is not HOST:PORT (as 127.0.0.1:8080), [IPV6]:PORT or unix:PATH", text);

    int64_t port;
    if (!text_to_number(colon + 1, &port) || port < 0 || port > UINT16_MAX)
        return FAIL(error, "the port in \"%s\" is not a number from 0 to 65535", text);
    address->port = (int)port;
    return true;
}

char *address_format(struct arena *arena, const struct address *address)
{
    if (address->unix_socket)
        return text_format(arena, "%s%s", unix_prefix, address->unix_socket);
    return text_format(arena, strchr(address->host, ':') ? "[%s]:%d" : "%s:%d", address->host, address->port);
}

char *address_url(struct arena *arena, const struct address *address)
{
    if (address->unix_socket)
        return text_copy(arena, "http://localhost");
    struct address local = *address;
    struct in6_addr v6;
    if (text_equal(local.host, "0.0.0.0"))
        local.host = "127.0.0.1";
    else if (inet_pton(AF_INET6, local.host, &v6) == 1 && IN6_IS_ADDR_UNSPECIFIED(&v6))
        local.host = "::1";
    return text_format(arena, "http://%s", address_format(arena, &local));
}
