#include "cli/print/transcript.h"

#include <string.h>

#include "cli/command.h"
#include "cli/print/table.h"
#include "post/markdown.h"

struct page {
    struct arena *arena;
    bool markdown;
};

/* One line, of which nothing after the prefix is markup. */
static void print_words(const struct page *page, const char *text_prefix, const char *markdown_prefix,
                        const char *words)
{
    if (page->markdown)
        print_line("%s%s", markdown_prefix, markdown_escape(page->arena, words));
    else
        print_line("%s%s", text_prefix, words);
}

static void print_fact(const struct page *page, struct buffer *fact)
{
    print_words(page, "  ", "- ", buffer_text(fact));
}

/* Adds the value at the path, if there is one, after some words. */
static void add(struct buffer *line, const char *before, json_object *object, const char *path)
{
    const char *const value = cell_at(line->arena, object, path);
    if (value)
        buffer_format(line, "%s%s", before, value);
}

/* In Markdown it is indented code, which nothing in it can end, and in which no block counts. */
static void print_quoted(const struct page *page, const char *text)
{
    const char *const margin = page->markdown ? "    " : "  | ";
    for (const char *at = text; *at;) {
        const size_t length = strcspn(at, "\r\n");
        print_line("%s%s", margin, text_slice(page->arena, at, length));
        at += length + (at[length] == '\r' && at[length + 1] == '\n' ? 2 : at[length] != '\0');
    }
}

void transcript_print_quoted(const char *text)
{
    SCOPED_ARENA(arena);
    print_quoted(&(struct page){.arena = arena}, text);
}

static void print_post(const struct page *page, json_object *post)
{
    if (json_string_at(post, "title")) {
        print_quoted(page, text_format(page->arena, "%s\n\n", json_string_at(post, "title")));
    }
    print_quoted(page, text_or(json_string_at(post, "body"), ""));
    if (page->markdown)
        putchar('\n');
    if (!json_at(post, "block"))
        return;
    struct buffer line = {.arena = page->arena};
    buffer_add(&line, "block:");
    add(&line, " ", post, "block.message_type");
    add(&line, " from ", post, "block.from");
    add(&line, " to ", post, "block.to");
    add(&line, ", about ", post, "block.handoff_id");
    print_fact(page, &line);
}

static void print_decision(const struct page *page, json_object *decision)
{
    struct buffer line = {.arena = page->arena};
    buffer_format(&line, "decision: %s", text_or(json_string_at(decision, "outcome"), "none yet"));
    add(&line, "; ", decision, "reason");
    add(&line, "; rules: ", decision, "rules");
    add(&line, "; shadow rules: ", decision, "shadow_rules");
    add(&line, "; unrouted findings: ", decision, "unrouted");
    add(&line, "; ", decision, "notes");
    print_fact(page, &line);
    JSON_EACH (change, json_at(decision, "handoffs")) {
        line = (struct buffer){.arena = page->arena};
        add(&line, "handoff ", change.value, "handoff_id");
        add(&line, ": ", change.value, "state");
        add(&line, ", with ", change.value, "agent");
        add(&line, ", attempt ", change.value, "attempt");
        add(&line, "; ", change.value, "reason");
        print_fact(page, &line);
    }
}

static void print_effect(const struct page *page, json_object *effect)
{
    struct buffer line = {.arena = page->arena};
    add(&line, "", effect, "kind");
    add(&line, " of ", effect, "notice");
    add(&line, " to ", effect, "agent");
    if (text_equal(json_string_at(effect, "kind"), "move"))
        add(&line, " to ", effect, "text");
    add(&line, ": ", effect, "state");
    add(&line, " at ", effect, "ended_at");
    if (json_number_at(effect, "attempts") > 1)
        add(&line, "; attempts: ", effect, "attempts");
    add(&line, "; next attempt at ", effect, "due_at");
    add(&line, "; add ", effect, "add");
    add(&line, "; remove ", effect, "remove");
    add(&line, "; ", effect, "cause");
    print_fact(page, &line);
}

void transcript_print_event(json_object *event, bool markdown)
{
    SCOPED_ARENA(arena);
    const struct page page = {arena, markdown};
    json_object *const post = json_at(event, "post");
    struct buffer line = {.arena = arena};
    add(&line, "", event, json_at(post, "posted_at") ? "post.posted_at" : "received_at");
    add(&line, " ", event, "kind");
    add(&line, " ", event, "label");
    add(&line, " ", event, "handoff_id");
    add(&line, " by ", event, json_at(event, "sender") ? "sender" : "source");
    if (post && (json_true_at(post, "own") || !json_true_at(post, "trusted")))
        buffer_add(&line, json_true_at(post, "own") ? " (the router)" : " (untrusted)");
    if (json_true_at(event, "pruned") || json_true_at(event, "damaged"))
        buffer_add(&line, json_true_at(event, "pruned") ? " (text pruned)" : " (record damaged)");
    putchar('\n');
    print_words(&page, "", "## ", buffer_text(&line));
    if (markdown)
        putchar('\n');
    if (post)
        print_post(&page, post);
    print_decision(&page, json_at(event, "decision"));
    JSON_EACH (effect, json_at(event, "effects"))
        print_effect(&page, effect.value);
}

static void print_folded(const struct page *page, size_t echoes)
{
    if (!echoes)
        return;
    putchar('\n');
    print_line("%s%zu %s of the router's own writes%s", page->markdown ? "*" : "(", echoes,
               echoes == 1 ? "echo" : "echoes", page->markdown ? "*" : ")");
}

static void print_events(const struct page *page, json_object *events, bool with_echoes)
{
    size_t folded = 0;
    JSON_EACH (event, events) {
        if (!with_echoes && text_equal(json_string_at(event.value, "decision.outcome"), "echo") &&
            !json_length(json_at(event.value, "effects"))) {
            folded++;
            continue;
        }
        print_folded(page, folded);
        folded = 0;
        transcript_print_event(event.value, page->markdown);
    }
    print_folded(page, folded);
}

void transcript_print(json_object *conversation, bool as_markdown, bool with_echoes)
{
    SCOPED_ARENA(arena);
    const struct page page = {arena, as_markdown};
    struct buffer line = {.arena = arena};
    add(&line, "", conversation, "thread");
    add(&line, json_true_at(conversation, "title_trusted") ? ": " : " (untrusted title): ", conversation,
        "title");
    print_words(&page, "", "# ", buffer_text(&line));
    line = (struct buffer){.arena = arena};
    add(&line, "", conversation, "state");
    add(&line, ", ", conversation, "url");
    print_words(&page, "", "", buffer_text(&line));
    print_events(&page, json_at(conversation, "events"), with_echoes);
    if (json_string_at(conversation, "next")) {
        putchar('\n');
        print_words(
            &page, "", "",
            text_format(arena, "For later events, add --cursor %s", json_string_at(conversation, "next")));
    }
}
