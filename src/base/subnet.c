#include "base/subnet.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <limits.h>
#include <string.h>

enum {
    V4_BITS = 32,
    V6_BITS = 128
};

/* IPv4 is kept as ::ffff:A.B.C.D. */
struct subnet {
    struct in6_addr address;
    int64_t bits;
};

static bool parse_address(const char *text, struct in6_addr *address)
{
    *address = (struct in6_addr){.s6_addr = {[10] = 0xff, [11] = 0xff}};
    return inet_pton(AF_INET, text, &address->s6_addr[(V6_BITS - V4_BITS) / CHAR_BIT]) == 1 ||
           inet_pton(AF_INET6, text, address) == 1;
}

static bool parse(const char *text, struct subnet *subnet)
{
    char host[INET6_ADDRSTRLEN] = "";
    const size_t length = strcspn(text, "/");
    if (length >= sizeof host)
        return false;
    memcpy(host, text, length);
    const int64_t most = strchr(host, ':') ? V6_BITS : V4_BITS;
    int64_t bits = most;
    if (text[length] && !(isdigit((unsigned char)text[length + 1]) &&
                          text_to_number(text + length + 1, &bits) && bits <= most))
        return false;
    subnet->bits = V6_BITS - most + bits;
    return parse_address(host, &subnet->address);
}

static bool holds(const struct subnet *subnet, const struct in6_addr *address)
{
    const size_t bytes = (size_t)subnet->bits / CHAR_BIT, rest = (size_t)subnet->bits % CHAR_BIT;
    const uint8_t *const ours = subnet->address.s6_addr, *const theirs = address->s6_addr;
    return memcmp(ours, theirs, bytes) == 0 &&
           (!rest || !((ours[bytes] ^ theirs[bytes]) >> (CHAR_BIT - rest)));
}

bool subnet_is_valid(const char *subnet)
{
    return text_equal(subnet, "unix") || parse(subnet, &(struct subnet){0});
}

bool subnet_is_ip_address(const char *text)
{
    struct in6_addr address;
    return parse_address(text, &address);
}

bool subnets_hold(const struct texts *subnets, const char *peer)
{
    struct in6_addr address;
    if (!parse_address(peer, &address))
        return texts_has(subnets, peer);
    struct subnet subnet;
    ARRAY_EACH (text, subnets)
        if (parse(*text, &subnet) && holds(&subnet, &address))
            return true;
    return false;
}

bool subnet_is_loopback_host(const char *host)
{
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return text_equal_nocase(host, "localhost") || text_equal(host, "[::1]");
}
