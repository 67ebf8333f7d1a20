#include "cli/print/transcript.h"

#include <string.h>

#include "cli/print/format.h"

struct page {
    struct arena *arena;
    bool markdown;
};

/* The prefixes of a kind of line, in text and in Markdown. */
static const char *const plain[] = {"", ""}, *const title[] = {"", "# "}, *const heading[] = {"", "## "},
                         *const fact[] = {"  ", "- "};

/* One line, in which nothing after the prefix is markup. */
static void say(const struct page *page, const char *const *prefixes, json_object *object,
                const char *template)
{
    const char *const words = format_json(page->arena, object, template);
    print_line("%s%s", prefixes[page->markdown],
               page->markdown ? markdown_escape(page->arena, words) : words);
}

/* In Markdown the text is indented code, so it cannot break out, and a block in it has no effect. */
void transcript_print_quoted(const char *text, bool markdown)
{
    for (const char *at = text; *at;) {
        const size_t length = strcspn(at, "\r\n");
        print_line("%s%.*s", markdown ? "    " : "  | ", (int)length, at);
        at += length + (at[length] == '\r' && at[length + 1] == '\n' ? 2 : at[length] != '\0');
    }
}

static void print_post(const struct page *page, json_object *post)
{
    transcript_print_quoted(format_json(page->arena, post, "<{title}\n\n>"), page->markdown);
    transcript_print_quoted(format_json(page->arena, post, "{body}"), page->markdown);
    if (page->markdown)
        putchar('\n');
    if (json_at(post, "review") || json_at(post, "path"))
        say(page, fact, post, "<review: {review}><, of {commit}><on {path}><, line {line}>");
    if (json_at(post, "block"))
        say(page, fact, json_at(post, "block"),
            "block:< {message_type}>< from {from}>< to {to}><, about {handoff_id}>");
}

static void print_effect(const struct page *page, json_object *effect)
{
    say(page, fact, effect,
        text_format(page->arena,
                    "{kind}< with {reaction}>< of {notice}>< to {agent}>%s<: {state}>< at {ended_at}>%s"
                    "<; next attempt at {due_at}><; add {add}><; remove {remove}>" LABELS_IF_KNOWN
                    "<; {cause}>",
                    text_equal(json_string_at(effect, "kind"), "move") ? "< to {text}>" : "",
                    json_number_at(effect, "attempts") > 1 ? "; attempts: {attempts}" : ""));
}

void transcript_print_event(json_object *event, bool markdown)
{
    SCOPED_ARENA(arena);
    const struct page page = {arena, markdown};
    json_object *const post = json_at(event, "post"), *const decision = json_at(event, "decision");
    putchar('\n');
    say(&page, heading, event,
        text_format(
            arena,
            "{%s}< {%s}>< {label}>< {handoff_id}>< by {%s}>%s"
            "<{?superseded} (edited later)><{?pruned} (text pruned)><{!pruned}{?damaged} (record damaged)>",
            json_at(post, "posted_at") ? "post.posted_at" : "received_at",
            json_at(decision, "command") ? "decision.command" : "kind",
            json_at(event, "sender") ? "sender" : "source",
            post ? "<{?post.own} (the router)><{!post.own}{!post.trusted} (untrusted)>" : ""));
    if (markdown)
        putchar('\n');
    if (post)
        print_post(&page, post);
    if (json_at(event, "commit"))
        say(&page, fact, event, "commit: {commit}<; failed: {failed_checks}>");
    say(&page, fact, decision,
        "decision: {outcome|none yet}<; {reason}><; rules: {rules}><; shadow rules: {shadow_rules}>"
        "<; unrouted findings: {unrouted}><; {notes}>");
    if (json_at(decision, "order"))
        say(&page, fact, decision, "order: " ORDER_WORDS);
    if (json_at(decision, "approved_by"))
        say(&page, fact, decision, "approved by {approved_by}");
    JSON_EACH (change, json_at(decision, "handoffs"))
        say(&page, fact, change.value,
            "<handoff {handoff_id}><: {state}><, with {agent}><, attempt {attempt}><; {reason}>");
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

static void print_links(const struct page *page, json_object *conversation)
{
    json_object *const pull = json_at(conversation, "pull_request");
    if (pull)
        say(page, fact, pull,
            "pull request: {branch}<{?fork} (a fork)> into {base_branch}, at {commit}<{?draft}; a "
            "draft><{?merged}; merged><; checks {checks}>");
    JSON_EACH (issue, json_at(pull, "issues"))
        say(page, fact, issue.value, "in the chain of issue {}");
    JSON_EACH (each, json_at(conversation, "pull_requests"))
        say(page, fact, each.value, "pull request {number}: {state}");
}

void transcript_print(const struct call *call, json_object *conversation)
{
    const struct page page = {call->arena, call_option(call, "markdown")};
    say(&page, title, conversation,
        "{thread}<{?title_trusted}: {title}><{!title_trusted} (untrusted title): {title}>");
    say(&page, plain, conversation, "{state}<, {url}><; it is now {moved_to}>");
    print_links(&page, conversation);
    size_t folded = 0;
    JSON_EACH (event, json_at(conversation, "events")) {
        if (!call_option(call, "echoes") &&
            text_equal(json_string_at(event.value, "decision.outcome"), "echo") &&
            !json_length(json_at(event.value, "effects"))) {
            folded++;
            continue;
        }
        print_folded(&page, folded);
        folded = 0;
        transcript_print_event(event.value, page.markdown);
    }
    print_folded(&page, folded);
    if (json_string_at(conversation, "next")) {
        putchar('\n');
        say(&page, plain, conversation, "For later events, add --cursor {next}");
    }
}
