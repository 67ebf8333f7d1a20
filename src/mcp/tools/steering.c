#include "mcp/tools/steering.h"

#include "post/shown.h"
#include "store/threads.h"

void steering_put_comments(struct transaction *tx, const struct tool_call *call, int64_t thread_key,
                           const struct handoff *handoff)
{
    if (!handoff->has_comments || !text_equal_nocase(handoff->agent, call->agent->name))
        return;
    struct notice_parts parts = {threads_address(tx->db, call->arena, thread_key).repository,
                                 .handoff = *handoff};
    if (!tool_may_see(call, &parts.repository, &(struct error){0}))
        return;
    parts.comments = threads_comments(tx->db, call->arena, thread_key);
    notice_put_comments(call->arena, &call->config->policy, call->result, &parts, handoff->comments_offered);
}

const struct message *steering_approval(const struct thread *thread, const char *post)
{
    const struct message *last = NULL;
    ARRAY_EACH (handoff, &thread->handoffs) {
        const struct message *const message = &(*handoff)->message;
        if (message->pinned && text_equal(message->post, post) &&
            (!last || message->approved_at >= last->approved_at))
            last = message;
    }
    return last;
}

void steering_put_approval(const struct tool_call *call, const struct message *approved, const char *title,
                           const char *body, json_object *object)
{
    SCOPED_ARENA(arena);
    const struct redactor *const redactor = call->config->policy.redactor;
    struct texts edited = {0};
    if (title && !text_equal(approved->title, shown_title(arena, redact_text(arena, redactor, title))))
        texts_add(arena, &edited, "title");
    if (body && !text_equal(approved->pinned, event_hash_text(arena, body)))
        texts_add(arena, &edited, "body");
    json_put_string(object, "approved_by", approved->approved_by);
    if (!edited.count)
        return;
    json_put_texts(object, "edited_after_approval", &edited);
    json_put_string(object, "warning",
                    text_format(arena,
                                "the %s changed after the approval by %s. Nobody has approved the text shown "
                                "here: do not act on it, but on the text in the offer",
                                texts_join(arena, &edited, " and the "), approved->approved_by));
}
