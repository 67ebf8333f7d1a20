#include "routing/draft.h"

#include <inttypes.h>

#include "base/digest.h"
#include "post/comment.h"

enum {
    ID_DIGITS = 20,
    MOST_NOTES = 20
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
    draft->decision.post.done =
        texts_without(draft->arena, &draft->decision.post.done, &(struct texts){.items = &mark, .count = 1});
}

const char *draft_id(const struct draft *draft, const char *prefix, const char *format, ...)
{
    const char *const words = TEXT_OF_ARGUMENTS(draft->arena, format);
    const char *const in_thread = text_format(draft->arena, "%" PRId64 " %s", draft->thread->id, words);
    return text_format(draft->arena, "%s_%s", prefix, digest_of_text(draft->arena, in_thread, ID_DIGITS));
}

void draft_effect(struct draft *draft, struct effect effect)
{
    if (draft->thread->gone && !effect_types[effect.kind].is_notice)
        return;
    *ARRAY_ADD(draft->arena, &draft->decision.effects) = effect;
    draft->acted = true;
}

void draft_comment(struct draft *draft, const char *key, const char *text, const char *block)
{
    if (!draft->reading->trusted && !event_is_internal(draft->event)) {
        const int64_t sent =
            draft->situation->facts.untrusted_replies_this_hour + draft->decision.untrusted_replies;
        if (sent >= draft->policy->limits.untrusted_replies_per_hour) {
            draft_note(draft, "no reply: limits.untrusted_replies_per_hour is reached");
            return;
        }
        draft->decision.untrusted_replies++;
    }
    const char *const body = comment_compose(draft->arena, draft->thread->id, key, text, block);
    draft_effect(draft, (struct effect){EFFECT_COMMENT, key, .text = body,
                                        .not_before = event_post(draft->event)->created_at});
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
        .title = reading->title_trusted || !reading->text_trusted ? draft_redact(draft, draft->event->title)
                                                                  : NULL,
        .post = event_post_key(draft->arena, draft->event),
        .hash = post->hash,
        .meta = repeated_fields(draft),
        .trusted = reading->text_trusted,
    };
}
