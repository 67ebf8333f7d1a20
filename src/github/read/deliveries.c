#include "github/read/deliveries.h"

#include <inttypes.h>

#include "base/clock.h"
#include "github/client/state.h"

#define LOG_PATH "/app/hook/deliveries"

void deliveries_list(struct github *github, const char *page, github_callback *callback, void *context)
{
    github_rest(github, NULL, "GET", text_or(page, LOG_PATH "?per_page=100"), NULL, callback, context);
}

bool deliveries_read_page(struct arena *arena, const struct github_reply *reply, struct delivery_page *page)
{
    if (!json_object_is_type(reply->json, json_type_array))
        return false;
    *page = (struct delivery_page){.next = http_next_page(arena, reply->response)};
    JSON_EACH (row, reply->json) {
        struct logged_delivery delivery = {
            .id = json_number_at(row.value, "id"),
            .guid = text_copy(arena, json_string_at(row.value, "guid")),
            .repository_id = json_number_at(row.value, "repository_id"),
            .status = json_number_at(row.value, "status_code"),
            .event = text_copy(arena, json_string_at(row.value, "event")),
            .action = text_copy(arena, json_string_at(row.value, "action")),
        };
        if (delivery.id <= 0 || !delivery.guid ||
            !clock_parse(json_string_at(row.value, "delivered_at"), &delivery.delivered_at))
            return false;
        *ARRAY_ADD(arena, &page->deliveries) = delivery;
    }
    return true;
}

int64_t deliveries_skew(const struct github *github)
{
    /* It is read from Date headers, which are cut to whole seconds and take time to arrive. */
    const int64_t skew = channel_now(&github->channel) - clock_now();
    return skew > 0 || skew < -3 * SECOND ? skew : 0;
}

void deliveries_get(struct github *github, int64_t id, github_callback *callback, void *context)
{
    SCOPED_ARENA(arena);
    github_rest(github, NULL, "GET", text_format(arena, LOG_PATH "/%" PRId64, id), NULL, callback, context);
}

void deliveries_resend(struct github *github, int64_t id, github_callback *callback, void *context)
{
    SCOPED_ARENA(arena);
    github_rest(github, NULL, "POST", text_format(arena, LOG_PATH "/%" PRId64 "/attempts", id), NULL,
                callback, context);
}
