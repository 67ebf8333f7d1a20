#include "routing/template.h"

#include <string.h>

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

static bool may_repeat(const struct reading *reading, enum field field)
{
    if (field == FIELD_TITLE)
        return reading->title_trusted && reading->text_trusted;
    return reading->text_trusted ||
           (field != FIELD_BODY && field != FIELD_FORM && field != FIELD_FINDING_TITLE);
}

static const char *field_text(struct subject *subject, enum field field, const char *path)
{
    if (!may_repeat(subject->reading, field))
        return "";
    if (field == FIELD_FORM)
        return form_answer(subject_form(subject), path);
    if (field == FIELD_FROM)
        return subject->reading->from;
    struct texts values = subject_values(subject, field, path);
    /* Their further values are other names for the first. */
    if (field == FIELD_ON || field == FIELD_SENDERS || field == FIELD_CATEGORY)
        values.count = MIN(values.count, 1U);
    return texts_join(subject->arena, &values, ", ");
}

static const char *placeholder_text(struct subject *subject, const struct placeholder *placeholder,
                                    const char *target)
{
    if (placeholder->extra == EXTRA_NUMBER)
        return text_number(subject->arena, subject->event->number);
    if (placeholder->extra == EXTRA_CAMPAIGN)
        return field_text(subject, FIELD_CAMPAIGN_PREFIX, NULL);
    if (placeholder->extra == EXTRA_LABELS)
        return field_text(subject, FIELD_LABEL_CONTAINS, NULL);
    if (placeholder->field == FIELD_TO && target)
        return target;
    return placeholder->field < 0 ? ""
                                  : field_text(subject, (enum field)placeholder->field, placeholder->path);
}

const char *template_render(struct subject *subject, const struct policy *policy, const char *template,
                            const char *target)
{
    struct arena *const arena = subject->arena;
    struct buffer text = {.arena = arena};
    size_t from = 0;
    for (struct placeholder next; next_placeholder(arena, template, from, &next); from = next.whole.end) {
        buffer_add_bytes(&text, template + from, next.whole.start - from);
        if (next.extra == EXTRA_AUTHOR)
            buffer_add(&text, template_mention(arena, event_post(subject->event)->author));
        else
            buffer_add(&text, markdown_escape(arena, redact_text(arena, policy->redactor,
                                                                 placeholder_text(subject, &next, target))));
    }
    buffer_add(&text, template + from);
    return buffer_text(&text);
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
