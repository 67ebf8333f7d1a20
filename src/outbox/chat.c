#include "outbox/chat.h"

#include <inttypes.h>
#include <string.h>

#include "post/comment.h"
#include "post/search.h"
#include "post/shown.h"

enum {
    /* In bytes, before the last line. Each service takes 4000 characters as one message. */
    LONGEST_LIST = 3800,
    /* In characters. Even at four bytes each, one escalation fits. */
    LONGEST_TITLE = 100,
    LONGEST_REASON = 200,
    LONGEST_QUESTION = 450,
};

/*
 * The services share no way to escape, so what one of them would act on gives way to a look-alike. A code
 * span is not enough by itself: Slack's <...> is read inside one too.
 */
static struct look_alike {
    struct fixed_pattern active;
    const char *harmless;
} look_alikes[] = {
    {{.source = "`"}, "'"},
    {{.source = "<"}, "‹"},
    {{.source = ">"}, "›"},
    {{.source = "@"}, "＠"},
    {{.source = "&(?=#?\\w+;)"}, "＆"},
    {{.source = "\\]\\("}, "] ("},
    {{.source = "://"}, "[:]//"},
};

/* One line of code, in which Mattermost looks for nobody's name or keywords. Empty if there are no words. */
static const char *quoted(struct arena *arena, const struct policy *policy, const char *text, size_t longest)
{
    static struct fixed_pattern blanks = {.source = "[\\s\\p{Z}\\p{Cc}]+"};
    text = redact_text(arena, policy->redactor, shown_title(arena, text_or(text, "")));
    text = text_trim(arena, search_replace(arena, &blanks, text, " "));
    for (size_t i = 0; i < COUNT_OF(look_alikes); i++)
        text = search_replace(arena, &look_alikes[i].active, text, look_alikes[i].harmless);
    return *text ? text_format(arena, "`%s`", text_shorten(arena, text, longest)) : "";
}

static const char *link_to(struct arena *arena, const struct send_item *item, json_object *data)
{
    const char *const url = text_or(json_string_at(data, "response_url"), json_string_at(data, "url"));
    return text_or(repository_url(arena, &item->parts.repository, url), "");
}

static const char *account(struct arena *arena, const struct policy *policy, const struct send_item *item)
{
    json_object *const data = json_at(
        json_parse_or_null(arena, notice_complete(arena, policy, &item->stored.effect, &item->parts, false)),
        "data");
    const char *const words =
        shown_body(arena, comment_words(arena, text_or(json_string_at(data, "body"), "")));
    const char *const question = quoted(arena, policy, words, LONGEST_QUESTION);
    const char *const title = quoted(arena, policy, json_string_at(data, "title"), LONGEST_TITLE);
    struct buffer text = {.arena = arena};
    buffer_format(&text, "A person is needed in `%s#%" PRId64 "`%s%s\n",
                  text_or(json_string_at(data, "repository"), ""), json_number_at(data, "number"),
                  *title ? ": " : "", title);
    buffer_format(&text, "Reason: %s\n",
                  quoted(arena, policy, json_string_at(data, "reason"), LONGEST_REASON));
    if (*question)
        buffer_format(
            &text, "%s says: %s\n",
            quoted(arena, policy, text_or(json_string_at(data, "responder"), "The agent"), LONGEST_TITLE),
            question);
    buffer_add(&text, link_to(arena, item, data));
    return buffer_text(&text);
}

const char *chat_payload(const struct send_batch *batch)
{
    SCOPED_ARENA(arena);
    struct buffer text = {.arena = arena};
    size_t shown = 0;
    for (; shown < batch->items.count; shown++) {
        const char *const next = account(arena, &batch->config->policy, &batch->items.items[shown]);
        if (shown && text.length + strlen(next) > LONGEST_LIST)
            break;
        buffer_format(&text, "%s%s", shown ? "\n\n" : "", next);
    }
    if (shown < batch->items.count)
        buffer_format(
            &text,
            "\n\nAnd %zu more. The dashboard lists them, and so does `rj-router handoffs --state escalated`.",
            batch->items.count - shown);
    /* Google Chat refuses a field that it does not know, so Slack's switches can't be sent. */
    json_object *const payload = json_new_object(arena);
    json_put_string(payload, "text", buffer_text(&text));
    return json_print(batch->arena, payload);
}
