#include "routing/rules/template.h"

#include <string.h>

#include "post/search.h"
#include "routing/rules/match.h"

enum {
    LONGEST_ADMITTED = 80,
    LONGEST_LABEL = 50,
    MOST_LABELS = 20
};

/* A template's names beside those of the criteria. */
static const char *const extra_names[] = {"number", "campaign", "labels", NULL};

static struct fixed_pattern braces = {.source = "\\{\\{([^{}\\n]*)\\}\\}"};

struct placeholder {
    const char *name, *path;
    int field; /* the one that it prints, or -1 */
};

static struct placeholder read_placeholder(struct arena *arena, const struct search *found)
{
    const char *const name = text_trim(arena, search_group(arena, found, 1)), *const dot = strchr(name, '.');
    if (text_equal_nocase(name, "campaign"))
        return (struct placeholder){name, NULL, FIELD_CAMPAIGN_PREFIX};
    if (text_equal_nocase(name, "labels"))
        return (struct placeholder){name, NULL, FIELD_LABEL_CONTAINS};
    const int field = names_find(field_names, text_slice(arena, name, strcspn(name, ".")));
    const bool takes_path = field == FIELD_META || field == FIELD_FORM;
    return (struct placeholder){name, dot ? dot + 1 : NULL, takes_path == (dot != NULL) ? field : -1};
}

const char *template_mention(struct arena *arena, const char *login)
{
    static struct fixed_pattern person = {.source = "^[A-Za-z0-9][A-Za-z0-9_-]*\\z"};
    if (login && PATTERN_FITS(&person, login))
        return text_format(arena, "@%s", login);
    return markdown_escape(arena, text_or(login, "ghost"));
}

static bool is_free_text(int field)
{
    return field == FIELD_TITLE || field == FIELD_BODY || field == FIELD_FORM ||
           field == FIELD_FINDING_TITLE || field == FIELD_BRANCH || field == FIELD_PATHS;
}

static bool is_strangers(const struct subject *subject, int field)
{
    if (field == FIELD_BRANCH || field == FIELD_PATHS)
        return subject->thread->pull.state.is_fork;
    return is_free_text(field) &&
           (!subject->reading->text_trusted || (field == FIELD_TITLE && !subject->reading->title_trusted));
}

static bool tests(const struct criterion *criterion, const struct placeholder *placeholder)
{
    return (int)criterion->field == placeholder->field &&
           text_equal_nocase(criterion->path, placeholder->path);
}

