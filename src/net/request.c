#include "net/request.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/queue.h>
#include <sys/socket.h>

#include "base/subnet.h"

static const struct {
    enum evhttp_cmd_type type;
    const char *name;
} methods[] = {
    {EVHTTP_REQ_POST, "POST"},       {EVHTTP_REQ_GET, "GET"},     {EVHTTP_REQ_HEAD, "HEAD"},
    {EVHTTP_REQ_PUT, "PUT"},         {EVHTTP_REQ_PATCH, "PATCH"}, {EVHTTP_REQ_DELETE, "DELETE"},
    {EVHTTP_REQ_OPTIONS, "OPTIONS"},
};

uint16_t request_methods(void)
{
    uint16_t types = 0;
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        types |= (uint16_t)methods[i].type;
    return types;
}

const char *request_framing_fault(struct evhttp_request *http)
{
    const size_t length = evbuffer_get_length(evhttp_request_get_input_buffer(http));
    size_t lengths = 0, encodings = 0;
    const struct evkeyval *header;
    TAILQ_FOREACH (header, evhttp_request_get_input_headers(http), next) {
        if (strpbrk(header->key, " \t"))
            return "a header's name holds a space";
        if (strcasecmp(header->key, "Content-Length") == 0) {
            lengths++;
            int64_t stated;
            if (*header->value == '-' || !text_to_number(header->value, &stated) ||
                (uint64_t)stated != length)
                return "a Content-Length disagrees with another, or with the body";
        } else if (strcasecmp(header->key, "Transfer-Encoding") == 0) {
            if (encodings++ || strcasecmp(header->value, "chunked") != 0)
                return "the only Transfer-Encoding understood is chunked";
        }
    }
    if (encodings && (lengths || evhttp_request_get_command(http) == EVHTTP_REQ_HEAD))
        return "Transfer-Encoding cannot go with Content-Length or HEAD";
    return NULL;
}

static const char *method_of(const struct evhttp_request *http)
{
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (methods[i].type == evhttp_request_get_command(http))
            return methods[i].name;
    abort();
}

static const char *path_of(struct arena *arena, const struct evhttp_request *http)
{
    /* evhttp would take the start of "//a/b" for a host. */
    const char *const target = evhttp_request_get_uri(http);
    if (*target == '/')
        return text_slice(arena, target, strcspn(target, "?#"));
    return text_or(evhttp_uri_get_path(evhttp_request_get_evhttp_uri(http)), "/");
}

struct request *request_new(struct evhttp_request *http, const char *client, int socket,
                            void (*replying)(void *), void *context)
{
    struct evbuffer *const body = evhttp_request_get_input_buffer(http);
    const size_t length = evbuffer_get_length(body);
    evbuffer_add(body, "", 1);
    struct arena *const arena = arena_new();
    return ARENA_MAKE(arena, struct request, .arena = arena, .http = http, .method = method_of(http),
                      .path = path_of(arena, http), .client = text_copy(arena, client),
                      .body = memory_checked(evbuffer_pullup(body, (ev_ssize_t)length + 1)), .length = length,
                      .socket = socket, .replying = replying, .context = context);
}

void request_orphan(struct request *request)
{
    evhttp_request_own(request->http);
    request->replying = NULL;
}

/* evhttp's own parser cuts a value at a NUL, and gives up on all fields when one has no "=". */
static const char *find_field(struct arena *arena, const char *fields, const char *name, size_t *length)
{
    const size_t name_length = strlen(name);
    for (const char *field = fields; field && *field; field += strspn(field, "&")) {
        const size_t size = strcspn(field, "&");
        if (strncmp(field, name, name_length) == 0 && (size == name_length || field[name_length] == '=')) {
            const size_t skipped = MIN(size, name_length + 1);
            char *const value = memory_checked(
                evhttp_uridecode(text_slice(arena, field + skipped, size - skipped), true, length));
            arena_defer(arena, free, value);
            return value;
        }
        field += size;
    }
    return NULL;
}

