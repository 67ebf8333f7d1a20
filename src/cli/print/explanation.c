#include "cli/print/explanation.h"

#include <string.h>

#include "cli/command.h"
#include "cli/print/format.h"

struct page {
    struct arena *arena;
    const char *indent;
    json_object *explanation;
};

/* Always one line, so that no text from a post can pass for a line of ours. */
static void say(const struct page *page, json_object *object, const char *template)
{
    print_line("%s%s", page->indent, format_json(page->arena, object, template));
}

static void quote(const struct page *page, const char *text)
{
    while (*text) {
        const size_t length = strcspn(text, "\n");
        print_line("%s    |%s%.*s", page->indent, length ? " " : "", (int)length, text);
        text += length + (text[length] != '\0');
    }
}

static void print_post(const struct page *page)
{
    json_object *const whole = page->explanation, *const event = json_at(whole, "event"),
                       *const block = json_at(whole, "block");
    say(page, event,
        "Event: {kind} in {repository}#{number|0}< ({category})>< by {sender}><, label {label}><, review "
        "{review}><, about "
        "{handoff_id}>");
    if (json_at(event, "author_role"))
        say(page, event,
            "Author: {author} ({author_role})<{?author_assumed}, assumed; --author names another>");
    if (json_at(event, "title"))
        say(page, whole, "Title<{!trust.title_trusted} (untrusted)>: {event.title}");
    if (json_at(whole, "pull_request"))
        say(page, json_at(whole, "pull_request"),
            "Pull request: {branch} into {base_branch}<{?draft}, a draft><{?fork}, from a fork>"
            "<, in the chain of #{issue}><, which {holder} held>");
    if (!json_at(whole, "trust"))
        return;
    say(page, json_at(whole, "trust"), "Trust: <{!trusted}not >trusted<, from {from}>: {reason}");
    const char *const type = text_or(json_string_at(block, "type"), "not read");
    print_line("%sBlock: %s%s", page->indent, text_equal(type, "plain") ? "none" : type,
               format_json(page->arena, block, "< to {to}><: {fault}><: {remark}>"));
    if (json_at(block, "fields"))
        quote(page, json_print_pretty(page->arena, json_at(block, "fields")));
}

static void print_findings(const struct page *page)
{
    JSON_EACH (finding, json_at(page->explanation, "findings")) {
        if (!finding.index)
            say(page, page->explanation, "Findings<{!trust.text_trusted} (untrusted)>:");
        print_line("%s  %zu. %s", page->indent, finding.index + 1,
                   format_json(page->arena, finding.value, "<[{severity}] >{title}"));
        say(page, finding.value,
            "     fingerprint {fingerprint}<; labels {labels}>; matched by {rules|no rule}");
    }
}

static const char *quoted_values(struct arena *arena, json_object *values, const char *between)
{
    struct texts quoted = {0};
    JSON_EACH (value, values)
        texts_add(arena, &quoted, format_json(arena, value.value, "\"{}\""));
    return quoted.count ? texts_join(arena, &quoted, between) : "nothing";
}

static const char *describe_result(struct arena *arena, json_object *result)
{
    if (json_at(result, "criterion"))
        return text_format(
            arena, "failed at %s: wanted %s, found %s%s", format_json(arena, result, "{criterion}"),
            quoted_values(arena, json_at(result, "wanted"), " or "),
            quoted_values(arena, json_at(result, "found"), ", "), format_json(arena, result, "<: {why}>"));
    const bool is_shadow = text_equal(json_string_at(result, "result"), "shadow");
    return format_json(arena, result, is_shadow ? "matched, as a shadow<: {why}>" : "{result}<: {why}>");
}

static bool is_foretold(const struct page *page, json_object *rule)
{
    JSON_EACH (idle, json_at(page->explanation, "idle"))
        if (text_equal(json_string_at(idle.value, "name"), json_string_at(rule, "name")))
            return true;
    return false;
}

static void print_forecast(const struct page *page)
{
    JSON_EACH (rule, json_at(page->explanation, "idle")) {
        if (!rule.index)
            say(page, NULL, "Idle rules, if nobody touches the thread again:");
        say(page, rule.value, "  {name} ({place})");
        if (json_at(rule.value, "result"))
            print_line("%s    never: %s", page->indent,
                       describe_result(page->arena, json_at(rule.value, "result")));
        else
            say(page, rule.value,
                json_at(rule.value, "after")
                    ? "    in {after}, at {at}<{?shadow}, as a shadow>: {actions|no action}"
                    : "    now<{?shadow}, as a shadow>: {actions|no action}");
    }
}

