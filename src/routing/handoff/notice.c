#include "routing/handoff/notice.h"

#include <inttypes.h>

#include "base/clock.h"
#include "post/email.h"
#include "post/search.h"
#include "post/shown.h"
#include "routing/handoff/comments.h"

#define TYPE_COMMENTED "handoff.commented"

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

static void put_quote(struct arena *arena, const struct policy *policy, json_object *object,
                      const struct quote *quote, bool trusted)
{
    const char *const body = quote->body && quote->approved_by ? shown_body(arena, quote->body) : quote->body;
    json_put_string(object, "body", body ? redact_text(arena, policy->redactor, body) : TEXT_PRUNED);
    json_put_string(object, "approved_by", quote->approved_by);
    json_put_bool(object, "trusted", trusted && quote->trusted);
}

static void put_review(struct arena *arena, const struct policy *policy, json_object *review,
                       const struct cited_review *cited, const struct review_text *text)
{
    json_put_string(review, "author", cited->author);
    json_put_string(review, "state", cited->state);
    json_put_string(review, "url", cited->url);
    put_quote(arena, policy, review, &text->quote, true);
    json_object *const comments = json_put_array(review, "comments");
    ARRAY_EACH (comment, &text->comments) {
        json_object *const item = json_put_object(comments, NULL);
        json_put_string(item, "path", redact_text(arena, policy->redactor, comment->path));
        if (comment->line)
            json_put_number(item, "line", comment->line);
        put_quote(arena, policy, item, &comment->quote, true);
    }
}

/* What an e-mail repeats may be a stranger's. It is redacted first, as ">" would break up a secret of several
 * lines. */
static const char *words_for_agent(struct arena *arena, const struct policy *policy, const char *body)
{
    const char *const said = rj_commands_remove(arena, body), *const end = email_end_of_reply(said);
    return email_with_quotation(arena, text_slice(arena, said, (size_t)(end - said)),
                                redact_text(arena, policy->redactor, end));
}

void notice_put_comments(struct arena *arena, const struct policy *policy, json_object *object,
                         const struct notice_parts *parts, int64_t after)
{
    json_object *list = NULL;
    ARRAY_EACH (text, &parts->comments) {
        const struct cited_comment *const comment = &text->comment;
        if (comment->serial <= after || text_equal(comment->post, parts->handoff.message.post))
            continue;
        list = list ? list : json_put_array(object, "comments");
        json_object *const item = json_put_object(list, NULL);
        json_put_string(item, "author", comment->author);
        json_put_bool(item, "maintainer", texts_has(&policy->maintainers, comment->author));
        json_put_string(item, "url", repository_url(arena, &parts->repository, comment->url));
        json_put_time(item, "created_at", comment->moment.at);
        struct quote rest = text->quote;
        rest.body = rest.body ? words_for_agent(arena, policy, rest.body) : NULL;
        put_quote(arena, policy, item, &rest, true);
    }
}

/* The answers to a question are the comments between it and the next. */
static void put_answers(struct arena *arena, json_object *item, const struct notice_parts *parts,
                        size_t index)
{
    const struct retry *const retry = &parts->handoff.retry;
    int64_t last = INT64_MAX;
    for (size_t i = retry->attempts.count - 1; i > index; i--)
        last = retry->attempts.items[i].is_question ? retry->attempts.items[i].comments_before : last;
    json_put_bool(item, "question", true);
    json_object *const answers = json_put_array(item, "answers");
    ARRAY_EACH (text, &parts->comments)
        if (text->comment.serial > retry->attempts.items[index].comments_before &&
            text->comment.serial <= last)
            json_put_string(answers, NULL, repository_url(arena, &parts->repository, text->comment.url));
}

