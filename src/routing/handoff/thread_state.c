#include "routing/handoff/thread_state.h"

#include <inttypes.h>

#include "routing/handoff/edits.h"
#include "routing/handoff/lifecycle.h"
#include "routing/handoff/notice.h"
#include "routing/handoff/opening.h"

/* Anyone else who can close or reopen a thread has been given that right by the repository's owner. */
static bool is_by_strange_author(const struct draft *draft)
{
    const struct event *const event = draft->event;
    return draft_is_by_stranger(draft) && text_equal_nocase(event->sender, event->opening.author);
}

static const char *fate(const struct draft *draft, const char *words)
{
    return text_format(draft->arena, "the %s was %s", draft->event->type->thread->noun, words);
}

static void take_close(struct draft *draft, struct moment moment)
{
    struct thread *const thread = draft->thread;
    const bool by_stranger = is_by_strange_author(draft);
    if (moment.at > thread->closed_at)
        thread->closed_by_stranger = by_stranger;
    else if (moment.at == thread->closed_at)
        thread->closed_by_stranger &= by_stranger;
    thread->closed_at = MAX(thread->closed_at, moment.at);
    /* A merge has resolved its handoffs. */
    if (moment.at < thread->revived_at || thread->pull.state.is_merged)
        return;
    /* Within one second, the order of arrival is all that there is. */
    thread->revived_at = MIN(thread->revived_at, moment.at - 1);
    ARRAY_EACH (each, &thread->handoffs) {
        struct handoff *const handoff = *each;
        if (!handoff_is_pending(handoff) || handoff->run.evidence.words ||
            !moment_no_later(handoff->message.moment, moment))
            continue;
        if (by_stranger && !handoff->by_stranger) {
            draft_note(draft, "%s goes on: a stranger cannot cancel it", handoff->id);
            continue;
        }
        handoff->answered_at = moment.at;
        lifecycle_cancel(draft, handoff, fate(draft, "closed"), true);
        handoff->revivable = true;
    }
}

static void take_reopening(struct draft *draft, struct moment moment)
{
    struct thread *const thread = draft->thread;
    thread->reopened_at = MAX(thread->reopened_at, moment.at);
    thread->closing &= draft->reading->own_action && !thread->reopening;
    thread->reopening = false;
    if (is_by_strange_author(draft) || moment.at < thread->closed_at)
        return;
    thread->revived_at = moment.at;
    for (size_t i = 0, count = thread->handoffs.count; i < count; i++)
        if (thread->handoffs.items[i]->revivable)
            opening_revive(draft, thread->handoffs.items[i], fate(draft, "reopened"));
}

static void take_departure(struct draft *draft)
{
    struct thread *const thread = draft->thread;
    const struct destination *const moved = &draft->event->moved;
    thread->gone = true;
    thread->deleted = event_is(draft->event, EVENT_DELETED);
    thread->moved_to =
        moved->number ? text_format(draft->arena, "%s#%" PRId64, moved->repository, moved->number) : NULL;
    draft->decision.moves = moved->number && policy_covers(draft->policy, moved->repository);
    draft->acted |= draft->decision.moves;
    ARRAY_EACH (handoff, &thread->handoffs)
        if (!draft->decision.moves && handoff_is_pending(*handoff))
            lifecycle_cancel(
                draft, *handoff,
                fate(draft, thread->deleted ? "deleted" : "transferred out of the router's repositories"),
                true);
}

/* The new thread's own webhook may have come first, and have opened the same work again. */
static bool has_twin(const struct draft *draft, const struct handoff *moved)
{
    ARRAY_EACH (other, &draft->thread->handoffs)
        if ((*other)->message.post_id == draft->thread->id &&
            text_equal((*other)->message.post, moved->message.post) &&
            text_equal((*other)->agent, moved->agent))
            return true;
    return false;
}

/* The handoffs have been moved here already. An agent that has not begun is told where the thread is now. */
static void take_arrival(struct draft *draft, struct moment moment)
{
    struct thread *const thread = draft->thread;
    if (!draft_once(draft, "arrived"))
        return;
    /* So that a webhook which calls the thread new hands nothing off again. */
    draft->decision.post.edited_at = MAX(draft->decision.post.edited_at, moment.at);
    thread->arrived_at = moment.at;
    draft->acted = true;
    ARRAY_EACH (each, &thread->handoffs) {
        struct handoff *const handoff = *each;
        if (text_starts(handoff->message.url, text_format(draft->arena, "%s#", text_or(thread->url, ""))) ||
            text_equal(handoff->message.url, thread->url))
            continue;
        handoff->message.url = thread->url;
        handoff->message.copy_id = handoff->message.author ? COPY_UNKNOWN : 0;
        handoff->changed = handoff->findings_changed = true;
        /* They may name the thread's number. */
        edits_renew_instructions(draft, handoff);
        if (!handoff_is_unfinished(handoff))
            continue;
        if (has_twin(draft, handoff)) {
            lifecycle_cancel(draft, handoff, fate(draft, "transferred, and has been handed off anew"), true);
        } else if (!lifecycle_check_reach(draft, handoff) && handoff->state == HANDOFF_OPEN) {
            handoff->attempt--;
            lifecycle_offer(draft, handoff, true, fate(draft, "transferred"));
        } else if (handoff->state == HANDOFF_ACKNOWLEDGED && handoff->terms.instructions) {
            notice_updated(draft, handoff);
        }
    }
}

/* Every event shows whether the thread is locked, but only as of its own time. */
static void follow_lock(struct thread *thread, const struct event *event)
{
    const bool is_news = event_is(event, EVENT_LOCKED) || event_is(event, EVENT_UNLOCKED);
    if ((is_news || event->locked != thread->locked) &&
        event->opening.updated_at + is_news > thread->lock_changed_at) {
        thread->locked = event->locked;
        thread->lock_changed_at = event->opening.updated_at;
    }
}

void thread_state_follow(struct draft *draft)
{
    const struct event *const event = draft->event;
    const struct moment moment = reading_moment(event);
    follow_lock(draft->thread, event);
    if (event->comment.id)
        return;
    if (event->has_arrived)
        take_arrival(draft, moment);
    else if (event_is(event, EVENT_CLOSED) && draft->thread->closing && draft->reading->own_action)
        draft->thread->close_confirmed = true;
    else if (event_is(event, EVENT_CLOSED))
        take_close(draft, moment);
    else if (event_is(event, EVENT_REOPENED))
        take_reopening(draft, moment);
    else if (event_is(event, EVENT_DELETED) || event_is(event, EVENT_TRANSFERRED))
        take_departure(draft);
}

int64_t thread_state_find_original(struct draft *draft)
{
    const struct event *const event = draft->event;
    int64_t original = 0;
    ARRAY_EACH (each, &draft->thread->handoffs) {
        struct message *const message = &(*each)->message;
        const bool is_same = message->copy_id == COPY_UNKNOWN &&
                             (!original || original == message->post_id) &&
                             text_equal_nocase(message->author, event->comment.author) &&
                             text_equal(message->hash, text_or(event->replaced, event->comment.hash));
        if (!event->comment.id || message->post_id == event->comment.id ||
            (!is_same && message->copy_id != event->comment.id))
            continue;
        message->copy_id = event->comment.id;
        (*each)->changed |= is_same;
        original = message->post_id;
    }
    return original;
}
