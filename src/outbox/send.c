#include "outbox/send.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/digest.h"
#include "base/metrics.h"
#include "engine/look_ups.h"
#include "net/client.h"
#include "outbox/chat.h"
#include "routing/handoff/notice.h"

enum {
    LONGEST_ANSWER = 64 * 1024,
    /* GitHub takes a client_payload of less than 64 KB. */
    LONGEST_DISPATCH = 60000,
    HTTP_TIMED_OUT = 408,
    HTTP_GONE = 410,
    HTTP_TOO_LARGE = 413,
    HTTP_TOO_MANY = 429,
};
/* Stands in the metrics where an agent's name would. */
#define CHAT_LABEL "escalation.chat"

static void declare_results(const char *agent)
{
    metric_add(METRIC_PUSHES, METRIC_LABELS(agent, "delivered"), 0);
    metric_add(METRIC_PUSHES, METRIC_LABELS(agent, "failed"), 0);
    metric_add(METRIC_PUSHES, METRIC_LABELS(agent, "refused"), 0);
}

void send_declare_metrics(const struct policy *policy)
{
    ARRAY_EACH (agent, &policy->agents)
        declare_results(agent->name);
    if (policy->escalation_push.url)
        declare_results(NULL);
    if (policy->escalation_chat)
        declare_results(CHAT_LABEL);
}

static void count(const struct send_batch *batch, enum github_kind kind)
{
    const char *const result = kind == GITHUB_DONE      ? "delivered"
                               : kind == GITHUB_REFUSED ? "refused"
                                                        : "failed";
    const struct effect *const effect = &batch->items.items->stored.effect;
    metric_add(METRIC_PUSHES, METRIC_LABELS(effect->kind == EFFECT_CHAT ? CHAT_LABEL : effect->agent, result),
               1);
    metric_observe(METRIC_PUSH_TIME, clock_steady_microseconds() - batch->began);
}

static void conclude(struct send_batch *batch, struct github_verdict verdict)
{
    batch->write.limit = verdict_copy(batch->arena, verdict);
    ARRAY_EACH (part, &batch->write.parts)
        part->verdict = batch->write.limit;
    send_batch_return(batch);
}

/* An agent's 404 may be a deployment under way. A chat's means that its webhook is gone. */
static bool is_final(enum effect_kind kind, int status)
{
    if (kind == EFFECT_CHAT)
        return (status / 100 == 3 || status / 100 == 4) && status != HTTP_TIMED_OUT &&
               status != HTTP_TOO_MANY;
    return status == HTTP_GONE || status == HTTP_TOO_LARGE;
}

/* Slack names its reason in one word, such as no_service. Any other body might repeat the URL. */
static const char *remark(struct arena *arena, enum effect_kind kind, const struct http_response *response)
{
    static struct fixed_pattern code = {.source = "^[a-z]{1,15}(?:_[a-z]{1,15}){1,5}\\z"};
    if (response->status / 100 == 3)
        return ", and redirects are not followed";
    return kind == EFFECT_CHAT && PATTERN_FITS(&code, response->body)
               ? text_format(arena, " (%s)", response->body)
               : "";
}

/* The URL may hold a secret, so no cause repeats it. */
static void posted(const struct http_response *response, void *context)
{
    struct send_batch *const batch = context;
    const int status = response->status;
    const enum effect_kind kind = batch->items.items->stored.effect.kind;
    struct github_verdict verdict = {GITHUB_DONE};
    if (status / 100 != 2)
        verdict = (struct github_verdict){
            .kind = is_final(kind, status) ? GITHUB_REFUSED : GITHUB_RETRY,
            .cause = status ? text_format(batch->arena, CAUSE_ANSWERED "%d%s", status,
                                          remark(batch->arena, kind, response))
                            : text_format(batch->arena, "no answer: %s", response->failure),
            .wait = MIN(http_retry_after(response, clock_now()), DAY),
        };
    count(batch, verdict.kind);
    conclude(batch, verdict);
}

static void post(struct send_batch *batch, const char *url, const char *body, struct texts headers)
{
    const struct http_request request = {.url = url,
                                         .headers = headers,
                                         .body = body,
                                         .length = strlen(body),
                                         .timeout = batch->config->outbox.push_timeout,
                                         .max_response = LONGEST_ANSWER};
    http_send(batch->sender->http, &request, posted, batch);
}

