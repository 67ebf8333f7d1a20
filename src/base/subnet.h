/* Ranges of peers: an IP address, ADDRESS/BITS, or "unix" for whoever comes through a Unix socket. */
#pragma once

#include "base/texts.h"

bool subnet_is_valid(const char *subnet);
/* Whether the peer, an IP address or "unix", is in any of them. IPv4 also matches in its IPv6 form. */
bool subnets_hold(const struct texts *subnets, const char *peer);
bool subnet_is_ip_address(const char *text);
/* Of a host as a URL writes it: localhost, in 127.0.0.0/8, or [::1]. */
bool subnet_is_loopback_host(const char *host);
