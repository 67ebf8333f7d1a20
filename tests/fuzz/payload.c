/* A delivery's bytes: they are refused with a cause, or give a whole event that the journal keeps as it is.
 */
#include <string.h>

#include "event/webhook.h"
#include "fuzz.h"

static void check_event(struct arena *arena, const char *name, const struct event *event)
{
    REQUIRE(text_starts(event->type->name, name) && event->type->name[strlen(name)] == '.');
    REQUIRE(strchr(event->repository, '/') && event->repository_id > 0 && event->number > 0 && event->title);
    const struct post *const post = event_post(event);
    REQUIRE(post->id > 0 && !text_empty(post->node_id) && post->body);
    REQUIRE((post == &event->comment) == text_equal(name, "discussion_comment"));

    struct event sealed = *event;
    event_seal(arena, &sealed);
    const char *const stored = event_print(arena, &sealed);
    struct event again = {0};
    struct error error;
    REQUIRE(fuzz_is_utf8(stored) && event_parse(arena, stored, &again, &error));
    REQUIRE(fuzz_is_utf8(post->body) &&
            text_equal(event_post(&again)->hash, event_hash_text(arena, post->body)));
    REQUIRE(text_equal(again.title, event->title));
    REQUIRE(text_equal(event_print(arena, &again), stored));
}

static void read_as(struct arena *arena, const char *name, const char *bytes, size_t length)
{
    struct event event;
    struct error error = {""};
    if (webhook_read(arena, name, bytes, length, &event, &error))
        check_event(arena, name, &event);
    else
        REQUIRE(fuzz_is_explained(&error) && !event.type);
}

void fuzz_one(struct arena *arena, const char *bytes, size_t length)
{
    read_as(arena, "discussion", bytes, length);
    read_as(arena, "discussion_comment", bytes, length);
}
