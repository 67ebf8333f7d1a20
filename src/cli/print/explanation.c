#include "cli/print/explanation.h"

#include <inttypes.h>
#include <string.h>

#include "cli/command.h"

struct page {
    struct arena *arena;
    const char *indent;
    json_object *explanation;
};

/* Always one line, so that no text from a post can pass for a line of ours. */
PRINTF_LIKE(2) static void say(const struct page *page, const char *format, ...)
{
    struct buffer line = {.arena = page->arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&line, format, arguments);
    va_end(arguments);
    print_line("%s%s", page->indent, text_printable(page->arena, buffer_text(&line), false));
}

static void quote(const struct page *page, const char *text)
{
    while (*text) {
        const size_t length = strcspn(text, "\n");
        say(page, "    |%s%.*s", length ? " " : "", (int)length, text);
        text += length + (text[length] != '\0');
    }
}

/* The text or texts at the path between two phrases; nothing at all if there are none. */
static const char *phrase(const struct page *page, const char *before, json_object *object, const char *path,
                          const char *after)
{
    const struct texts texts = json_texts_at(page->arena, object, path);
    return texts.count
               ? text_format(page->arena, "%s%s%s", before, texts_join(page->arena, &texts, ", "), after)
               : "";
}

static const char *word(const struct page *page, json_object *object, const char *path)
{
    return phrase(page, "", object, path, "");
}

static const char *values(const struct page *page, json_object *object, const char *path, const char *between)
{
    struct texts quoted = {0};
    JSON_EACH (value, json_at(object, path))
        texts_add(page->arena, &quoted, text_format(page->arena, "\"%s\"", word(page, value.value, NULL)));
    return quoted.count ? texts_join(page->arena, &quoted, between) : "nothing";
}

static const char *mark(const struct page *page, const char *flag)
{
    return json_true_at(page->explanation, flag) ? "" : " (untrusted)";
}

static void print_event(const struct page *page)
{
    json_object *const event = json_at(page->explanation, "event");
    say(page, "Event: %s in %s#%" PRId64 "%s%s%s%s", word(page, event, "kind"),
        word(page, event, "repository"), json_number_at(event, "number"),
        phrase(page, " (", event, "category", ")"), phrase(page, " by ", event, "sender", ""),
        phrase(page, ", label ", event, "label", ""), phrase(page, ", about ", event, "handoff_id", ""));
    const char *const role = json_string_at(event, "author_role");
    if (role)
        say(page, "Author: %s (%s)%s", word(page, event, "author"), role,
            json_true_at(event, "author_assumed") ? ", assumed; --author names another" : "");
    if (json_at(event, "title"))
        say(page, "Title%s: %s", mark(page, "trust.title_trusted"), word(page, event, "title"));
}

static void print_reading(const struct page *page)
{
    json_object *const trust = json_at(page->explanation, "trust");
    json_object *const block = json_at(page->explanation, "block");
    if (!trust)
        return;
    say(page, "Trust: %s%s: %s", json_true_at(trust, "trusted") ? "trusted" : "not trusted",
        phrase(page, ", from ", trust, "from", ""), word(page, trust, "reason"));
    const char *const type = text_or(json_string_at(block, "type"), "not read");
    say(page, "Block: %s%s%s%s", text_equal(type, "plain") ? "none" : type,
        phrase(page, " to ", block, "to", ""), phrase(page, ": ", block, "fault", ""),
        phrase(page, ": ", block, "remark", ""));
    if (json_at(block, "fields"))
        quote(page, json_print_pretty(page->arena, json_at(block, "fields")));
}

static void print_findings(const struct page *page)
{
    json_object *const findings = json_at(page->explanation, "findings");
    if (json_length(findings))
        say(page, "Findings%s:", mark(page, "trust.text_trusted"));
    JSON_EACH (finding, findings) {
        say(page, "  %zu. %s%s", finding.index + 1, phrase(page, "[", finding.value, "severity", "] "),
            word(page, finding.value, "title"));
        say(page, "     fingerprint %s%s; %s", word(page, finding.value, "fingerprint"),
            phrase(page, "; labels ", finding.value, "labels", ""),
            text_or(phrase(page, "matched by ", finding.value, "rules", ""), "matched by no rule"));
    }
}

