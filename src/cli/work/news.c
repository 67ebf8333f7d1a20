#include "cli/work/news.h"

json_object *news_find_comment(json_object *comments, const char *url)
{
    JSON_EACH (comment, comments) {
        if (text_equal(json_string_at(comment.value, "url"), url))
            return comment.value;
        JSON_EACH (reply, json_at(comment.value, "replies"))
            if (text_equal(json_string_at(reply.value, "url"), url))
                return reply.value;
    }
    return NULL;
}

int64_t news_count_causes(json_object *offer)
{
    return (int64_t)(json_length(json_at(offer, "findings")) + json_length(json_at(offer, "checks")) +
                     json_length(json_at(offer, "earlier_reviews")) + (json_at(offer, "review") != NULL));
}

/* Unlike json_put, this copies the keys. */
static void overwrite(json_object *object, json_object *members)
{
    json_object_object_foreach (members, key, value)
        json_object_object_add(object, key, json_object_get(value));
}

bool news_merge(json_object *offer, json_object *report, json_object *fresh)
{
    json_object *const update = json_at(report, "update");
    bool changed = json_object_is_type(update, json_type_object);
    if (changed)
        overwrite(offer, update);
    JSON_EACH (comment, json_at(report, "comments")) {
        const char *const url = json_string_at(comment.value, "url");
        json_object *const comments = json_at(offer, "comments");
        json_object *const known = news_find_comment(comments, url);
        if (!url || json_object_equal(known, comment.value))
            continue;
        changed = true;
        if (known) {
            overwrite(known, comment.value);
        } else {
            json_put(comments ? comments : json_put_array(offer, "comments"), NULL, comment.value);
            json_put(fresh, NULL, comment.value);
        }
    }
    return changed;
}