/* Leaves out the rules whose results are the same in the other explanation, which may be NULL. */
static void print_rules(const struct page *page, json_object *other)
{
    json_object *const rules = json_at(page->explanation, "rules");
    json_object *const others = json_at(other, "rules");
    const bool has_several = json_length(json_at(page->explanation, "findings")) > 1;
    if (!json_length(rules))
        say(page, NULL, "Rules: none was tried");
    else if (other && json_object_equal(rules, others))
        say(page, NULL, "Rules: as above");
    else
        say(page, page->explanation, "Rules<{!trust.text_trusted} (what they found is untrusted)>:");
    JSON_EACH (rule, rules) {
        if (rule.index < json_length(others) &&
            json_object_equal(rule.value, json_object_array_get_idx(others, rule.index)))
            continue;
        if (is_foretold(page, rule.value))
            continue;
        say(page, rule.value, "  {name} ({place})");
        JSON_EACH (result, json_at(rule.value, "results")) {
            const char *const which = json_number_at(result.value, "count") > 1 ? "<findings {findings}: >"
                                                                                : "<finding {findings}: >";
            print_line("%s    %s%s", page->indent,
                       has_several ? format_json(page->arena, result.value, which) : "",
                       describe_result(page->arena, result.value));
        }
    }
}

/* The heading is a template too. */
static void print_decision(const struct page *page, const char *heading, json_object *decision)
{
    say(page, decision, text_format(page->arena, "%s: {outcome}< (rules: {rules})><: {reason}>", heading));
    JSON_EACH (change, json_at(decision, "handoffs"))
        say(page, change.value, "  handoff {handoff_id}< to {agent}>: {state|queued}<: {reason}>");
    if (json_number_at(decision, "unrouted"))
        say(page, decision, "  findings that no rule takes: {unrouted}");
    JSON_EACH (note, json_at(decision, "notes"))
        say(page, note.value, "  note: {}");
}

static void print_work(const struct page *page)
{
    JSON_EACH (handoff, json_at(page->explanation, "opened")) {
        const bool is_usual = text_equal(json_string_at(handoff.value, "done_when"), "response");
        if (is_usual && !json_at(handoff.value, "instructions"))
            continue;
        say(page, handoff.value,
            "  work for {agent}: <{action_requested}, ><priority {priority}, >done_when "
            "{done_when}");
        quote(page, format_json(page->arena, handoff.value, "{instructions}"));
    }
    JSON_EACH (chain, json_at(page->explanation, "ended_chains"))
        say(page, chain.value, "  chain {chain} has ended: {result}");
}

static void print_outcome(const struct page *page, json_object *other)
{
    print_rules(page, other);
    print_decision(page, "Decision", json_at(page->explanation, "decision"));
    print_work(page);
    json_object *const effects = json_at(page->explanation, "effects");
    say(page, NULL, json_length(effects) ? "Effects:" : "Effects: none");
    JSON_EACH (effect, effects) {
        const char *const labels = json_length(json_at(effect.value, "add"))
                                       ? " to add: {add}<; to remove: {remove}>"
                                       : "< to remove: {remove}>";
        say(page, effect.value,
            text_format(page->arena,
                        "  {kind}%s" LABELS_IF_KNOWN
                        "< with {reaction}>< to {agent}><: {notice.type}><, offering {offer}>",
                        labels));
        quote(page, format_json(page->arena, effect.value, "{text}"));
    }
}

void explanation_print(json_object *explanation, const char *indent)
{
    SCOPED_ARENA(arena);
    const struct page page = {arena, indent, explanation};
    print_post(&page);
    print_findings(&page);
    print_outcome(&page, NULL);
    print_forecast(&page);
    const struct page public = {arena, text_format(arena, "%s  ", indent), json_at(explanation, "public")};
    if (public.explanation) {
        say(&page, NULL, "From the public, the same post fares differently:");
        print_outcome(&public, explanation);
        if (!json_object_equal(json_at(public.explanation, "idle"), json_at(explanation, "idle")))
            print_forecast(&public);
    }
    if (json_at(explanation, "recorded"))
        print_decision(&page, "<Recorded at {decided_at}>", json_at(explanation, "recorded"));
    JSON_EACH (caveat, json_at(explanation, "caveats"))
        say(&page, caveat.value, "Note: {}");
}