/* What the patterns match in the values, redacted first: a part of a secret would not be recognised. */
static const char *matched_text(struct arena *arena, const struct redactor *redactor,
                                const struct criterion *criterion, struct texts values)
{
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

/* What a reply may repeat of a stranger's field: the rule's words that fit, else the shortest match. */
static const char *admitted_text(struct subject *subject, const struct redactor *redactor,
                                 const struct rule *rule, const struct placeholder *placeholder)
{
    struct texts words = {0};
    const char *shortest = "";
    ARRAY_EACH (criterion, &rule->match) {
        if (!tests(criterion, placeholder))
            continue;
        const struct texts values = subject_values(subject, criterion);
        ARRAY_EACH (word, &criterion->words)
            if (!criterion->patterns.count && texts_has(&values, *word))
                texts_include(subject->arena, &words, *word);
        const char *const matched =
            criterion->patterns.count ? matched_text(subject->arena, redactor, criterion, values) : "";
        if (!*shortest || (*matched && strlen(matched) < strlen(shortest)))
            shortest = matched;
    }
    return text_shorten(subject->arena, words.count ? texts_join(subject->arena, &words, ", ") : shortest,
                        LONGEST_ADMITTED);
}

static const char *placeholder_text(struct subject *subject, const struct policy *policy,
                                    const struct rule *rule, const struct placeholder *placeholder)
{
    const struct reading *const reading = subject->reading;
    const int field = placeholder->field;
    if (text_equal_nocase(placeholder->name, "number"))
        return text_number(subject->arena, subject->event->number);
    if (field == FIELD_TO && rule->handoff)
        return text_or(subject_agent(subject, policy, rule), "");
    if (is_strangers(subject, field))
        return match_takes_strangers(rule) ? admitted_text(subject, policy->redactor, rule, placeholder) : "";
    const struct criterion *const criterion =
        field < 0 ? NULL : criteria_find(&rule->match, (enum field)field);
    if (field < 0 || (field == FIELD_COMMAND && !criterion))
        return "";
    if (field == FIELD_FORM)
        return form_answer(subject_form(subject), placeholder->path);
    if (field == FIELD_FROM)
        return reading->from;
    struct texts values =
        subject_values(subject, field == FIELD_COMMAND ? criterion
                                                       : &(struct criterion){.field = (enum field)field,
                                                                             .path = placeholder->path});
    /* Their further values are other names for the first. */
    if (field == FIELD_ON || field == FIELD_TYPE || field == FIELD_SENDERS || field == FIELD_CATEGORY ||
        field == FIELD_REPOSITORY)
        values.count = MIN(values.count, 1U);
    return texts_join(subject->arena, &values, ", ");
}

static const char *reply_value(struct subject *subject, const struct policy *policy, const struct rule *rule,
                               const struct placeholder *placeholder)
{
    if (text_equal_nocase(placeholder->name, "author"))
        return template_mention(subject->arena, event_post(subject->event)->author);
    const char *const value = placeholder_text(subject, policy, rule, placeholder);
    return markdown_escape(subject->arena, redact_text(subject->arena, policy->redactor, value));
}

/* An agent obeys its instructions, so they get nothing of a stranger's, not even a login. */
static const char *instructions_value(struct subject *subject, const struct policy *policy,
                                      const struct rule *rule, const struct placeholder *placeholder)
{
    const bool is_author = text_equal_nocase(placeholder->name, "author");
    if (is_strangers(subject, placeholder->field) ||
        ((is_author || placeholder->field == FIELD_FROM) && !subject->reading->text_trusted))
        return "";
    const char *const value =
        is_author ? event_post(subject->event)->author : placeholder_text(subject, policy, rule, placeholder);
    return redact_text(subject->arena, policy->redactor, text_or(value, ""));
}

static const char *fill(struct subject *subject, const struct policy *policy, const struct rule *rule,
                        const char *rest, __typeof__(reply_value) *value_of)
{
    struct buffer text = {.arena = subject->arena};
    for (struct search found = {.text = rest}; search_next(&found, &braces); rest = found.end[0]) {
        const struct placeholder next = read_placeholder(subject->arena, &found);
        buffer_add_bytes(&text, rest, (size_t)(found.start[0] - rest));
        buffer_add(&text, value_of(subject, policy, rule, &next));
    }
    buffer_add(&text, rest);
    return buffer_text(&text);
}

const char *template_render(struct subject *subject, const struct policy *policy, const struct rule *rule)
{
    return fill(subject, policy, rule, rule->reply, reply_value);
}

const char *template_instructions(struct subject *subject, const struct policy *policy,
                                  const struct rule *rule)
{
    return rule && rule->instructions ? fill(subject, policy, rule, rule->instructions, instructions_value)
                                      : NULL;
}

const char *template_bare_instructions(struct subject *subject, const struct policy *policy,
                                       const struct rule *rule)
{
    const struct finding rating = {.severity = subject->finding ? subject->finding->severity : NULL};
    struct subject bare = {subject->arena, subject->event, &(struct reading){0}, subject->thread,
                           .finding = &rating};
    return template_instructions(&bare, policy, rule);
}

bool template_has_fields(const char *text)
{
    return strstr(text, "{{") != NULL;
}

const char *template_label_fault(const char *label)
{
    struct search found = {.text = label};
    if (!search_next(&found, &braces))
        return "has \"{{\" without a field and \"}}\"";
    if (found.start[0] == label)
        return "must start with text of its own, as in \"area:{{form.Area}}\", or a post could choose any "
               "label";
    return template_has_fields(found.end[0]) ? "can have only one field" : NULL;
}

struct texts template_labels(struct subject *subject, const struct policy *policy, const char *template)
{
    struct arena *const arena = subject->arena;
    struct search found = {.text = template};
    struct texts labels = {0};
    if (!search_next(&found, &braces))
        return labels;
    const struct placeholder placeholder = read_placeholder(arena, &found);
    const struct texts values =
        placeholder.field < 0
            ? labels
            : subject_values(subject, &(struct criterion){.field = (enum field)placeholder.field,
                                                          .path = placeholder.path});
    for (size_t i = 0; i < values.count && labels.count < MOST_LABELS; i++) {
        const char *const value = text_trim(arena, values.items[i]);
        const char *const label =
            text_format(arena, "%.*s%s%s", (int)(found.start[0] - template), template, value, found.end[0]);
        if (*value && text_characters(label) <= LONGEST_LABEL &&
            text_printable(arena, label, false) == label &&
            redact_text(arena, policy->redactor, label) == label)
            texts_include(arena, &labels, label);
    }
    return labels;
}

bool template_quotes(const struct rule *rule)
{
    if (!rule || !rule->reply)
        return true;
    SCOPED_ARENA(arena);
    for (struct search found = {.text = rule->reply}; search_next(&found, &braces);) {
        const int field = read_placeholder(arena, &found).field;
        if (is_free_text(field) || field == FIELD_META || field == FIELD_LABEL_CONTAINS)
            return true;
    }
    return false;
}

/* Why a stranger's field is not repeated, and the test that would admit it. */
static const char *missing_test(struct arena *arena, const struct placeholder *placeholder)
{
    const char *const test =
        placeholder->field == FIELD_FORM
            ? text_format(
                  arena,
                  "form = ({ field = \"%s\"; is = [\"...\"]; }), or matches = \"PATTERN\" in place of is",
                  placeholder->path)
            : text_format(arena, "%s = \"PATTERN\"", field_names[placeholder->field]);
    return text_format(arena, "text is repeated only as far as the rule tests it; add to match: %s", test);
}

struct texts template_gaps(struct arena *arena, const struct rule *rule)
{
    static const char unread[] = "block is never read; take it out, or add type = [\"report\", \"handoff\"] "
                                 "to match, which leaves strangers out";
    struct texts gaps = {0}, names = {0};
    if (!rule->reply || !match_takes_strangers(rule))
        return gaps;
    for (struct search found = {.text = rule->reply}; search_next(&found, &braces);) {
        const struct placeholder next = read_placeholder(arena, &found);
        const int field = next.field;
        bool is_tested = false;
        ARRAY_EACH (criterion, &rule->match)
            is_tested |= tests(criterion, &next);
        const bool of_block = field == FIELD_META || field == FIELD_CAMPAIGN_PREFIX ||
                              field == FIELD_LABEL_CONTAINS || (field == FIELD_TO && !rule->handoff);
        if ((of_block || is_free_text(field)) && !is_tested && !texts_has(&names, next.name)) {
            texts_add(arena, &names, next.name);
            texts_add(arena, &gaps,
                      text_format(arena, "{{%s}} would be empty for a stranger, whose %s", next.name,
                                  of_block ? unread : missing_test(arena, &next)));
        }
    }
    return gaps;
}

struct texts template_unknown_fields(struct arena *arena, const char *template)
{
    struct texts unknown = {0};
    for (struct search found = {.text = template}; search_next(&found, &braces);) {
        const struct placeholder next = read_placeholder(arena, &found);
        if (next.field < 0 && names_find(extra_names, next.name) < 0)
            texts_include(arena, &unknown, next.name);
    }
    return unknown;
}

struct texts template_field_names(struct arena *arena)
{
    struct texts names = texts_of_names(field_names);
    const struct texts extras = texts_of_names(extra_names);
    texts_include_all(arena, &names, &extras);
    return names;
}
