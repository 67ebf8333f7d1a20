#include "routing/handoff/subjects.h"

#include "base/map.h"

bool subjects_include(const struct answer *answer, const struct handoff *handoff)
{
    /* The time of a tool's post is only an estimate of GitHub's. */
    const bool names_it =
        handoff->message.moment.comment_id < 0 && text_equal_nocase(answer->handoff_id, handoff->id);
    return !handoff->leader &&
           (names_it || moment_no_later(handoff->message.moment, answer->message.moment)) &&
           (answer->by_maintainer || texts_has(&handoff->agents, answer->message.from));
}

static bool shares_fingerprint(struct arena *arena, const struct answer *answer,
                               const struct handoff *handoff)
{
    struct map named = {0};
    ARRAY_EACH (fingerprint, &answer->fingerprints)
        map_add(arena, &named, *fingerprint);
    ARRAY_EACH (finding, &handoff->findings)
        if (map_get(&named, finding->fingerprint))
            return true;
    return false;
}

enum liveness subjects_liveness(const struct handoff *handoff)
{
    return handoff_is_unfinished(handoff)        ? LIVE
           : handoff->state == HANDOFF_ESCALATED ? AWAITS_PERSON
                                                 : ENDED;
}

static struct handoffs liveliest(struct arena *arena, const struct thread *thread,
                                 const struct answer *answer, bool by_fingerprint)
{
    struct handoffs found = {0};
    for (enum liveness wanted = LIVE; wanted <= ENDED && !found.count; wanted++)
        ARRAY_EACH (handoff, &thread->handoffs)
            if (subjects_liveness(*handoff) == wanted && subjects_include(answer, *handoff) &&
                (!by_fingerprint || shares_fingerprint(arena, answer, *handoff)))
                *ARRAY_ADD(arena, &found) = *handoff;
    /* Of those that have ended, only the last can be meant. */
    if (found.count && subjects_liveness(found.items[0]) == ENDED)
        return (struct handoffs){.items = &found.items[found.count - 1], .count = 1};
    return found;
}

struct handoffs subjects_find(struct arena *arena, const struct thread *thread, const struct answer *answer,
                              bool *ambiguous)
{
    struct handoffs found = {0};
    if (answer->by_label || answer->handoff_id) {
        ARRAY_EACH (handoff, &thread->handoffs)
            if (subjects_include(answer, *handoff) &&
                (answer->by_label ? subjects_liveness(*handoff) != ENDED
                                  : text_equal_nocase((*handoff)->id, answer->handoff_id)))
                *ARRAY_ADD(arena, &found) = *handoff;
        /* An id that is not this thread's was most likely mistyped, if the agent has work here. */
        if (!found.count && answer->handoff_id && !thread_handoff(thread, answer->handoff_id)) {
            const struct handoffs others = liveliest(arena, thread, answer, false);
            *ambiguous = others.count && subjects_liveness(others.items[0]) == LIVE;
        }
        return found;
    }
    found = liveliest(arena, thread, answer, true);
    if (!found.count) {
        found = liveliest(arena, thread, answer, false);
        *ambiguous = found.count > 1;
    }
    return found;
}
