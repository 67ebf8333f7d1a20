#include "routing/handoff/notice.h"

#include <inttypes.h>

#include "base/clock.h"
#include "post/search.h"
#include "routing/handoff/comments.h"

/* The effect that carries a notice. It goes to escalation.push, unless it is passed to send_to. */
static struct effect envelope(const struct draft *draft, const char *type, const char *id, json_object *data)
{
    json_object *const notice = json_new_object(draft->arena);
    json_put_string(notice, "id", id);
    json_put_string(notice, "type", type);
    json_put_string(notice, "timestamp", clock_format(draft->arena, draft->situation->now));
    json_put(notice, "data", data);
    return (struct effect){.kind = EFFECT_PUSH,
                           .key = id,
                           .text = json_print(draft->arena, notice),
                           .handoff = json_string_at(data, "handoff_id")};
}

static void put_handoff(json_object *data, const struct handoff *handoff)
{
    json_put_string(data, "priority", handoff->priority);
    json_put_string(data, "title", handoff->message.title);
    json_object *const findings = json_put_array(data, "findings");
    ARRAY_EACH (finding, &handoff->findings) {
        json_object *const item = json_put_object(findings, NULL);
        json_put_string(item, "fingerprint", finding->fingerprint);
        json_put_string(item, "title", finding->title);
        json_put_string(item, "severity", finding->severity);
        json_put_texts(item, "labels", &finding->labels);
    }
}

