#include "routing/draft.h"

#include <inttypes.h>

#include "base/digest.h"
#include "post/comment.h"

enum {
    ID_DIGITS = 20,
    MOST_NOTES = 20,
    SHARES_OF_A_LIMIT = 4 /* one stranger gets one of them */
};

void draft_note(struct draft *draft, const char *format, ...)
{
    struct texts *const notes = &draft->decision.ruling.notes;
    const char *const note = TEXT_OF_ARGUMENTS(draft->arena, format);
    if (notes->count <= MOST_NOTES)
        texts_include(draft->arena, notes, notes->count < MOST_NOTES ? note : "and more");
}

bool draft_once(struct draft *draft, const char *mark)
{
    if (!map_add(draft->arena, &draft->done, mark))
        return false;
    texts_add(draft->arena, &draft->decision.post.done, mark);
    return true;
}

void draft_forget(struct draft *draft, const char *mark)
{
    if (!map_get(&draft->done, mark))
        return;
    map_put(draft->arena, &draft->done, mark, NULL);
    draft->has_forgotten = true;
}

const char *draft_id(const struct draft *draft, const char *prefix, const char *format, ...)
{
    const char *const words = TEXT_OF_ARGUMENTS(draft->arena, format);
    const char *const in_thread = text_format(draft->arena, "%" PRId64 " %s", draft->thread->id, words);
    return text_format(draft->arena, "%s_%s", prefix, digest_of_text(draft->arena, in_thread, ID_DIGITS));
}

void draft_effect(struct draft *draft, struct effect effect)
{
    if (!effect_types[effect.kind].is_notice &&
        (draft->thread->gone || !policy_serves(draft->policy, &draft->thread->repository)))
        return;
    *ARRAY_ADD(draft->arena, &draft->decision.effects) = effect;
    draft->acted = true;
}

void draft_measure(struct draft *draft, const char *agent, enum measure measure, int64_t amount)
{
    if (policy_agent(draft->policy, agent) && !draft->situation->facts.is_backfill)
        *ARRAY_ADD(draft->arena, &draft->decision.measurements) =
            (struct measurement){agent, measure, amount};
}

void draft_touch(struct draft *draft, struct handoff *handoff)
{
    handoff->changed = draft->acted = true;
    draft->urgency = MIN(draft->urgency, handoff_rank(handoff));
}

bool draft_await(struct draft *draft, struct look_up_request request, const char *words)
{
    const struct situation *const situation = draft->situation;
    if (!situation->can_look_up || !draft->thread->kind->queries.look_up || draft->thread->gone)
        return false;
    /* The files of one head say nothing of the next. */
    const char *const key = text_format(draft->arena, "event %" PRId64 " %d%d%d %s", situation->event_id,
                                        request.files, request.closers, request.review != NULL,
                                        request.files ? text_or(draft->thread->pull.state.head, "") : "");
    if (!draft_once(draft, key))
        return false;
    request.event_id = situation->event_id;
    /* Each answer shows the head, and one from earlier in the same second would pass for newer. */
    request.outwaits_lag |= draft->thread->kind->has_commits;
    draft->decision.look_up = request;
    draft->decision.look_up_key = key;
    draft->decision.ruling.outcome = RULING_WAITING;
    draft->decision.ruling.reason = text_format(draft->arena, "GitHub is asked %s", words);
    return true;
}

bool draft_is_by_stranger(const struct draft *draft)
{
    const struct reading *const reading = draft->reading;
    return !reading->trusted && !reading->own_effect && !reading->own_action &&
           !event_is_internal(draft->event);
}

static bool spend(struct draft *draft, struct stranger_usage used, int64_t *spent, int64_t limit,
                  const char *setting)
{
    const int64_t share = draft_is_by_stranger(draft) ? MAX(limit / SHARES_OF_A_LIMIT, 1) : limit;
    if (used.by_all + *spent < limit && used.by_sender + *spent < share) {
        ++*spent;
        return true;
    }
    draft->decision.ruling.overflow++;
    draft_note(draft, "%s: %slimits.untrusted_%s_per_hour is reached",
               spent == &draft->decision.untrusted_replies ? "no reply" : "no handoff",
               used.by_all + *spent < limit ? "the sender's share of " : "", setting);
    return false;
}

