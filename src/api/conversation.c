#include "api/conversation.h"

#include "api/input.h"
#include "api/views.h"
#include "routing/reading.h"
#include "store/journal.h"

enum {
    PAGE_BYTES = 512 * 1024 /* of stored events: a page ends with the one that passes this */
};

/* Once all events are pruned, nothing says which account opened the thread. */
static bool title_is_trusted(struct round *round, struct arena *arena, int64_t id,
                             const struct thread *thread)
{
    const struct row row = db_first(round->db, arena, "some_webhook_of_thread", VALUES(id));
    struct event event = {0};
    event_parse(arena, text_or(row_text(&row, "data"), ""), &event, &(struct error){0});
    return reading_trusts_title(&round->config->policy, thread, event.opening.author, thread->title_hash);
}

static void put_heading(struct round *round, struct api_call *call, const struct row *row,
                        const struct thread *thread)
{
    struct arena *const arena = call->arena;
    json_put_string(call->result, "thread",
                    journal_thread_name(arena, row_text(row, "repository"), row_number(row, "number")));
    json_put_string(call->result, "url", thread->url);
    json_put_string(call->result, "state", view_thread_state(thread));
    json_put_string(call->result, "title",
                    redact_text(arena, round->config->policy.redactor, row_text(row, "title")));
    json_put_bool(call->result, "title_trusted",
                  title_is_trusted(round, arena, row_number(row, "id"), thread));
}

/* Both the events and the rows come in the order of the events' ids. */
static void put_effects(struct round *round, struct arena *arena, int64_t thread_id, json_object *events)
{
    const int64_t first = json_number_at(events, "0.id");
    const int64_t last = json_number_at(json_object_array_get_idx(events, json_length(events) - 1), "id");
    const struct rows rows = db_query(round->db, arena, "effects_of_events", VALUES(thread_id, first, last));
    size_t at = 0;
    JSON_EACH (event, events) {
        json_object *const list = json_put_array(event.value, "effects");
        const int64_t id = json_number_at(event.value, "id");
        for (; at < rows.count && row_number(&rows.items[at], "event_id") <= id; at++)
            if (row_number(&rows.items[at], "event_id") == id) /* else its event is pruned */
                view_effect(round, arena, &rows.items[at], json_put_object(list, NULL));
    }
}

void conversation_read(struct round *round, struct api_call *call)
{
    struct arena *const arena = call->arena;
    const char *const *const path = call->operands.items;
    struct page page;
    struct row row;
    if (!api_page(call, &page) ||
        !api_thread(round, call, text_format(arena, "%s/%s#%s", path[0], path[1], path[2]), &row))
        return;
    const int64_t id = row_number(&row, "id");
    const struct thread thread = view_read_thread(arena, row_text(&row, "data"));
    put_heading(round, call, &row, &thread);

    const struct rows ids =
        db_query(round->db, arena, "event_ids_of_thread", VALUES(id, page.cursor, page.limit + 1));
    json_object *const events = json_put_array(call->result, "events");
    size_t count = 0;
    for (size_t bytes = 0; count < MIN(ids.count, (size_t)page.limit) && bytes < PAGE_BYTES; count++)
        bytes += view_event(round, arena, row_number(&ids.items[count], "id"), &thread,
                            json_put_object(events, NULL));
    if (count)
        put_effects(round, arena, id, events);
    if (count < ids.count)
        api_put_next(call, row_number(&ids.items[count - 1], "id"));
}