/* As Standard Webhooks specifies. */
static void push(struct send_batch *batch, const struct push_target *target, const struct effect *notice)
{
    struct arena *const arena = batch->arena;
    const int64_t timestamp = clock_now() / SECOND;
    /* Formatting a long text is far slower than adding it. */
    struct buffer content = {.arena = arena};
    buffer_format(&content, "%s.%" PRId64 ".", notice->key, timestamp);
    buffer_add(&content, notice->text);
    struct buffer signatures = {.arena = arena};
    buffer_add(&signatures, "webhook-signature:");
    ARRAY_EACH (secret, &target->secrets) {
        size_t length;
        const unsigned char *const key = push_secret_key(arena, *secret, &length);
        const struct digest signature = digest_hmac(key, length, content.bytes, content.length);
        buffer_format(&signatures, " v1,%s", base64_encode(arena, signature.bytes, DIGEST_SIZE));
    }
    struct texts headers = {0};
    texts_add(arena, &headers, "Content-Type: application/json");
    texts_add(arena, &headers, text_format(arena, "webhook-id: %s", notice->key));
    texts_add(arena, &headers, text_format(arena, "webhook-timestamp: %" PRId64, timestamp));
    texts_add(arena, &headers, buffer_text(&signatures));
    post(batch, target->url, notice->text, headers);
}

/* Leaves out the bulkiest parts, which the agent can read in the thread, until the notice fits. */
static void trim(struct arena *arena, json_object *notice)
{
    static const char *const bulky[] = {
        "body",   "meta",   "findings",        "respond_with",     "instructions", "task",
        "checks", "review", "earlier_reviews", "earlier_attempts", "comments"};
    json_object *const data = json_at(notice, "data");
    struct texts left_out = {0};
    while (strlen(json_print(arena, notice)) > LONGEST_DISPATCH && left_out.count < COUNT_OF(bulky)) {
        const char *largest = NULL;
        size_t most = 0;
        for (size_t i = 0; i < COUNT_OF(bulky); i++) {
            json_object *const part = json_at(data, bulky[i]);
            const size_t size = part ? strlen(json_print(arena, part)) : 0;
            if (part && size >= most) {
                most = size;
                largest = bulky[i];
            }
        }
        if (!largest)
            break;
        json_object_object_del(data, largest);
        texts_add(arena, &left_out, largest);
    }
    if (left_out.count)
        json_put_texts(data, "truncated", &left_out);
}

static void dispatched(const struct github_reply *reply, void *context)
{
    struct send_batch *const batch = context;
    batch->write.mutated = reply->sent;
    count(batch, reply->verdict.kind);
    conclude(batch, reply->verdict);
}

static const char *complete(const struct send_batch *batch, bool only_ids)
{
    const struct send_item *const item = batch->items.items;
    return notice_complete(batch->arena, &batch->config->policy, &item->stored.effect, &item->parts,
                           only_ids);
}

static const char *dispatch_repository(const struct send_batch *batch)
{
    return policy_agent(&batch->config->policy, batch->items.items->stored.effect.agent)->dispatch;
}

static void dispatch(struct send_batch *batch, bool only_ids)
{
    struct arena *const arena = batch->arena;
    const char *const repository = dispatch_repository(batch), *const text = complete(batch, only_ids);
    struct error error;
    json_object *const notice = json_parse(arena, text, strlen(text), &error);
    if (!notice) {
        conclude(batch, (struct github_verdict){GITHUB_REFUSED, error.message, 0});
        return;
    }
    trim(arena, notice);
    json_object *const body = json_new_object(arena);
    json_put_string(body, "event_type", json_string_at(notice, "type"));
    json_put(body, "client_payload", notice);
    github_rest(batch->sender->github, &(struct github_place){.repository = repository}, "POST",
                text_format(arena, "/repos/%s/dispatches", repository), body, dispatched, batch);
}

static void take_visibility(const struct github_reply *reply, void *context)
{
    struct send_batch *const batch = context;
    if (reply->verdict.kind == GITHUB_DONE)
        dispatch(batch, !json_true_at(reply->json, "private"));
    else
        conclude(batch, reply->verdict);
}