bool draft_admit_stranger(struct draft *draft)
{
    return spend(draft, draft->situation->facts.untrusted_offers, &draft->decision.untrusted_offers,
                 draft->policy->limits.untrusted_offers_per_hour, "offers");
}

static const char *compose(const struct draft *draft, const char *key, const char *mention, const char *text,
                           const char *block)
{
    const char *const safe = policy_defuse(draft->arena, draft->policy, text);
    return comment_compose(draft->arena, draft->thread->id, key,
                           mention ? text_format(draft->arena, "%s %s", mention, safe) : safe, block);
}

void draft_comment(struct draft *draft, const struct handoff *about, const char *key, const char *text,
                   const char *block)
{
    draft_summon(draft, about, key, NULL, text, block);
}

void draft_summon(struct draft *draft, const struct handoff *about, const char *key, const char *mention,
                  const char *text, const char *block)
{
    if (draft->thread->locked) {
        draft_note(draft, "no comment: the %s is locked", draft->thread->kind->noun);
        return;
    }
    if ((about ? about->by_stranger : draft_is_by_stranger(draft)) &&
        !spend(draft, draft->situation->facts.untrusted_replies, &draft->decision.untrusted_replies,
               draft->policy->limits.untrusted_replies_per_hour, "replies"))
        return;
    const char *const body = compose(draft, key, mention, text, block);
    draft_effect(draft, (struct effect){EFFECT_COMMENT, key, .offer = mention && about ? about->id : NULL,
                                        .text = body, .not_before = event_post(draft->event)->created_at});
}

void draft_mend_comment(struct draft *draft, const char *key, const char *text, const char *block)
{
    draft_mend_summons(draft, key, NULL, text, block);
}

void draft_mend_summons(struct draft *draft, const char *key, const char *mention, const char *text,
                        const char *block)
{
    draft_effect(draft, (struct effect){text ? EFFECT_EDIT_COMMENT : EFFECT_DELETE_COMMENT, key,
                                        .text = text ? compose(draft, key, mention, text, block) : NULL});
}

void draft_amend_comment(struct draft *draft, const char *key, const char *text, const char *block)
{
    draft_effect(draft, (struct effect){EFFECT_EDIT_COMMENT, key,
                                        .text = compose(draft, key, NULL, text, block), .keeps_text = true});
}

void draft_react(struct draft *draft, const char *node_id, const char *content)
{
    json_object *const reaction = json_new_object(draft->arena);
    json_put_string(reaction, "post", node_id);
    json_put_string(reaction, "content", content);
    if (!draft->thread->locked)
        draft_effect(draft,
                     (struct effect){EFFECT_REACT, draft_id(draft, "fx", "react %s %s", node_id, content),
                                     .text = json_print(draft->arena, reaction)});
}

const char *draft_redact(const struct draft *draft, const char *text)
{
    return redact_text(draft->arena, draft->policy->redactor, text);
}

static json_object *repeated_fields(const struct draft *draft)
{
    static const char *const keys[] = {"campaign_id", "run_id", "context"};
    json_object *const block = draft->reading->meta.json;
    json_object *const fields = block ? json_new_object(draft->arena) : NULL;
    for (size_t i = 0; block && i < COUNT_OF(keys); i++)
        json_put(fields, keys[i], json_at(block, keys[i]));
    return redact_json(draft->arena, draft->policy->redactor, fields);
}

struct message draft_message(const struct draft *draft)
{
    const struct reading *const reading = draft->reading;
    const struct post *const post = event_post(draft->event);
    return (struct message){
        .post_id = post->id,
        .node_id = post->node_id,
        .url = post->url,
        .moment = reading_moment(draft->event),
        .from = reading->from,
        .author = draft->event->comment.author,
        .title = reading->title_trusted || !reading->text_trusted ? draft_redact(draft, draft->event->title)
                                                                  : NULL,
        .post = event_post_key(draft->arena, draft->event),
        .hash = post->hash,
        .meta = repeated_fields(draft),
        .trusted = reading->text_trusted,
    };
}
