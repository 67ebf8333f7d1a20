#include "post/comment.h"

#include <inttypes.h>
#include <string.h>

#include "base/digest.h"
#include "post/block.h"
#include "post/markdown.h"
#include "post/outline.h"
#include "post/search.h"

#define MARKER_START "<!-- rj-router "
#define MARKER_END " -->"

static const char cut_notice[] = "\n\n_The rest was cut: it does not fit in a comment._";

enum {
    HASH_DIGITS = 32
};

static const char *normalised(struct arena *arena, const char *text)
{
    return text_trim(arena, outline_text(markdown_outline(arena, text)));
}

/* before and after are what stands around the marker, both normalised. */
static const char *hash_of(struct arena *arena, int64_t thread_id, const char *effect, const char *before,
                           const char *after)
{
    return digest_of_text(
        arena,
        text_format(arena, "%" PRId64 " %s %zu %s%s", thread_id, effect, strlen(before), before, after),
        HASH_DIGITS);
}

/* The line that closes the fence which would swallow whatever follows the text, or "". */
static const char *fence_closer(struct arena *arena, const char *text)
{
    if (!strstr(text, "```") && !strstr(text, "~~~"))
        return "";
    const struct parts *const parts =
        outline_parts(markdown_outline(arena, text_format(arena, "%s\n\nnext", text)));
    const struct part *const last = &parts->items[parts->count - 1];
    if (last->kind != PART_CODE)
        return "";
    return text_format(arena, "\n%.*s", (int)strspn(last->start, *last->start == '~' ? "~" : "`"),
                       last->start);
}

static const char *fit(struct arena *arena, const char *text, size_t room)
{
    /* The closing fence needs room too, and which one it is depends on where the cut falls. */
    for (size_t reserved = 0; reserved < room; reserved = reserved * 2 + sizeof cut_notice + 8) {
        const char *const kept = text_shorten(arena, text, room - reserved);
        const char *const whole =
            text_format(arena, "%s%s%s", kept, fence_closer(arena, kept), kept == text ? "" : cut_notice);
        if (text_characters(whole) <= room)
            return whole;
    }
    return text_trim(arena, cut_notice);
}

const char *comment_compose(struct arena *arena, int64_t thread_id, const char *effect, const char *text,
                            const char *block)
{
    block = normalised(arena, block);
    const size_t taken = strlen("\n\n" MARKER_START " " MARKER_END "\n") + strlen(effect) + HASH_DIGITS +
                         text_characters(block);
    text = fit(arena, markdown_trim(arena, outline_text(markdown_outline(arena, text))),
               COMMENT_MAX_CHARACTERS - MIN(taken, (size_t)COMMENT_MAX_CHARACTERS));
    return text_format(arena, "%s%s" MARKER_START "%s %s" MARKER_END "%s%s", text, *text ? "\n\n" : "",
                       effect, hash_of(arena, thread_id, effect, normalised(arena, text), block),
                       *block ? "\n" : "", block);
}

/* Group 1 is the effect, and group 2 the hash. */
static bool find_marker(const char *body, struct search *marker)
{
    static struct fixed_pattern form = {.source =
                                            "^" MARKER_START "([\\w-]++) ([0-9a-f]++)" MARKER_END "\\n?"};
    /* The text may quote an older marker; the block can't. */
    for (const char *at = body; at && (at = strstr(at, MARKER_START)); at++)
        marker->text = at;
    return marker->text && search_next(marker, &form);
}

/* Where the postscript starts, or else the marker. */
static const char *end_of_text(const char *body, const struct search *marker)
{
    const char *last = marker->text;
    for (const char *at = body; (at = strstr(at, COMMENT_POSTSCRIPT)) && at < marker->text; at++)
        last = at;
    return last;
}

const char *comment_amend(struct arena *arena, int64_t thread_id, const char *earlier, const char *newer)
{
    struct search earlier_marker = {0}, marker = {0};
    if (!find_marker(earlier, &earlier_marker) || !find_marker(newer, &marker))
        return newer;
    const char *const kept =
        text_slice(arena, earlier, (size_t)(end_of_text(earlier, &earlier_marker) - earlier));
    const char *const postscript = end_of_text(newer, &marker);
    return comment_compose(
        arena, thread_id, search_group(arena, &marker, 1),
        text_format(arena, "%s%.*s", text_trim(arena, kept), (int)(marker.text - postscript), postscript),
        marker.end[0]);
}

const char *comment_sign(struct arena *arena, const char *speaker, const char *text)
{
    return text_format(arena, "<sub>From **%s**</sub>\n\n%s", markdown_escape(arena, speaker), text);
}

const char *comment_without_marker(struct arena *arena, const char *body)
{
    static struct fixed_pattern form = {.source = "\\A<sub>From \\*\\*[^\\n]*\\*\\*</sub>\\r?\\n\\r?\\n"};
    struct search marker = {0};
    if (!find_marker(body, &marker))
        return body;
    struct search signature = {.text = body};
    if (search_next(&signature, &form))
        body = signature.end[0];
    return markdown_trim(arena, text_format(arena, "%.*s%s", (int)(marker.text - body), body, marker.end[0]));
}

const char *comment_words(struct arena *arena, const char *body)
{
    struct outline *const outline = markdown_outline(arena, body);
    const struct blocks blocks = block_find_all(arena, outline);
    const char *rest = outline_text(outline), *close = rest;
    struct buffer words = {.arena = arena};
    size_t next = 0;
    ARRAY_EACH (opener, outline_openers(outline)) {
        if (opener->start < rest || opener->in_code || opener->mentioned ||
            !(opener->after_name || text_starts(opener->start, MARKER_START)))
            continue;
        while (next < blocks.count && blocks.items[next].start < opener->start)
            next++;
        /* Only the block's parser knows whether a "-->" is within a value. */
        const bool is_block = next < blocks.count && blocks.items[next].start == opener->after_name;
        if (!is_block && (!close || !(close = strstr(opener->end, "-->"))))
            continue;
        buffer_add_bytes(&words, rest, (size_t)(opener->start - rest));
        rest = is_block ? blocks.items[next].end : close;
        rest += strspn(rest, "-");
        rest += *rest == '>';
    }
    buffer_add(&words, rest);
    return markdown_trim(arena, buffer_text(&words));
}

const char *comment_effect(struct arena *arena, int64_t thread_id, const char *body)
{
    struct search marker = {0};
    if (!find_marker(body, &marker))
        return NULL;
    const char *const effect = search_group(arena, &marker, 1);
    const char *const before = normalised(arena, text_slice(arena, body, (size_t)(marker.text - body)));
    const char *const after = normalised(arena, marker.end[2] + strlen(MARKER_END));
    return text_equal(search_group(arena, &marker, 2), hash_of(arena, thread_id, effect, before, after))
               ? effect
               : NULL;
}