static const char *describe_result(const struct page *page, json_object *result)
{
    if (json_at(result, "criterion"))
        return text_format(page->arena, "failed at %s: wanted %s, found %s", word(page, result, "criterion"),
                           values(page, result, "wanted", " or "), values(page, result, "found", ", "));
    const char *const name = word(page, result, "result");
    return text_format(page->arena, "%s%s", text_equal(name, "shadow") ? "matched, as a shadow" : name,
                       phrase(page, ": ", result, "why", ""));
}

/* Leaves out the rules that fare as they do in the other explanation, which may be NULL. */
static void print_rules(const struct page *page, json_object *other)
{
    json_object *const rules = json_at(page->explanation, "rules");
    json_object *const others = json_at(other, "rules");
    const bool has_several = json_length(json_at(page->explanation, "findings")) > 1;
    if (!json_length(rules))
        say(page, "Rules: none was tried");
    else if (other && json_object_equal(rules, others))
        say(page, "Rules: as above");
    else if (json_true_at(page->explanation, "trust.text_trusted"))
        say(page, "Rules:");
    else
        say(page, "Rules (what they found is untrusted):");
    JSON_EACH (rule, rules) {
        if (rule.index < json_length(others) &&
            json_object_equal(rule.value, json_object_array_get_idx(others, rule.index)))
            continue;
        say(page, "  %s (%s)", word(page, rule.value, "name"), word(page, rule.value, "place"));
        JSON_EACH (result, json_at(rule.value, "results")) {
            const char *const noun = json_number_at(result.value, "count") > 1 ? "findings " : "finding ";
            say(page, "    %s%s", has_several ? phrase(page, noun, result.value, "findings", ": ") : "",
                describe_result(page, result.value));
        }
    }
}

static void print_decision(const struct page *page, const char *heading, json_object *decision)
{
    say(page, "%s: %s%s%s", heading, word(page, decision, "outcome"),
        phrase(page, " (rules: ", decision, "rules", ")"), phrase(page, ": ", decision, "reason", ""));
    JSON_EACH (change, json_at(decision, "handoffs"))
        say(page, "  handoff %s%s: %s%s", word(page, change.value, "handoff_id"),
            phrase(page, " to ", change.value, "agent", ""),
            text_or(json_string_at(change.value, "state"), "queued"),
            phrase(page, ": ", change.value, "reason", ""));
    if (json_number_at(decision, "unrouted"))
        say(page, "  findings that no rule takes: %" PRId64, json_number_at(decision, "unrouted"));
    JSON_EACH (note, json_at(decision, "notes"))
        say(page, "  note: %s", word(page, note.value, NULL));
}

static void print_effects(const struct page *page)
{
    json_object *const effects = json_at(page->explanation, "effects");
    say(page, "Effects:%s", json_length(effects) ? "" : " none");
    JSON_EACH (each, effects) {
        json_object *const effect = each.value;
        say(page, "  %s%s%s%s%s%s", word(page, effect, "kind"), phrase(page, " to add: ", effect, "add", ""),
            phrase(page, json_length(json_at(effect, "add")) ? "; to remove: " : " to remove: ", effect,
                   "remove", ""),
            phrase(page, " to ", effect, "agent", ""), phrase(page, ": ", effect, "notice.type", ""),
            phrase(page, ", offering ", effect, "offer", ""));
        quote(page, word(page, effect, "text"));
    }
}

static void print_public(const struct page *page)
{
    const struct page public = {page->arena, text_format(page->arena, "%s  ", page->indent),
                                json_at(page->explanation, "public")};
    if (!public.explanation)
        return;
    say(page, "From the public, the same post fares differently:");
    print_rules(&public, page->explanation);
    print_decision(&public, "Decision", json_at(public.explanation, "decision"));
    print_effects(&public);
}

void explanation_print(json_object *explanation, const char *indent)
{
    SCOPED_ARENA(arena);
    const struct page page = {arena, indent, explanation};
    print_event(&page);
    print_reading(&page);
    print_findings(&page);
    print_rules(&page, NULL);
    print_decision(&page, "Decision", json_at(explanation, "decision"));
    print_effects(&page);
    print_public(&page);
    json_object *const recorded = json_at(explanation, "recorded");
    if (recorded)
        print_decision(&page, phrase(&page, "Recorded at ", recorded, "decided_at", ""), recorded);
    JSON_EACH (caveat, json_at(explanation, "caveats"))
        say(&page, "Note: %s", word(&page, caveat.value, NULL));
}
