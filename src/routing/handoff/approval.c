#include "routing/handoff/approval.h"

#include "base/clock.h"
#include "post/shown.h"
#include "routing/handoff/lifecycle.h"

/* An approval so soon after an edit was probably given for the text before it. */
#define TOO_SOON MINUTE
#define EDITED_TOO_LATE                                                                                      \
    "a stranger edited the post less than a minute before; read it as it is now, and then ask again"

static bool is_unheard_of(const struct versions *versions, const char *hash)
{
    SCOPED_ARENA(arena);
    return hash && versions->count && !versions_find_editors(arena, versions, hash, &(struct texts){0});
}

/* The payload of a label or a command may show an edit whose own webhook is still on its way. */
static void note_unheard_edit(struct draft *draft, int64_t at)
{
    const struct event *const event = draft->event;
    struct thread *const thread = draft->thread;
    const char *const title_hash = event_hash_text(draft->arena, event->title);
    if (event_is_internal(event) || policy_trusts(draft->policy, thread->author) || thread->creator ||
        (!is_unheard_of(&thread->bodies, event->opening.hash) && !is_unheard_of(&thread->titles, title_hash)))
        return;
    if (event->opening.hash)
        versions_add(draft->arena, &thread->bodies, (struct version){event->opening.hash, thread->author});
    versions_add(draft->arena, &thread->titles, (struct version){title_hash, thread->author});
    thread->stranger_edited_at = MAX(thread->stranger_edited_at, at);
}

static bool shows_edit(const struct draft *draft, const struct message *message, int64_t edited_at)
{
    const struct event *const event = draft->event;
    return edited_at <= message->approved_at && message->approved_at < edited_at + TOO_SOON &&
           (event->body_edited
                ? text_equal(message->pinned, event_post(event)->hash)
                : text_equal(message->title, shown_title(draft->arena, draft_redact(draft, event->title))));
}

void approval_follow_edits(struct draft *draft)
{
    const struct event *const event = draft->event;
    if (draft->reading->text_trusted || draft->reading->editor_unknown)
        return;
    const char *const post = event_post_key(draft->arena, event);
    const int64_t at = reading_moment(event).at;
    const bool is_edit = event_is(event, EVENT_EDITED) && !policy_trusts(draft->policy, event->sender);
    bool counts = !event->comment.id;
    ARRAY_EACH (each, &draft->thread->handoffs) {
        struct handoff *const handoff = *each;
        struct message *const message = &handoff->message;
        if (!text_equal(message->post, post))
            continue;
        counts = true;
        if (is_edit && message->pinned && shows_edit(draft, message, at) && handoff_awaits_answer(handoff)) {
            lifecycle_cancel(draft, handoff, EDITED_TOO_LATE, false);
            message->pinned = message->approved_by = NULL;
            draft_comment(draft, handoff, draft_id(draft, "fx", "unapproved %s", handoff->id),
                          "The approval is withdrawn: " EDITED_TOO_LATE ".", NULL);
        }
        /* This is the version that an order would approve. */
        if (!message->pinned && !message->trusted &&
            !text_equal(message->hash, draft->decision.post.newest.hash)) {
            message->hash = draft->decision.post.newest.hash;
            handoff->changed = true;
        }
    }
    if (is_edit && counts)
        draft->thread->stranger_edited_at = MAX(draft->thread->stranger_edited_at, at);
}

const char *approval_give(struct draft *draft, struct message *message, struct findings *findings,
                          const struct handoff_order *order)
{
    const struct event *const event = draft->event;
    const bool is_of_opening = text_equal(message->post, POST_KEY_OPENING);
    const bool may_approve = !handoff_order_is_from_thread(order) ||
                             (!event->caller && texts_has(&draft->policy->maintainers, order->by));
    if (message->trusted || message->pinned || message->meta || !message->hash || !may_approve ||
        !policy_agent(draft->policy, order->agent))
        return NULL;
    if (is_of_opening)
        note_unheard_edit(draft, order->moment.at);
    const int64_t edited_at =
        MAX(draft->thread->stranger_edited_at, is_of_opening ? event->opening.edited_at : 0);
    if (edited_at > order->moment.at)
        return "a stranger has edited the post since; read it as it is now, and then ask again";
    if (edited_at > order->moment.at - TOO_SOON)
        return EDITED_TOO_LATE;

    message->pinned = is_of_opening ? text_or(event->opening.hash, message->hash) : message->hash;
    message->approved_by = draft->decision.ruling.approved_by = handoff_order_giver(order);
    message->approved_at = order->moment.at;
    message->title = shown_title(draft->arena, message->title);
    const struct findings typed = *findings;
    *findings = (struct findings){0};
    ARRAY_EACH (finding, &typed) {
        struct finding *const shown = ARRAY_ADD(draft->arena, findings);
        *shown = *finding;
        shown->title = shown_title(draft->arena, finding->title);
    }
    return NULL;
}

bool approval_pins_post(const struct draft *draft)
{
    const char *const post = event_post_key(draft->arena, draft->event);
    ARRAY_EACH (handoff, &draft->thread->handoffs)
        if ((*handoff)->message.pinned && text_equal((*handoff)->message.post, post))
            return true;
    return false;
}