void notice_put_work(struct arena *arena, const struct policy *policy, json_object *data,
                     const struct notice_parts *parts)
{
    const struct terms *const terms = &parts->handoff.terms;
    if (parts->handoff.id)
        put_handoff(data, &parts->handoff);
    json_put_string(data, "instructions", terms->instructions);
    if (parts->task.number) {
        json_object *const task = json_put_object(data, "task");
        json_put_number(task, "number", parts->task.number);
        json_put_string(task, "url", repository_url(arena, &parts->repository, parts->task.message.url));
        json_put_string(task, "title", parts->task.message.title);
        put_quote(arena, policy, task, &parts->task.quote, parts->task.message.trusted);
        const struct notice_parts of_task = {parts->repository, .handoff.message = parts->task.message,
                                             .comments = parts->task.comments};
        notice_put_comments(arena, policy, task, &of_task, 0);
    }
    json_object *const attempts = parts->responses.count ? json_put_array(data, "earlier_attempts") : NULL;
    for (size_t i = 0; i < parts->responses.count; i++) {
        const struct past_attempt *const past = &parts->handoff.retry.attempts.items[i];
        json_object *const item = json_put_object(attempts, NULL);
        json_put_string(item, "agent", past->agent);
        json_put_number(item, "attempt", past->number);
        json_put_string(item, "reason", past->reason);
        json_put_string(item, "url", repository_url(arena, &parts->repository, past->url));
        if (past->is_question)
            put_answers(arena, item, parts, i);
        if (past->post)
            put_quote(arena, policy, item, &parts->responses.items[i], parts->handoff.message.trusted);
    }
    notice_put_comments(arena, policy, data, parts, 0);
    json_object *const checks = terms->failed_checks.count ? json_put_array(data, "checks") : NULL;
    ARRAY_EACH (check, &terms->failed_checks)
        json_put(checks, NULL, record_to_json(arena, &check_link_shape, check));
    json_object *const earlier = parts->reviews.count > 1 ? json_put_array(data, "earlier_reviews") : NULL;
    for (size_t i = 0; i < parts->reviews.count; i++)
        put_review(arena, policy,
                   i + 1 < parts->reviews.count ? json_put_object(earlier, NULL)
                                                : json_put_object(data, "review"),
                   &terms->reviews.items[i], &parts->reviews.items[i]);
}

