#include "mcp/tools/page.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"

enum {
    ID_BITS = 56,
    PAGE_CHARACTERS = 30000,
    CHARACTERS_PER_POST = 300, /* beside its body */
};

static struct moment cursor_of(const struct past_post *past)
{
    /* The ids of different kinds of post may be the same, and a review precedes its inline comments. */
    return (struct moment){past->post.created_at,
                           past->post.id + ((int64_t)(past->kind - POST_COMMENT) << ID_BITS)};
}

static int compare(struct moment a, struct moment b)
{
    return a.at != b.at ? COMPARE(a.at, b.at) : COMPARE(a.comment_id, b.comment_id);
}

static int oldest_first(const void *left, const void *right)
{
    return compare(cursor_of(left), cursor_of(right));
}

static bool read_cursor(struct arena *arena, const char *text, struct moment *cursor)
{
    const char *const dash = strchr(text, '-');
    return dash && text_to_number(text_slice(arena, text, (size_t)(dash - text)), &cursor->at) &&
           text_to_number(dash + 1, &cursor->comment_id);
}

static const char *cursor_text(struct arena *arena, const struct past_post *past)
{
    const struct moment cursor = cursor_of(past);
    return text_format(arena, "%" PRId64 "-%" PRId64, cursor.at, cursor.comment_id);
}

bool page_read_arguments(struct arena *arena, json_object *arguments, bool may_be_whole, struct page *page,
                         struct error *error)
{
    const int64_t first = json_number_at(arguments, "first"), last = json_number_at(arguments, "last");
    const char *const after = text_or(json_string_at(arguments, "after"), NULL);
    const char *const before = text_or(json_string_at(arguments, "before"), NULL);
    *page = (struct page){.before = {INT64_MAX, INT64_MAX},
                          .most_posts = first || last ? (size_t)MAX(first, last) : SIZE_MAX,
                          .most_characters =
                              !may_be_whole || first || last || after || before ? PAGE_CHARACTERS : SIZE_MAX,
                          .from_end = last || (before && !first)};
    if (first && last)
        return FAIL(error, "give first or last, not both");
    if (after && !read_cursor(arena, after, &page->after))
        return FAIL(error, "after must be the pageInfo.endCursor of an earlier result");
    if (before && !read_cursor(arena, before, &page->before))
        return FAIL(error, "before must be the pageInfo.startCursor of an earlier result");
    return true;
}

/* How many of the posts from start to end the page has room for. A post is never cut, so one always fits. */
static size_t room_in(const struct page *page, const struct past_post *posts)
{
    size_t count = 0, characters = 0;
    for (; count < MIN(page->end - page->start, page->most_posts); count++) {
        const size_t next = page->from_end ? page->end - 1 - count : page->start + count;
        characters += CHARACTERS_PER_POST + text_characters(posts[next].post.body);
        if (count && characters > page->most_characters)
            break;
    }
    return count;
}

/* Nobody sees an inline comment before its review is submitted, so a reader's cursor may have passed its own
 * time. */
static void date_inline_comments(struct history *history)
{
    SCOPED_ARENA(arena);
    struct map reviews = {0};
    ARRAY_EACH (past, &history->posts)
        if (past->kind == POST_REVIEW)
            map_put(arena, &reviews, past->post.node_id, past);
    ARRAY_EACH (past, &history->posts) {
        const struct past_post *const review = past->reply_to ? map_get(&reviews, past->reply_to) : NULL;
        if (review)
            past->post.created_at = MAX(past->post.created_at, review->post.created_at);
    }
}

void page_select(struct page *page, struct history *history)
{
    struct past_post *const posts = history->posts.items;
    const size_t count = history->posts.count;
    date_inline_comments(history);
    qsort(posts + 1, count - 1, sizeof *posts, oldest_first);
    page->start = 1;
    while (page->start < count && compare(cursor_of(&posts[page->start]), page->after) <= 0)
        page->start++;
    page->end = page->start;
    while (page->end < count && compare(cursor_of(&posts[page->end]), page->before) < 0)
        page->end++;
    const size_t room = room_in(page, posts);
    if (page->from_end)
        page->start = page->end - room;
    else
        page->end = page->start + room;
}

void page_describe(struct arena *arena, const struct page *page, const struct history *history,
                   json_object *info)
{
    json_put_number(info, "totalCount", (int64_t)history->posts.count - 1);
    json_put_bool(info, "hasPreviousPage", page->start > 1);
    json_put_bool(info, "hasNextPage", page->end < history->posts.count);
    if (page->start == page->end)
        return;
    json_put_string(info, "startCursor", cursor_text(arena, &history->posts.items[page->start]));
    json_put_string(info, "endCursor", cursor_text(arena, &history->posts.items[page->end - 1]));
}
