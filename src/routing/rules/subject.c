#include "routing/rules/subject.h"

#include "base/clock.h"
#include "post/slash.h"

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

static struct texts pull_values(struct subject *subject, enum field field)
{
    const struct pull *const pull = &subject->thread->pull;
    const struct pull_state *const state = &pull->state;
    if (!subject->event->type->thread->has_commits)
        return (struct texts){0};
    subject->lacks_pull |= !state->head;
    if (field != FIELD_PATHS)
        return values_of(subject,
                         field == FIELD_BRANCH        ? state->branch
                         : field == FIELD_BASE_BRANCH ? state->base_branch
                         : !state->head               ? NULL
                         : state->is_draft            ? "true"
                                                      : "false",
                         NULL);
    subject->lacks_files |= !pull->files.commit;
    return pull->files.paths;
}

/* An idle rule goes by what GitHub shows, so that it never closes a thread whose warning is still unsent. */
static struct texts thread_labels(const struct subject *subject)
{
    const struct event *const event = subject->event;
    const struct last_seen *const seen = &subject->thread->seen;
    if (event_is(event, EVENT_IDLE))
        return texts_without(subject->arena, &event->labels, &seen->removing);
    return last_seen_labels(subject->arena, seen,
                            last_seen_shows_labels(event) ? &event->labels : &seen->labels);
}

static struct texts states(struct subject *subject)
{
    const struct event *const event = subject->event;
    struct texts values =
        values_of(subject, event->closed ? "closed" : "open", event->locked ? "locked" : "unlocked");
    if (event->type->thread->has_categories)
        values.items[values.count++] = event->answered ? "answered" : "unanswered";
    return values;
}

static struct texts commands(const struct subject *subject, const struct criterion *criterion)
{
    struct texts given = {0};
    ARRAY_EACH (name, &criterion->words)
        if (subject->reading->may_command && !subject->is_backfill &&
            slash_commands_find(subject->arena, subject->reading->outline, *name).count)
            texts_add(subject->arena, &given, *name);
    return given;
}

/* In its largest whole unit, for a reader. */
static const char *idle_time(const struct subject *subject)
{
    const int64_t time = MAX(subject->now - thread_idle_since(subject->thread), 0);
    const int64_t unit = time >= DAY ? DAY : time >= HOUR ? HOUR : time >= MINUTE ? MINUTE : SECOND;
    return duration_format(subject->arena, time - time % unit);
}

const char *subject_agent(const struct subject *subject, const struct policy *policy, const struct rule *rule)
{
    const struct pull *const pull = &subject->thread->pull;
    if (!text_equal(rule->handoff, HANDOFF_TO_AUTHOR))
        return rule->handoff;
    if (!subject->event->type->thread->has_commits)
        return NULL;
    const struct agent *const holder = policy_agent(policy, pull->chain.holder);
    const struct agent *const agent =
        holder ? holder : policy_agent_of_login(policy, subject->event->opening.author);
    return agent ? agent->name : NULL;
}

struct texts subject_values(struct subject *subject, const struct criterion *criterion)
{
    const struct event *const event = subject->event;
    const struct reading *const reading = subject->reading;
    const struct finding *const finding = subject->finding;
    const struct repository *const repository = &subject->thread->repository;
    switch (criterion->field) {
    case FIELD_ON: {
        struct texts names = values_of(subject, event->type->name, event_type_webhook(event->type));
        if (event->type->also)
            names.items[names.count++] = event->type->also;
        return names;
    }
    case FIELD_SENDERS:
        return values_of(subject, reading->trusted ? "trusted" : NULL, "anyone");
    case FIELD_TYPE:
        return values_of(subject, reading->typeless ? NULL : message_type_names[reading->meta.type],
                         event_type_is_verdict(event->type) ? TYPE_VERDICT : NULL);
    case FIELD_REPOSITORY:
        return repository->former.count ? repository_names(subject->arena, repository)
                                        : values_of(subject, repository->name, NULL);
    case FIELD_CATEGORY:
        return values_of(subject, event->category, event->category_slug);
    case FIELD_THREAD_LABEL:
        return thread_labels(subject);
    case FIELD_LABEL_REMOVED:
        return values_of(subject, event_is(event, EVENT_UNLABELED) ? event->label : NULL, NULL);
    case FIELD_IDLE_FOR:
        return values_of(subject, event_is(event, EVENT_IDLE) ? idle_time(subject) : NULL, NULL);
    case FIELD_STATE:
        return states(subject);
    case FIELD_AUTHOR:
        return values_of(subject, event_post(event)->author, NULL);
    case FIELD_AUTHOR_ROLE:
        return values_of(subject,
                         text_contains(event_post(event)->author, "[bot]")
                             ? "bot"
                             : text_lower(subject->arena, text_or(event_post(event)->role, "none")),
                         NULL);
    case FIELD_COMMAND:
        return commands(subject, criterion);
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
    case FIELD_KIND:
        return values_of(subject, event->type->thread->name, NULL);
    case FIELD_REVIEW:
        return values_of(subject, event->review.state, NULL);
    case FIELD_DRAFT:
    case FIELD_BRANCH:
    case FIELD_BASE_BRANCH:
    case FIELD_PATHS:
        return pull_values(subject, criterion->field);
    }
    return (struct texts){0};
}