/* Anyone can read the runs of a public repository. One may become public at any time, so it is asked each
 * time. */
static void check_visibility_and_dispatch(struct send_batch *batch)
{
    const struct repository *const source = &batch->items.items->parts.repository;
    const char *const target = dispatch_repository(batch);
    if (source->is_public)
        dispatch(batch, false);
    else
        github_rest(batch->sender->github, &(struct github_place){.repository = target}, "GET",
                    text_format(batch->arena, "/repos/%s", target), NULL, take_visibility, batch);
}

static void send_notice(struct send_batch *batch)
{
    static const struct agent nobody;
    const struct policy *const policy = &batch->config->policy;
    const struct effect *const notice = &batch->items.items->stored.effect;
    const struct agent *const known = policy_agent(policy, notice->agent);
    const struct agent *const agent = known ? known : &nobody;
    const struct push_target *const target = notice->agent ? &agent->push : &policy->escalation_push;
    batch->began = clock_steady_microseconds();
    if (notice->kind == EFFECT_PUSH && target->url) {
        push(batch, target, &(struct effect){.key = notice->key, .text = complete(batch, false)});
    } else if (notice->kind == EFFECT_TRIGGER && agent->trigger) {
        post(batch, agent->trigger, "", (struct texts){0});
    } else if (notice->kind == EFFECT_DISPATCH && agent->dispatch) {
        check_visibility_and_dispatch(batch);
    } else if (notice->kind == EFFECT_CHAT && policy->escalation_chat) {
        struct texts headers = {0};
        texts_add(batch->arena, &headers, "Content-Type: application/json; charset=UTF-8");
        post(batch, policy->escalation_chat, chat_payload(batch), headers);
    } else {
        ARRAY_EACH (item, &batch->items)
            item->has_no_receiver = true;
        conclude(batch, (struct github_verdict){GITHUB_REFUSED, "its receiver is no longer configured", 0});
    }
}

static void relocated(struct github_verdict verdict, void *context)
{
    struct send_batch *const batch = context;
    conclude(batch, verdict.kind == GITHUB_AGAIN || verdict.kind == GITHUB_RETRY
                        ? verdict
                        : batch->write.parts.items->verdict);
}

static void looked_up(struct github_verdict verdict, void *context)
{
    struct send_batch *const batch = context;
    batch->write.parts.items->verdict = verdict_copy(batch->arena, verdict);
    /* The repository may have gone to another installation. */
    if ((verdict.kind != GITHUB_MISSING && verdict.kind != GITHUB_REFUSED) ||
        !github_relocate(batch->arena, batch->sender->github, &batch->write.place, clock_steady(), relocated,
                         batch))
        conclude(batch, verdict);
}

static void look_up(struct send_batch *batch)
{
    const struct policy *const policy = &batch->config->policy;
    const struct thread_write *const thread = &batch->write;
    batch->look_up =
        (struct look_up){batch->arena,
                         thread->kind,
                         thread->place,
                         thread->number,
                         look_ups_request(batch->arena, policy, &batch->items.items->stored.effect),
                         .required_checks = &policy->checks.required};
    look_up_start(batch->sender->github, &batch->look_up, looked_up, batch);
}

static void written(void *batch)
{
    send_batch_return(batch);
}

static void depart(const struct error *failure, void *context)
{
    struct send_batch *const batch = context;
    struct sender *const sender = batch->sender;
    /* What a router that has stopped still claims is taken up again at the next start. */
    if (failure || !sender->github) {
        arena_free(batch->arena);
        return;
    }
    sender->under_way++;
    if (effect_types[batch->items.items->stored.effect.kind].is_notice)
        send_notice(batch);
    else if (batch->items.items->stored.effect.kind == EFFECT_LOOK_UP)
        look_up(batch);
    else
        github_write(sender->github, &batch->write, written, batch);
}

void send_after_commit(struct transaction *tx, struct sender *sender)
{
    ARRAY_EACH (batch, &tx->scheduler->claimed) {
        (*batch)->sender = sender;
        tasks_add(&tx->afterwards, (struct task){.done = depart, .context = *batch});
    }
}