/* Takes out all that a post has put there. */
static void withhold_text(struct arena *arena, json_object *data)
{
    static const char *const texts[] = {
        "title",           "findings",         "body",    "meta", "instructions", "task", "checks", "review",
        "earlier_reviews", "earlier_attempts", "comments"};
    static struct fixed_pattern fingerprint = {.source = "(?m)^ *\"finding_fingerprint\":.*\\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        json_object_object_del(data, texts[i]);
    if (json_at(data, "pull_request")) {
        json_object_object_del(json_at(data, "pull_request"), "branch");
        json_object_object_del(json_at(data, "pull_request"), "base_branch");
    }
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
    if (json_at(data, "respond_with"))
        notice_put_work(scratch, policy, data, parts);
    else if (parts->handoff.id)
        put_handoff(data, &parts->handoff);
    if (text_equal(json_string_at(notice, "type"), TYPE_COMMENTED)) {
        struct notice_parts one = *parts;
        one.comments = (struct comment_texts){0};
        ARRAY_EACH (text, &parts->comments)
            if (text_equal(text->comment.post, effect->quoted_post))
                *ARRAY_ADD(scratch, &one.comments) = *text;
        json_put_array(data, "comments");
        notice_put_comments(scratch, policy, data, &one, 0);
    } else if (effect->quoted_post) {
        const bool trusted = effect->offer && parts->handoff.id ? parts->handoff.message.trusted
                                                                : json_true_at(data, "trusted");
        /* A fork's owner chooses the names of its branch, its files and its checks. */
        put_quote(scratch, policy, data, quote, trusted && !json_true_at(data, "pull_request.fork"));
        json_object *const block = notice_quoted_block(scratch, policy, quote);
        json_put(data, "meta", block ? block : json_new_object(scratch));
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
    json_put_string(data, "kind", draft->thread->kind->name);
    json_put_number(data, "number", draft->thread->number);
    json_put_string(data, "url", handoff->message.url);
    json_put_string(data, "chain", handoff_chain(handoff));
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

static struct effect describe_work(struct draft *draft, const struct handoff *handoff, const char *type,
                                   const char *id)
{
    const struct pull_state *const state = &draft->thread->pull.state;
    json_object *const data = describe(draft, handoff);
    json_put_string(data, "respond_with", comments_response_block(draft, handoff));
    json_put_string(data, "done_when", done_when_names[handoff->terms.done_when]);
    if (draft->thread->is_known_from_start && !draft->thread->has_other_comments &&
        !draft->thread->kind->has_commits)
        json_put_bool(data, "comments_complete", true);
    if (draft->thread->kind->has_commits) {
        json_object *const pull = json_put_object(data, "pull_request");
        json_put_number(pull, "number", draft->thread->number);
        json_put_string(pull, "branch", draft_redact(draft, state->branch));
        json_put_string(pull, "base_branch", state->base_branch);
        json_put_string(pull, "commit", state->head);
        json_put_bool(pull, "fork", state->is_fork);
    }
    struct effect effect = envelope(draft, type, id, data);
    effect.quoted_thread = draft->thread->key;
    effect.quoted_post = handoff->message.post;
    return effect;
}

const char *notice_offered(struct draft *draft, const struct handoff *handoff)
{
    const struct agent *const agent = recipient(draft, handoff->agent);
    if (!agent)
        return NULL;
    const char *const id = draft_id(draft, "msg", "offer %s %" PRId64, handoff->id, handoff->offers);
    struct effect effect = describe_work(draft, handoff, "handoff.offered", id);
    effect.offer = handoff->id;
    send_to(draft, agent, effect);
    return id;
}

void notice_updated(struct draft *draft, const struct handoff *handoff)
{
    const struct agent *const agent = recipient(draft, handoff->agent);
    const char *const id =
        draft_id(draft, "msg", "update %s %zu %zu %zu", handoff->id, handoff->findings.count,
                 handoff->terms.reviews.count, handoff->terms.failed_checks.count);
    if (agent && handoff_is_offered(handoff))
        send_to(draft, agent, describe_work(draft, handoff, "handoff.updated", id));
}

void notice_commented(struct draft *draft, const struct handoff *handoff)
{
    const struct agent *const agent = recipient(draft, handoff->agent);
    if (!agent)
        return;
    const char *const post = event_post_key(draft->arena, draft->event);
    struct effect effect =
        envelope(draft, TYPE_COMMENTED, draft_id(draft, "msg", "comment %s %s", handoff->id, post),
                 describe(draft, handoff));
    effect.quoted_thread = draft->thread->key;
    effect.quoted_post = post;
    send_to(draft, agent, effect);
}

void notice_chain_ended(struct draft *draft, const struct handoff *first, const struct pull_news *pull)
{
    const struct agent *const agent = recipient(draft, policy_originator(draft->policy, &first->message));
    if (!agent)
        return;
    json_object *const data = describe(draft, first);
    json_put_string(data, "result", first->chain_result);
    if (pull) {
        json_object *const object = json_put_object(data, "pull_request");
        json_put_number(object, "number", pull->number);
        json_put_string(object, "url", pull->url);
    }
    send_to(draft, agent,
            envelope(draft, "chain.ended",
                     draft_id(draft, "msg", "chain %s %s %" PRId64, first->id, first->chain_result,
                              first->chain_restarts),
                     data));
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
    /* The sender of a round did not ask for it, and hears how the chain ends. */
    if (handoff->silent || handoff->by_stranger || handoff->terms.is_round)
        return;
    const char *const id =
        draft_id(draft, "msg", "given up %s %" PRId64, handoff->id, handoff->cancellations);
    if (agent)
        send_to(draft, agent, cancellation(draft, handoff, id, handoff->reason));
    else if (draft->policy->escalation_push.url && draft_is_by_stranger(draft))
        draft_effect(draft, cancellation(draft, handoff, id, handoff->reason));
}

void notice_cancelled(struct draft *draft, struct handoff *handoff, const char *reason)
{
    const struct agent *const agent = recipient(draft, handoff->agent);
    /* An agent that found the work by itself has had no offer. */
    const bool has_it = handoff->offers > handoff->offers_ended ? handoff_awaits_answer(handoff)
                                                                : handoff_is_offered(handoff);
    handoff->offers_ended = handoff->offers;
    if (!agent || !has_it)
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
    json_put_string(data, "kind", draft->thread->kind->name);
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
    json_object *const data = json_put_object(news, "data");
    json_put_string(data, "reason", handoff->reason);
    if (handoff->question.post) {
        json_put_string(data, "responder", handoff->question.agent);
        json_put_string(data, "response_url", handoff->question.url);
        json_put_number(news, "quoted_thread", draft->thread->key);
        json_put_string(news, "quoted_post", handoff->question.post);
    }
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
    struct effect effect = notice_of_news(draft, handoff, news, "maintainers");
    if (draft->policy->escalation_push.url)
        draft_effect(draft, effect);
    effect.kind = EFFECT_CHAT;
    if (draft->policy->escalation_chat)
        draft_effect(draft, effect);
}
