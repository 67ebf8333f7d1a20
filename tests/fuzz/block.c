/* A post's rj-meta block: what is read can be written and read again, and text cannot pass for a block. */
#include "fuzz.h"
#include "post/comment.h"

enum {
    THREAD = 7
};

static void check_round_trip(struct arena *arena, const struct meta *meta)
{
    REQUIRE(!text_empty(meta->from) && meta->type != MESSAGE_PLAIN);
    REQUIRE(fuzz_is_utf8(json_print(arena, meta->json)) && fuzz_is_utf8(meta->severity));
    REQUIRE(fuzz_all_utf8(&meta->labels) && fuzz_all_utf8(&meta->fingerprints));
    struct meta again;
    REQUIRE(fuzz_read_meta(arena, meta_write(arena, meta->json), &again) == META_FOUND);
    REQUIRE(json_object_equal(meta->json, again.json));
    meta_seal(again.json);
    REQUIRE(fuzz_read_meta(arena, meta_write(arena, again.json), &again) == META_COPIED);
}

/* The post travels in the router's comment twice: escaped as its text, and as a value of its block. */
static void check_repeating(struct arena *arena, const char *post)
{
    struct meta meta;
    const char *const escaped = markdown_escape(arena, post);
    REQUIRE(fuzz_is_utf8(escaped));
    REQUIRE(fuzz_read_meta(arena, escaped, &meta) != META_COPIED && !meta.json);

    json_object *const fields = json_new_object(arena);
    json_put_string(fields, "from", "router");
    json_put_string(fields, "message_type", "handoff");
    json_put_string(fields, "note", post);
    const char *const comment =
        comment_compose(arena, THREAD, "effect-1", escaped, meta_write(arena, fields));
    REQUIRE(fuzz_read_meta(arena, comment, &meta) == META_FOUND);
    REQUIRE(json_object_equal(meta.json, fields));
    REQUIRE(text_equal(comment_effect(arena, THREAD, comment), "effect-1"));
    REQUIRE(!comment_effect(arena, THREAD + 1, comment));
}

void fuzz_one(struct arena *arena, const char *bytes, size_t length)
{
    const char *const post = fuzz_text(arena, bytes, length);
    struct meta meta;
    const enum meta_result result = fuzz_read_meta(arena, post, &meta);
    REQUIRE(fuzz_is_utf8(meta.from));
    if (result == META_FOUND || result == META_IN_CODE)
        check_round_trip(arena, &meta);
    else if (result != META_BROKEN)
        REQUIRE(!meta.json && !meta.from);
    check_repeating(arena, post);
}
