#include "simulate/what_if.h"

static bool is_result(const char *name, enum checks_result result)
{
    return text_equal_nocase(name, checks_result_names[result]);
}

bool what_if_follows(const struct what_if *what_if)
{
    return what_if->checks || what_if->labels.count || what_if->unlabel || what_if->comment;
}

bool what_if_check(const struct what_if *what_if, const struct event *event, struct error *error)
{
    const struct thread_kind *const kind = event->type->thread;
    const bool needs_head = what_if->checks || what_if->files.count;
    if (what_if->checks && !is_result(what_if->checks, CHECKS_PASSED) &&
        !is_result(what_if->checks, CHECKS_FAILED))
        return FAIL(error, "the result of checks is passed or failed");
    if (needs_head && !kind->has_commits)
        return FAIL(error, "no %s has checks or changed files", kind->noun);
    if (!!what_if->checks + !!what_if->unlabel + !!what_if->comment > 1)
        return FAIL(error, "only one of checks, unlabel and comment can be explained at a time");
    if ((what_if->unlabel && !*what_if->unlabel) || (what_if->comment && !*what_if->comment))
        return FAIL(error, "the %s is empty", what_if->unlabel ? "label to take off" : "comment");
    if (event->comment.id && what_if->comment)
        return FAIL(error, "the event is about a comment already");
    if (event->comment.id && what_if_follows(what_if))
        return FAIL(error, "labels and checks go with the %s itself, not with a comment", kind->noun);
    return !needs_head || event->pull.head || FAIL(error, "this event does not show the pull request's head");
}

void what_if_prepare(struct arena *arena, const struct what_if *what_if, struct event *event)
{
    event->labels = texts_copy(arena, &event->labels);
    texts_include_all(arena, &event->labels, &what_if->labels);
    event->labels =
        texts_without(arena, &event->labels,
                      &(struct texts){(const char **)&what_if->unlabel, what_if->unlabel != NULL, 0});
    if (what_if->files.count)
        event->files = (struct changed_files){event->pull.head, what_if->files, false};
}

static struct event sequel_of(const struct event *opening, enum event_action action)
{
    struct event event = *opening;
    event_retype(&event, POST_OPENING, action);
    event.body_edited = event.title_edited = false;
    event.label = NULL;
    return event;
}

struct event what_if_labeled(const struct event *opening, const char *label, const char *sender)
{
    struct event event = sequel_of(opening, EVENT_LABELED);
    event.label = label;
    event.sender = sender;
    return event;
}

struct event what_if_checked(const struct event *opening, const char *result)
{
    struct event event =
        sequel_of(opening, is_result(result, CHECKS_PASSED) ? EVENT_CHECKS_PASSED : EVENT_CHECKS_FAILED);
    /* As a look-up has it. */
    event.sender = event.opening.author;
    event.editor = text_or(event.editor, event.opening.author);
    event.made_at = event.opening.updated_at;
    return event;
}

static struct event commented(const struct event *opening, const char *text, const char *author)
{
    struct event event = sequel_of(opening, EVENT_CREATED);
    const struct post *const post = &opening->opening;
    event_retype(&event, POST_COMMENT, EVENT_CREATED);
    event.sender = author;
    event.pull = (struct pull_state){0};
    event.comment = (struct post){INT32_MAX,
                                  "sample_comment",
                                  author,
                                  post->url,
                                  text,
                                  .created_at = post->updated_at,
                                  .updated_at = post->updated_at,
                                  .role = text_equal_nocase(author, post->author) ? post->role : "MEMBER"};
    if (!event_may_assign(&event))
        event.opening.body = NULL;
    return event;
}

struct event what_if_event(const struct what_if *what_if, const struct event *opening, const char *labeller)
{
    const struct texts *const labels = &what_if->labels;
    if (what_if->checks)
        return what_if_checked(opening, what_if->checks);
    if (what_if->comment)
        return commented(opening, what_if->comment, labeller);
    if (what_if->unlabel) {
        struct event event = what_if_labeled(opening, what_if->unlabel, labeller);
        event_retype(&event, POST_OPENING, EVENT_UNLABELED);
        return event;
    }
    return labels->count ? what_if_labeled(opening, labels->items[labels->count - 1], labeller)
                         : (struct event){0};
}
