#include "routing/rules/template.h"

#include <string.h>

enum {
    LONGEST_ADMITTED = 80
};

/* Names beside those of the criteria. */
enum extra {
    EXTRA_AUTHOR,
    EXTRA_NUMBER,
    EXTRA_CAMPAIGN,
    EXTRA_LABELS
};
static const char *const extra_names[] = {"author", "number", "campaign", "labels", NULL};

struct placeholder {
    struct span whole;
    const char *name;
    const char *path;
    int field, extra; /* -1 if it is not one */
};

static bool next_placeholder(struct arena *arena, const char *template, size_t from,
                             struct placeholder *found)
{
    static struct fixed_pattern braces = {.source = "\\{\\{([^{}\\n]*)\\}\\}"};
    struct span spans[2];
    if (pattern_find(pattern_fixed(&braces), template, strlen(template), from, spans, 2) != PATTERN_FOUND)
        return false;
    const char *const name =
        text_trim(arena, text_slice(arena, template + spans[1].start, spans[1].end - spans[1].start));
    const char *const dot = strchr(name, '.');
    const int field = names_find(field_names, dot ? text_slice(arena, name, (size_t)(dot - name)) : name);
    const bool takes_path = field == FIELD_META || field == FIELD_FORM;
    *found = (struct placeholder){
        .whole = spans[0],
        .name = name,
        .path = dot ? dot + 1 : NULL,
        .field = takes_path == (dot != NULL) ? field : -1,
        .extra = names_find(extra_names, name),
    };
    return true;
}

const char *template_mention(struct arena *arena, const char *login)
{
    static struct fixed_pattern person = {.source = "^[A-Za-z0-9][A-Za-z0-9_-]*\\z"};
    if (login && pattern_fixed_finds(&person, login, NULL, 0))
        return text_format(arena, "@%s", login);
    return markdown_escape(arena, text_or(login, "ghost"));
}

/* The field that a placeholder prints, or -1. */
static int printed_field(const struct placeholder *placeholder)
{
    return placeholder->extra == EXTRA_CAMPAIGN ? FIELD_CAMPAIGN_PREFIX
           : placeholder->extra == EXTRA_LABELS ? FIELD_LABEL_CONTAINS
                                                : placeholder->field;
}

static bool is_free_text(int field)
{
    return field == FIELD_TITLE || field == FIELD_BODY || field == FIELD_FORM || field == FIELD_FINDING_TITLE;
}

static bool tests(const struct criterion *criterion, const struct placeholder *placeholder)
{
    return (int)criterion->field == placeholder->field &&
           text_equal_nocase(criterion->path, placeholder->path);
}

/* In the rule's own spelling. */
static void admit_words(struct subject *subject, const struct criterion *criterion, struct texts *admitted)
{
    const struct texts values = subject_values(subject, criterion);
    ARRAY_EACH (word, &criterion->words)
        if (texts_has(&values, *word))
            texts_include(subject->arena, admitted, *word);
}

/* Values are redacted first, since a part of a secret would no longer be recognised. */
static const char *matched_text(struct subject *subject, const struct redactor *redactor,
                                const struct criterion *criterion)
{
    struct arena *const arena = subject->arena;
    const struct texts values = subject_values(subject, criterion);
    struct buffer matched = {.arena = arena};
    for (size_t i = 0; i < values.count && text_characters(buffer_text(&matched)) < LONGEST_ADMITTED; i++) {
        const char *const value = redact_text(arena, redactor, values.items[i]);
        ARRAY_EACH (pattern, &criterion->patterns) {
            struct span span;
            if (pattern_find(*pattern, value, strlen(value), 0, &span, 1) != PATTERN_FOUND)
                continue;
            const char *const part =
                text_trim(arena, text_slice(arena, value + span.start, span.end - span.start));
            if (!strstr(buffer_text(&matched), part))
                buffer_format(&matched, "%s%s", matched.length ? ", " : "", part);
            break;
        }
    }
    return buffer_text(&matched);
}

