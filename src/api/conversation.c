/* One thread's events in their order, each with its post, its decision and its effects; and forgetting their
 * text. */
#include "api/handlers.h"
#include "api/input.h"
#include "api/views.h"
#include "store/retention.h"

enum {
    PAGE_BYTES = 512 * 1024 /* of posts: a page ends with the one that passes this */
};

static void put_pull(struct transaction *tx, struct arena *arena, const struct pull *pull,
                     json_object *object)
{
    const struct redactor *const redactor = tx->config->policy.redactor;
    json_put_string(object, "branch", redact_text(arena, redactor, pull->state.branch));
    json_put_string(object, "base_branch", redact_text(arena, redactor, pull->state.base_branch));
    json_put_string(object, "commit", pull->state.head);
    json_put_string(object, "checks", pull->checks ? checks_result_names[pull->checks] : NULL);
    json_put_bool(object, "draft", pull->state.is_draft);
    json_put_bool(object, "fork", pull->state.is_fork);
    json_put_bool(object, "merged", pull->state.is_merged);
    json_put_string(object, "chain", pull->chain.chain);
    json_object *const issues = json_put_array(object, "issues");
    int64_t number;
    ARRAY_EACH (issue, &pull->issues)
        if (text_to_number(*issue, &number))
            json_put_number(issues, NULL, number);
}

static void put_pulls(const struct pulls *pulls, json_object *list)
{
    static const char *const states[] = {[PULL_DRAFT] = "draft",
                                         [PULL_OPEN] = "open",
                                         [PULL_MERGED] = "merged",
                                         [PULL_CLOSED] = "closed",
                                         [PULL_UNLINKED] = "unlinked"};
    ARRAY_EACH (pull, pulls) {
        json_object *const item = json_put_object(list, NULL);
        json_put_number(item, "number", pull->number);
        json_put_string(item, "state", states[pull->status]);
    }
}

static const char *name_in_path(struct api_call *call)
{
    const char *const *const path = call->operands.items;
    return text_format(call->arena, "%s/%s#%s", path[0], path[1], path[2]);
}

static void put_heading(struct transaction *tx, struct api_call *call, const struct stored_thread *stored)
{
    struct arena *const arena = call->arena;
    const struct thread *const thread = &stored->thread;
    const struct thread_address address = threads_address(tx->db, arena, thread->key);
    if (!address.key) {
        json_put_string(call->result, "thread", name_in_path(call));
        return;
    }
    /* Once all events are pruned, nothing says which account opened the thread. */
    const char *const author = journal_last_of_thread(tx->db, arena, thread->key).event.opening.author;
    json_put_string(call->result, "thread",
                    journal_thread_name(arena, address.repository.name, address.number));
    json_put_string(call->result, "url", repository_url(arena, &address.repository, thread->url));
    json_put_string(call->result, "moved_to", thread->moved_to);
    json_put_string(call->result, "state", address.state);
    json_put_string(call->result, "title", redact_text(arena, tx->config->policy.redactor, stored->title));
    json_put_bool(call->result, "title_trusted",
                  reading_trusts_title(&tx->config->policy, thread, author, thread->title_hash));
    json_put_string(call->result, "kind", thread->kind ? thread->kind->name : NULL);
    if (thread->pull.state.head)
        put_pull(tx, arena, &thread->pull, json_put_object(call->result, "pull_request"));
    if (thread->pulls.count)
        put_pulls(&thread->pulls, json_put_array(call->result, "pull_requests"));
}

void conversation_forget(struct transaction *tx, struct api_call *call)
{
    const int64_t key = api_thread(tx, call, name_in_path(call));
    if (!key)
        return;
    if (retention_has_undecided(tx->db, key)) {
        api_refuse(call, 409, "some of its events have yet to be decided; try again in a moment");
        return;
    }
    retention_forget(tx->db, key, 0);
    tx->scrub_failure = &call->late_failure;
    const struct stored_thread stored = view_load_thread(tx, call->arena, key);
    put_heading(tx, call, &stored);
}

void conversation_read(struct transaction *tx, struct api_call *call)
{
    struct arena *const arena = call->arena;
    struct list_filter page;
    bool all_versions;
    if (!api_filter(tx, call, NULL, NULL, &page) || !api_versions(call, &all_versions) ||
        !(page.thread_key = api_thread(tx, call, name_in_path(call))))
        return;
    const struct stored_thread stored = view_load_thread(tx, arena, page.thread_key);
    put_heading(tx, call, &stored);

    const struct entries entries =
        journal_of_thread(tx->db, arena, page.thread_key, page.cursor, page.limit + 1);
    json_object *const events = json_put_array(call->result, "events");
    size_t count = 0;
    for (int64_t bytes = 0; count < MIN(entries.count, (size_t)page.limit) && bytes < PAGE_BYTES; count++)
        bytes += event_post(&entries.items[count].event)->size;
    if (!count)
        return;
    const int64_t last = entries.items[count - 1].id;
    const struct stored_effects effects =
        effects_of_events(tx->db, arena, page.thread_key, entries.items->id, last);
    /* Both come in the order of the events' ids. */
    for (size_t i = 0, at = 0; i < count; i++) {
        json_object *const event = json_put_object(events, NULL);
        view_event(tx, arena, entries.items[i], &stored, all_versions, event);
        json_object *const list = json_put_array(event, "effects");
        for (; at < effects.count && effects.items[at].event_id <= entries.items[i].id; at++)
            if (effects.items[at].event_id == entries.items[i].id) /* else its event is pruned */
                view_effect(tx, arena, &effects.items[at], json_put_object(list, NULL));
    }
    api_put_next(call, count < entries.count ? last : 0);
}
