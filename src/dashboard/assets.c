#include "dashboard/assets.h"

#include <string.h>

#include "base/digest.h"

enum {
    TAG_DIGITS = 32
};

struct asset {
    const char *name;
    const char *bytes;
    size_t length;
};

#define ASSET(name, ...)                                                                                     \
    {                                                                                                        \
        name, (const char[]){__VA_ARGS__}, sizeof((const char[]){__VA_ARGS__}) - 1                           \
    }

static const struct asset assets[] = {
#include "dashboard/files.inc"
    {0},
};

static const char *type_of(const struct asset *asset)
{
    static const struct {
        const char *extension, *type;
    } types[] = {
        {".html", "text/html; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (text_equal(strrchr(asset->name, '.'), types[i].extension))
            return types[i].type;
    return "application/octet-stream";
}

static const struct asset *find(const char *name)
{
    for (const struct asset *asset = assets; asset->name; asset++)
        /* The page's links are relative, so it is served only at "/", which has no name. */
        if (text_equal(asset->name, "index.html") ? !name : text_equal(asset->name, name))
            return asset;
    return NULL;
}

static void serve(struct api_call *call)
{
    const struct asset *const asset = find(call->operands.count ? call->operands.items[0] : NULL);
    if (!asset) {
        api_refuse(call, 404, "the dashboard has no such file");
        api_reply(call);
        return;
    }
    struct arena *const arena = call->arena;
    const char *const tag = text_format(
        arena, "\"%s\"", digest_hex(arena, digest_sha256(asset->bytes, asset->length), TAG_DIGITS));
    const char *const known = text_or(request_header(call->request, "If-None-Match"), "");
    const bool is_cached = strstr(known, tag) || text_equal(known, "*");
    request_add_header(call->request, "ETag", tag);
    request_add_header(call->request, "Cache-Control", "no-cache");
    request_reply(call->request, is_cached ? 304 : 200, type_of(asset), asset->bytes, asset->length);
    api_forget(call);
}

const struct route dashboard_routes[] = {
    {"GET", "/", ACCESS_ANYONE, .start = serve},
    {"HEAD", "/", ACCESS_ANYONE, .start = serve},
    {"GET", "/assets/*", ACCESS_ANYONE, .start = serve},
    {"HEAD", "/assets/*", ACCESS_ANYONE, .start = serve},
    {0},
};
