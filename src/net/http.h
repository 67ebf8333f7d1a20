/* An outgoing HTTP request, its response, and URLs. net/client.h sends them. */
#pragma once

#include "base/texts.h"

/* Sending copies all of this. */
struct http_request {
    const char *method; /* NULL: POST if there is a body, else GET */
    const char *url;
    struct texts headers; /* each "Name: value" */
    const char *body;
    size_t length;
    int64_t timeout;         /* for the whole exchange; 0 means 30 seconds */
    size_t max_response;     /* a longer body is a failure; 0 means 16 MiB */
    const char *unix_socket; /* if set, connect here instead of to the URL's host */
    bool connect_only;       /* connect, with TLS for https, and send no request */
};

struct http_response {
    int status;       /* 0 if none came; an answer that broke off has both a status and a failure */
    const char *body; /* never NULL, followed by a NUL; empty after a failure */
    size_t length;
    struct texts headers;
    const char *failure; /* why there is no whole answer, or NULL */
    bool maybe_sent;     /* false only if certainly no byte of the request left */
};

/* The first value under that name, in any letter case, or NULL. */
const char *http_response_header(const struct http_response *response, const char *name);
/* How long Retry-After (seconds or a date) says to wait from now; 0 if it is absent, unreadable or past. */
int64_t http_retry_after(const struct http_response *response, int64_t now);
/* The time in the Date header, or 0. */
int64_t http_date(const struct http_response *response);
/* The URL that the Link header calls next, or NULL. */
const char *http_next_page(struct arena *arena, const struct http_response *response);

/* A part that the URL lacks is NULL. */
struct http_url {
    const char *scheme, *user, *host, *port, *path;
    const char *failure; /* why the text is no URL, or NULL */
};
struct http_url http_parse_url(struct arena *arena, const char *url);
/* Scheme, host and any port: the part of a URL that holds no secret. NULL for what is no URL. */
const char *http_origin(struct arena *arena, const char *url);
/* For a path segment or a query value. */
char *http_escape(struct arena *arena, const char *text);
/* Whether the URL's host is localhost, in 127.0.0.0/8 or ::1. */
bool http_is_loopback(const char *url);
