#include "routing/handoff/subjects.h"

#include "base/map.h"

bool subjects_include(const struct answer *answer, const struct handoff *handoff)
{
    /* The time of a tool's post is only an estimate of GitHub's. */
    const bool names_it = text_equal_nocase(answer->handoff_id, handoff->id);
    return !handoff->leader &&
           ((names_it && (handoff->message.moment.comment_id < 0 || handoff->adopted)) ||
            moment_no_later(handoff->message.moment, answer->message.moment)) &&
           (answer->by_maintainer || texts_has(&handoff->agents, answer->message.from) ||
            (names_it && answer->is_history));
}

static bool has_any(const struct handoff *handoff, const struct map *fingerprints)
{
    ARRAY_EACH (finding, &handoff->findings)
        if (map_get(fingerprints, finding->fingerprint))
            return true;
    return false;
}

/* The unfinished, else the escalated, else the last that has ended. fingerprints may be NULL, for any. */
static struct handoffs likeliest(struct arena *arena, const struct thread *thread,
                                 const struct answer *answer, const struct map *fingerprints)
{
    struct handoffs unfinished = {0}, escalated = {0}, ended = {0};
    ARRAY_EACH (handoff, &thread->handoffs) {
        if (!subjects_include(answer, *handoff) || (fingerprints && !has_any(*handoff, fingerprints)))
            continue;
        if (handoff_is_unfinished(*handoff))
            *ARRAY_ADD(arena, &unfinished) = *handoff;
        else if ((*handoff)->state == HANDOFF_ESCALATED)
            *ARRAY_ADD(arena, &escalated) = *handoff;
        else
            ended = (struct handoffs){.items = handoff, .count = 1};
    }
    return unfinished.count ? unfinished : escalated.count ? escalated : ended;
}

struct handoffs subjects_find(struct arena *arena, const struct thread *thread, const struct answer *answer,
                              bool *ambiguous)
{
    struct handoffs found = {0};
    if (answer->by_label || answer->handoff_id) {
        ARRAY_EACH (handoff, &thread->handoffs)
            if (subjects_include(answer, *handoff) &&
                (answer->by_label ? handoff_awaits_answer(*handoff)
                                  : text_equal_nocase((*handoff)->id, answer->handoff_id)))
                *ARRAY_ADD(arena, &found) = *handoff;
        /* An id that is not this thread's was most likely mistyped, if the agent has work here. */
        if (!found.count && answer->handoff_id && !thread_handoff(thread, answer->handoff_id)) {
            const struct handoffs others = likeliest(arena, thread, answer, NULL);
            *ambiguous = others.count && handoff_is_unfinished(others.items[0]);
        }
        return found;
    }
    struct map named = {0};
    ARRAY_EACH (fingerprint, &answer->fingerprints)
        map_add(arena, &named, *fingerprint);
    found = likeliest(arena, thread, answer, &named);
    if (!found.count) {
        found = likeliest(arena, thread, answer, NULL);
        *ambiguous = found.count > 1;
    }
    return found;
}

bool subjects_is_outdated(const struct answer *answer, const struct handoff *handoff)
{
    /* Where all attempts have run out, a late result of any is better than none. */
    return answer->attempt && !answer->by_maintainer && handoff->state != HANDOFF_ESCALATED &&
           (answer->attempt != handoff->attempt || !text_equal_nocase(answer->message.from, handoff->agent));
}

bool subjects_is_by_former_agent(const struct answer *answer, const struct handoff *handoff)
{
    return !answer->by_maintainer && texts_has(&handoff->agents, answer->message.from) &&
           !text_equal_nocase(answer->message.from, handoff->agent);
}

bool subjects_is_overtaken(const struct answer *answer, const struct handoff *handoff)
{
    const struct handoff_order *const order = &handoff->order;
    const struct moment moment = answer->message.moment;
    const bool finishes = answer->type == MESSAGE_RESPONSE && answer->outcome == OUTCOME_DONE;
    /* Only the thread's own times can be compared. */
    return order->agent && handoff_order_is_from_thread(order) && moment.comment_id >= 0 && !finishes &&
           !moment_no_later(order->moment, moment);
}
