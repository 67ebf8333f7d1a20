/* One request on one libcurl handle: its options, and the response as it comes. Private to net. */
#pragma once

#include <curl/curl.h>

#include "net/http.h"

struct transfer {
    struct http_response response;
    struct buffer body;
    struct curl_slist *headers;
    size_t max_response, header_bytes;
    bool repeatable;
    char curl_message[CURL_ERROR_SIZE];
};

/* Readies libcurl for the process. Any thread may call it, any number of times. */
void transfer_init_library(void);
/* Sets up a clean handle, which must be reset or freed before the arena is. A request that cannot be sent
 * has its response.failure already. */
struct transfer *transfer_new(struct arena *arena, CURL *handle, const struct http_request *request);
/* Completes the response. */
void transfer_finish(struct transfer *transfer, CURL *handle, CURLcode result);