const char *request_query(struct request *request, const char *name)
{
    const char *const query = evhttp_uri_get_query(evhttp_request_get_evhttp_uri(request->http));
    size_t length = 0;
    const char *const value = find_field(request->arena, query, name, &length);
    return value && strlen(value) == length ? value : NULL;
}

const char *request_header(const struct request *request, const char *name)
{
    const char *const value = evhttp_find_header(evhttp_request_get_input_headers(request->http), name);
    return value ? value + strspn(value, " \t") : NULL;
}

const char *request_form_field(struct request *request, const char *name, size_t *length)
{
    /* No form has a bare NUL, and reading up to one would cut the value without a word. */
    if (memchr(request->body, '\0', request->length))
        return NULL;
    return find_field(request->arena, request->body, name, length);
}

/* Some proxies write a port too, as A.B.C.D:PORT or [V6]:PORT. */
static const char *without_port(struct arena *arena, const char *hop)
{
    if (*hop == '[')
        return text_slice(arena, hop + 1, strcspn(hop + 1, "]"));
    return strchr(hop, ':') == strrchr(hop, ':') ? text_slice(arena, hop, strcspn(hop, ":")) : hop;
}

const char *request_client(struct request *request, const struct texts *proxies)
{
    struct arena *const arena = request->arena;
    struct texts lines = {0};
    const struct evkeyval *header;
    TAILQ_FOREACH (header, evhttp_request_get_input_headers(request->http), next)
        if (strcasecmp(header->key, "X-Forwarded-For") == 0)
            texts_add(arena, &lines, header->value);
    const struct texts hops = texts_split(arena, texts_join(arena, &lines, ","), ",");
    const char *client = request->client;
    for (size_t i = hops.count; i > 0 && subnets_hold(proxies, client); i--) {
        const char *const hop = without_port(arena, text_trim(arena, hops.items[i - 1]));
        if (!subnet_is_ip_address(hop))
            break;
        client = hop;
    }
    return client;
}

bool request_is_abandoned(const struct request *request)
{
    if (!request->replying)
        return true;
    char byte;
    const ssize_t count = recv(request->socket, &byte, 1, MSG_PEEK | MSG_DONTWAIT);
    return count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR);
}

void request_add_header(struct request *request, const char *name, const char *value)
{
    if (!strpbrk(value, "\r\n"))
        evhttp_add_header(evhttp_request_get_output_headers(request->http), name, value);
}

void request_reply(struct request *request, int status, const char *content_type, const char *body,
                   size_t length)
{
    if (request->replying) {
        const bool has_content = status != HTTP_NOCONTENT && status != HTTP_NOTMODIFIED;
        if (has_content && content_type)
            request_add_header(request, "Content-Type", content_type);
        if (has_content && evhttp_request_get_command(request->http) == EVHTTP_REQ_HEAD)
            request_add_header(request, "Content-Length", text_number(request->arena, (int64_t)length));
        else if (has_content && length &&
                 evbuffer_add(evhttp_request_get_output_buffer(request->http), body, length) != 0)
            memory_checked(NULL);
        request->replying(request->context);
        evhttp_send_reply(request->http, status, NULL, NULL);
    } else {
        evhttp_request_free(request->http);
    }
    arena_free(request->arena);
}

void request_reply_json(struct request *request, int status, json_object *json)
{
    const char *const text = json_print(request->arena, json);
    request_reply(request, status, "application/json", text, strlen(text));
}

json_object *request_reason(struct arena *arena, const char *word, const char *reason)
{
    json_object *const json = json_new_object(arena);
    json_put_string(json, "status", word);
    json_put_string(json, "reason", reason);
    return json;
}

void request_reply_reason(struct request *request, int status, const char *word, const char *reason)
{
    request_reply_json(request, status, request_reason(request->arena, word, reason));
}