/* Of several tests on one field, the strictest counts: words, or else the shortest match. */
static const char *admitted_text(struct subject *subject, const struct redactor *redactor,
                                 const struct rule *rule, const struct placeholder *placeholder)
{
    struct texts words = {0};
    const char *shortest = "";
    ARRAY_EACH (criterion, &rule->match) {
        if (!tests(criterion, placeholder))
            continue;
        if (!criterion->patterns.count) {
            admit_words(subject, criterion, &words);
            continue;
        }
        const char *const matched = matched_text(subject, redactor, criterion);
        if (!*shortest || (*matched && strlen(matched) < strlen(shortest)))
            shortest = matched;
    }
    return text_shorten(subject->arena, words.count ? texts_join(subject->arena, &words, ", ") : shortest,
                        LONGEST_ADMITTED);
}

static const char *field_text(struct subject *subject, enum field field, const char *path)
{
    if (field == FIELD_FORM)
        return form_answer(subject_form(subject), path);
    if (field == FIELD_FROM)
        return subject->reading->from;
    struct texts values = subject_values(subject, &(struct criterion){.field = field, .path = path});
    /* Their further values are other names for the first. */
    if (field == FIELD_ON || field == FIELD_SENDERS || field == FIELD_CATEGORY)
        values.count = MIN(values.count, 1U);
    return texts_join(subject->arena, &values, ", ");
}

static const char *placeholder_text(struct subject *subject, const struct redactor *redactor,
                                    const struct rule *rule, const struct placeholder *placeholder)
{
    const struct reading *const reading = subject->reading;
    const int field = printed_field(placeholder);
    if (placeholder->extra == EXTRA_NUMBER)
        return text_number(subject->arena, subject->event->number);
    if (field == FIELD_TO && rule->handoff)
        return rule->handoff;
    if (is_free_text(field) && (!reading->text_trusted || (field == FIELD_TITLE && !reading->title_trusted)))
        return rule_takes_strangers(rule) ? admitted_text(subject, redactor, rule, placeholder) : "";
    return field < 0 ? "" : field_text(subject, (enum field)field, placeholder->path);
}

const char *template_render(struct subject *subject, const struct policy *policy, const struct rule *rule)
{
    struct arena *const arena = subject->arena;
    const char *const template = rule->reply;
    struct buffer text = {.arena = arena};
    size_t from = 0;
    for (struct placeholder next; next_placeholder(arena, template, from, &next); from = next.whole.end) {
        buffer_add_bytes(&text, template + from, next.whole.start - from);
        if (next.extra == EXTRA_AUTHOR) {
            buffer_add(&text, template_mention(arena, event_post(subject->event)->author));
        } else {
            const char *const value = placeholder_text(subject, policy->redactor, rule, &next);
            buffer_add(&text, markdown_escape(arena, redact_text(arena, policy->redactor, value)));
        }
    }
    buffer_add(&text, template + from);
    return buffer_text(&text);
}

static bool is_tested(const struct rule *rule, const struct placeholder *placeholder)
{
    ARRAY_EACH (criterion, &rule->match)
        if (tests(criterion, placeholder))
            return true;
    return false;
}

struct template_gaps template_gaps(struct arena *arena, const struct rule *rule)
{
    struct template_gaps gaps = {0};
    if (!rule->reply || !rule_takes_strangers(rule))
        return gaps;
    struct texts names = {0};
    size_t from = 0;
    for (struct placeholder next; next_placeholder(arena, rule->reply, from, &next); from = next.whole.end) {
        const int field = printed_field(&next);
        const bool of_block = field == FIELD_META || field == FIELD_CAMPAIGN_PREFIX ||
                              field == FIELD_LABEL_CONTAINS || (field == FIELD_TO && !rule->handoff);
        if ((of_block || is_free_text(field)) && !is_tested(rule, &next) && !texts_has(&names, next.name)) {
            texts_add(arena, &names, next.name);
            *ARRAY_ADD(arena, &gaps) =
                (struct template_gap){next.name, (enum field)field, next.path, of_block};
        }
    }
    return gaps;
}

struct texts template_unknown_fields(struct arena *arena, const char *template)
{
    struct texts unknown = {0};
    size_t from = 0;
    for (struct placeholder next; next_placeholder(arena, template, from, &next); from = next.whole.end)
        if (next.field < 0 && next.extra < 0)
            texts_include(arena, &unknown, next.name);
    return unknown;
}

struct texts template_field_names(struct arena *arena)
{
    struct texts names = texts_of_names(field_names);
    const struct texts extras = texts_of_names(extra_names);
    texts_include_all(arena, &names, &extras);
    return names;
}