/* Takes out all that a post has put there. */
static void withhold_text(struct arena *arena, json_object *data)
{
    static const char *const texts[] = {"title", "findings", "body", "meta"};
    static struct fixed_pattern fingerprint = {.source = "(?m)^ *\"finding_fingerprint\":.*\\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        json_object_object_del(data, texts[i]);
    if (severity_rank(json_string_at(data, "priority")) == SEVERITY_UNRANKED)
        json_object_object_del(data, "priority");
    if (!json_at(data, "handoff_id"))
        json_object_object_del(data, "reason");
    if (json_string_at(data, "respond_with"))
        json_put_string(data, "respond_with",
                        search_replace(arena, &fingerprint, json_string_at(data, "respond_with"), ""));
    json_put_bool(data, "withheld", true);
}

const char *notice_complete(struct arena *arena, const struct policy *policy, const struct effect *effect,
                            const struct notice_parts *parts, bool only_ids)
{
    SCOPED_ARENA(scratch);
    const struct quote *const quote = &parts->quote;
    json_object *const notice = json_parse_or_null(scratch, effect->text);
    json_object *const data = json_at(notice, "data");
    if (!json_object_is_type(data, json_type_object))
        return effect->text;
    if (parts->number) {
        json_put_string(data, "repository", parts->repository.name);
        json_put_number(data, "number", parts->number);
        json_put_string(data, "url",
                        repository_url(scratch, &parts->repository, json_string_at(data, "url")));
    }
    if (parts->handoff.id)
        put_handoff(data, &parts->handoff);
    if (effect->quoted_post) {
        json_put_string(data, "body",
                        quote->body ? redact_text(scratch, policy->redactor, quote->body) : TEXT_PRUNED);
        json_object *const block = notice_quoted_block(scratch, policy, quote);
        json_put(data, "meta", block ? block : json_new_object(scratch));
        json_put_bool(data, "trusted",
                      (effect->offer && parts->handoff.id ? parts->handoff.message.trusted
                                                          : json_true_at(data, "trusted")) &&
                          quote->trusted);
    }
    if (only_ids || (effect->agent && parts->number &&
                     !policy_lets_see(policy, policy_agent(policy, effect->agent), &parts->repository)))
        withhold_text(scratch, data);
    return json_print(arena, notice);
}

json_object *notice_quoted_block(struct arena *arena, const struct policy *policy, const struct quote *quote)
{
    struct meta meta;
    if (!quote->body || !quote->has_block ||
        meta_read(arena, markdown_outline(arena, quote->body), &meta, &(struct error){0}) != META_FOUND)
        return NULL;
    return redact_json(arena, policy->redactor, meta.json);
}

static json_object *describe(const struct draft *draft, const struct handoff *handoff)
{
    json_object *const data = json_new_object(draft->arena);
    json_put_string(data, "handoff_id", handoff->id);
    json_put_number(data, "attempt", handoff->attempt);
    json_put_string(data, "from", handoff->message.from);
    json_put_string(data, "to", handoff->agent);
    json_put_string(data, "action_requested", action_names[handoff->action]);
    json_put_string(data, "repository", draft->thread->repository.name);
    json_put_number(data, "number", draft->thread->number);
    json_put_string(data, "url", handoff->message.url);
    json_put_bool(data, "trusted", handoff->message.trusted);
    return data;
}

/* NULL unless the name is that of an agent with a way to be told. */
static const struct agent *recipient(const struct draft *draft, const char *name)
{
    const struct agent *const agent = policy_agent(draft->policy, name);
    return agent && (agent->push.url || agent->dispatch || agent->tokens.count || agent->trigger) ? agent
                                                                                                  : NULL;
}

static void send_to(struct draft *draft, const struct agent *agent, struct effect effect)
{
    const bool ways[EFFECT_KIND_COUNT] = {
        [EFFECT_DISPATCH] = agent->dispatch != NULL,
        [EFFECT_PUSH] = agent->push.url != NULL,
        [EFFECT_TRIGGER] = agent->trigger && effect.offer,
        [EFFECT_INBOX] = agent->tokens.count > 0,
    };
    effect.agent = agent->name;
    for (effect.kind = 0; effect.kind < EFFECT_KIND_COUNT; effect.kind++) {
        const struct effect bare = {effect.kind, effect.key, effect.agent, .offer = effect.offer};
        if (ways[effect.kind])
            draft_effect(draft, effect.kind == EFFECT_TRIGGER ? bare : effect);
    }
}

const char *notice_offered(struct draft *draft, const struct handoff *handoff)
{
    const struct agent *const agent = recipient(draft, handoff->agent);
    if (!agent)
        return NULL;
    const char *const id = draft_id(draft, "msg", "offer %s %" PRId64, handoff->id, handoff->offers);
    json_object *const data = describe(draft, handoff);
    json_put_string(data, "respond_with", comments_response_block(draft, handoff));
    struct effect effect = envelope(draft, "handoff.offered", id, data);
    effect.offer = handoff->id;
    effect.quoted_thread = draft->thread->key;
    effect.quoted_post = handoff->message.post;
    send_to(draft, agent, effect);
    return id;
}

static struct effect cancellation(const struct draft *draft, const struct handoff *handoff, const char *id,
                                  const char *reason)
{
    json_object *const data = describe(draft, handoff);
    json_put_string(data, "reason", reason);
    return envelope(draft, "handoff.cancelled", id, data);
}

void notice_given_up(struct draft *draft, const struct handoff *handoff)
{
    const struct agent *const agent = recipient(draft, policy_originator(draft->policy, &handoff->message));
    if (handoff->silent || handoff->by_stranger)
        return;
    const char *const id =
        draft_id(draft, "msg", "given up %s %" PRId64, handoff->id, handoff->cancellations);
    if (agent)
        send_to(draft, agent, cancellation(draft, handoff, id, handoff->reason));
    else if (draft->policy->escalation_push.url && draft_is_by_stranger(draft))
        draft_effect(draft, cancellation(draft, handoff, id, handoff->reason));
}

void notice_cancelled(struct draft *draft, const struct handoff *handoff, const char *reason)
{
    const struct agent *const agent = recipient(draft, handoff->agent);
    if (!agent || !handoff_is_offered(handoff))
        return;
    const char *const id =
        draft_id(draft, "msg", "cancel %s %s %" PRId64, handoff->id, handoff->agent, handoff->offers);
    send_to(draft, agent, cancellation(draft, handoff, id, reason));
}

void notice_refused(struct draft *draft, const char *key, const char *fault)
{
    const struct agent *const agent = recipient(draft, draft->reading->from);
    if (!agent)
        return;
    json_object *const data = json_new_object(draft->arena);
    json_put_string(data, "from", agent->name);
    json_put_string(data, "repository", draft->thread->repository.name);
    json_put_number(data, "number", draft->thread->number);
    json_put_string(data, "url", event_post(draft->event)->url);
    json_put_string(data, "reason", fault);
    json_put_bool(data, "trusted", true);
    send_to(draft, agent,
            envelope(draft, "message.refused", draft_id(draft, "msg", "refusal %s", key), data));
}

json_object *notice_news_of_answer(struct draft *draft, const struct answer *answer)
{
    const struct message *const message = &answer->message;
    json_object *const news = json_new_object(draft->arena);
    json_put_string(news, "type", "handoff.responded");
    json_put_string(news, "occasion",
                    text_format(draft->arena, "response %" PRId64 " %" PRId64 " %d", message->post_id,
                                message->moment.at, answer->outcome));
    json_object *const data = json_put_object(news, "data");
    json_put_string(data, "responder", message->from);
    json_put_string(data, "outcome", outcome_names[answer->outcome]);
    json_put_string(data, "url", message->url);
    /* An answer by label has no text. */
    json_put_string(data, "body", "");
    json_put_object(data, "meta");
    json_put_number(news, "quoted_thread", draft->thread->key);
    json_put_string(news, "quoted_post", message->post);
    return news;
}

json_object *notice_news_of_escalation(struct draft *draft, const struct handoff *handoff)
{
    json_object *const news = json_new_object(draft->arena);
    json_put_string(news, "type", "handoff.escalated");
    json_put_string(news, "occasion",
                    text_format(draft->arena, "escalation %s %" PRId64, handoff->id, handoff->escalations));
    json_put_string(json_put_object(news, "data"), "reason", handoff->reason);
    return news;
}

static struct effect notice_of_news(struct draft *draft, const struct handoff *handoff, json_object *news,
                                    const char *audience)
{
    const char *const id =
        draft_id(draft, "msg", "%s %s %s", audience, handoff->id, json_string_at(news, "occasion"));
    json_object *const data = describe(draft, handoff);
    json_put_string(data, "joined", handoff->leader);
    json_object_object_foreach (json_at(news, "data"), key, value)
        json_put(data, key, value);
    struct effect effect = envelope(draft, json_string_at(news, "type"), id, data);
    effect.quoted_thread = json_number_at(news, "quoted_thread");
    effect.quoted_post = json_string_at(news, "quoted_post");
    return effect;
}

void notice_originator(struct draft *draft, const struct handoff *handoff, json_object *news)
{
    const struct agent *const agent = recipient(draft, policy_originator(draft->policy, &handoff->message));
    if (agent)
        send_to(draft, agent, notice_of_news(draft, handoff, news, "originator"));
}

void notice_maintainers(struct draft *draft, const struct handoff *handoff, json_object *news)
{
    if (draft->policy->escalation_push.url)
        draft_effect(draft, notice_of_news(draft, handoff, news, "maintainers"));
}
