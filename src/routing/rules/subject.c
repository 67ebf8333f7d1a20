#include "routing/rules/subject.h"

const struct form *subject_form(struct subject *subject)
{
    if (!subject->form)
        subject->form = form_read(subject->arena, subject->reading->outline);
    return subject->form;
}

static struct texts values_of(struct subject *subject, const char *first, const char *second)
{
    struct texts values = {.items = subject->scratch};
    if (first)
        values.items[values.count++] = first;
    if (second)
        values.items[values.count++] = second;
    return values;
}

/* Each item of an array is a value. Whatever is not a string is compared as JSON. */
static struct texts meta_values(struct arena *arena, json_object *value)
{
    struct texts values = {0};
    JSON_EACH (item, value, .takes_one = true) {
        const char *const text = json_string_at(item.value, NULL);
        if (item.value)
            texts_add(arena, &values, text ? text : json_print(arena, item.value));
    }
    return values;
}

struct texts subject_values(struct subject *subject, const struct criterion *criterion)
{
    const struct event *const event = subject->event;
    const struct reading *const reading = subject->reading;
    const struct finding *const finding = subject->finding;
    switch (criterion->field) {
    case FIELD_ON:
        return values_of(subject, event->type->name, event->type->thread->webhooks[event->type->post]);
    case FIELD_SENDERS:
        return values_of(subject, reading->trusted ? "trusted" : NULL, "anyone");
    case FIELD_TYPE:
        return values_of(subject, reading->typeless ? NULL : message_type_names[reading->meta.type], NULL);
    case FIELD_REPOSITORY:
        return subject->repository->former.count ? repository_names(subject->arena, subject->repository)
                                                 : values_of(subject, subject->repository->name, NULL);
    case FIELD_CATEGORY:
        return values_of(subject, event->category, event->category_slug);
    case FIELD_THREAD_LABEL:
        return event->labels;
    case FIELD_LABEL_ADDED:
        return values_of(subject, event_is(event, EVENT_LABELED) ? event->label : NULL, NULL);
    case FIELD_FROM:
        /* A stranger whose login is an agent's name is not that agent. */
        return values_of(subject, reading->text_trusted ? reading->from : NULL, NULL);
    case FIELD_TO:
        return values_of(subject, reading->to, NULL);
    case FIELD_CAMPAIGN_PREFIX:
        return values_of(subject, reading->meta.campaign_id, NULL);
    case FIELD_TITLE:
        return values_of(subject, event->title, NULL);
    case FIELD_BODY:
        return values_of(subject, text_or(event_post(event)->body, ""), NULL);
    case FIELD_META:
        return meta_values(subject->arena, json_at(reading->meta.json, criterion->path));
    case FIELD_FORM:
        return form_choices(subject_form(subject), criterion->path, &criterion->words);
    case FIELD_SEVERITY:
        return values_of(subject, finding ? finding->severity : NULL, NULL);
    case FIELD_LABEL_CONTAINS:
        return finding ? finding->labels : (struct texts){0};
    case FIELD_FINDING_TITLE:
        return values_of(subject, finding ? finding->title : NULL, NULL);
    }
    return (struct texts){0};
}
