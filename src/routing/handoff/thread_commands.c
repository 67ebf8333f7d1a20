#include "routing/handoff/thread_commands.h"

#include <inttypes.h>

#include "routing/handoff/notice.h"
#include "routing/handoff/orders.h"

enum {
    MOST_COMMANDS = 10,
    MOST_COMMENTS_KEPT = 20,
    MOST_HANDOFFS_NAMED = 5,
    LONGEST_WORD = 60
};

static const char *typed(const struct draft *draft, const char *word)
{
    return text_shorten(draft->arena, draft_redact(draft, word), LONGEST_WORD);
}

static const char *ask_which(const struct draft *draft, const struct handoffs *handoffs)
{
    struct texts names = {0};
    for (size_t i = 0; i < MIN(handoffs->count, (size_t)MOST_HANDOFFS_NAMED); i++) {
        const struct handoff *const handoff = handoffs->items[i];
        texts_add(draft->arena, &names,
                  text_format(draft->arena, "%s (%s, %s)", handoff->id, text_or(handoff->agent, "no agent"),
                              handoff_state_names[handoff->state]));
    }
    return text_format(draft->arena, "there are %zu handoffs here; add the id of one, as %s", handoffs->count,
                       texts_join(draft->arena, &names, " or "));
}

static const char *fault_of(const struct draft *draft, const struct rj_command *command)
{
    const struct texts verbs = texts_of_names(verb_names + 1);
    if (!command->verb)
        return text_format(
            draft->arena, "\"%s\" is not a command%s",
            text_trim(draft->arena, text_format(draft->arena, "/rj %s", typed(draft, command->word))),
            texts_suggest(draft->arena, &verbs, command->word,
                          "; there are assign, retry, cancel and resolve"));
    if (command->verb == VERB_ASSIGN && !command->agent)
        return "assign needs the name of an agent";
    if (command->agent && !policy_party(draft->policy, command->agent))
        return policy_unknown_agent(draft->arena, draft->policy, typed(draft, command->agent));
    if (command->handoff_id && !thread_handoff(draft->thread, command->handoff_id))
        return text_format(draft->arena, "this thread has no handoff %s", typed(draft, command->handoff_id));
    return NULL;
}

/* To assign an issue whose pull request is open would have the work done twice. */
static const char *why_nothing_is_here(const struct draft *draft)
{
    ARRAY_EACH (pull, &draft->thread->pulls)
        if (pull->status == PULL_OPEN || pull->status == PULL_DRAFT)
            return text_format(draft->arena, "the work goes on in pull request %" PRId64 "; comment there",
                               pull->number);
    return "nothing here is unfinished or escalated; /rj assign AGENT starts new work";
}

/* Gives the reason if it cannot be followed. */
static const char *follow(struct draft *draft, const struct rj_command *command)
{
    const char *const fault = fault_of(draft, command);
    if (fault)
        return fault;
    const struct handoff_order order = orders_of_sender(draft, command->verb, command->agent);
    if (command->handoff_id)
        return orders_give(draft, thread_handoff(draft->thread, command->handoff_id), order, NULL);

    struct handoffs current = {0};
    struct handoff *just_ended = NULL, *joined = NULL;
    ARRAY_EACH (each, &draft->thread->handoffs) {
        if (!moment_no_later((*each)->message.moment, order.moment))
            continue;
        if (handoff_awaits_answer(*each))
            *ARRAY_ADD(draft->arena, &current) = *each;
        joined = (*each)->state == HANDOFF_JOINED ? *each : joined;
        just_ended = orders_ended_since(*each, order.moment) ? *each : just_ended;
    }
    if (current.count > 1)
        return ask_which(draft, &current);
    struct handoff *const subject = current.count ? current.items[0] : joined ? joined : just_ended;
    if (subject)
        return orders_give(draft, subject, order, NULL);
    /* The next event opens that handoff, so there is none to order yet. */
    if (command->verb != VERB_ASSIGN && draft->decision.opens_for)
        return text_format(draft->arena, "this comment hands the %s to %s, so /rj %s needs a new comment",
                           draft->thread->kind->noun, draft->decision.opens_for, verb_names[command->verb]);
    if (command->verb != VERB_ASSIGN)
        return why_nothing_is_here(draft);
    if (draft->decision.opens_for)
        return "one comment can start only one handoff";
    thread_lift_stop(draft->thread);
    draft->decision.opens_for = policy_party(draft->policy, command->agent);
    draft->acted = true;
    draft_note(draft, "the next event hands the %s to %s", draft->thread->kind->noun,
               draft->decision.opens_for);
    return NULL;
}

static void follow_commands(struct draft *draft, const struct rj_commands *commands)
{
    const struct event *const event = draft->event;
    /* A backfill shows only the last text of a comment, which an edit may have made. */
    if (!event_is(event, EVENT_CREATED) || event->comment.edited_at) {
        draft_note(draft, "an edit gives no command");
        return;
    }
    if (!policy_is_person(draft->policy, event->comment.author)) {
        draft_note(draft, "%s gives no command: that takes a maintainer whose login no agent has",
                   event->comment.author);
        return;
    }
    if (!draft_once(draft, "commands")) {
        draft_note(draft, "its commands have been followed before");
        return;
    }
    const char *refusal = commands->count > MOST_COMMANDS ? "a comment may have ten commands at most" : NULL;
    for (size_t i = 0; !refusal && i < commands->count; i++)
        refusal = follow(draft, &commands->items[i]);
    if (refusal)
        orders_refuse(draft, refusal);
    else if (!draft->decision.opens_for)
        draft_react(draft, event->comment.node_id, REACTION_FOLLOWED);
}

static void forget_comment(struct draft *draft, const char *post)
{
    const struct cited_comments all = draft->thread->comments;
    draft->thread->comments = (struct cited_comments){0};
    ARRAY_EACH (comment, &all)
        if (!text_equal(comment->post, post))
            *ARRAY_ADD(draft->arena, &draft->thread->comments) = *comment;
}

/* The list is in the order of GitHub's clock, whatever the order of the webhooks. */
static void keep_comment(struct draft *draft, struct cited_comment comment)
{
    struct thread *const thread = draft->thread;
    struct cited_comments *const comments = &thread->comments;
    comment.serial = ++thread->comment_count;
    comments->capacity = 0;
    struct cited_comment *place = ARRAY_ADD(draft->arena, comments);
    for (; place > comments->items && !moment_no_later(place[-1].moment, comment.moment); place--)
        *place = place[-1];
    *place = comment;
    if (comments->count > MOST_COMMENTS_KEPT) {
        *comments = (struct cited_comments){comments->items + 1, comments->count - 1, 0};
        thread->has_other_comments = true;
    }
}

/* Those that a command has just offered have the comment in their offer. */
static void pass_comment_on(struct draft *draft)
{
    ARRAY_EACH (each, &draft->thread->handoffs) {
        struct handoff *const handoff = *each;
        if (!handoff_is_offered(handoff) || handoff->comments_offered == draft->thread->comment_count)
            continue;
        handoff->has_comments = true;
        draft_touch(draft, handoff);
        notice_commented(draft, handoff);
    }
}

void thread_commands_take(struct draft *draft)
{
    const struct event *const event = draft->event;
    const struct post *const comment = &event->comment;
    const char *const post = event_post_key(draft->arena, event);
    if (event_is(event, EVENT_DELETED))
        forget_comment(draft, post);
    /* A transfer gives the comments new ids, and they have had their effect under the old ones. */
    if (!draft->reading->text_trusted || event->caller || draft->decision.post.deleted ||
        event->type->post == POST_REVIEW || comment->created_at < draft->thread->arrived_at)
        return;

    const struct rj_commands commands = rj_commands_read(draft->arena, draft->reading->outline);
    const bool is_by_person = policy_trusts_person(draft->policy, comment->author);
    const bool is_for_agents =
        is_by_person && draft->reading->meta.type == MESSAGE_PLAIN && !draft->reading->typeless &&
        (!commands.count || *rj_commands_remove(draft->arena, comment->body)) && draft_once(draft, "comment");
    if (is_for_agents)
        keep_comment(draft, (struct cited_comment){post, comment->author, comment->url,
                                                   .moment = {comment->created_at, comment->id}});
    draft->thread->has_other_comments |=
        !is_by_person && (texts_has(&draft->policy->trusted, comment->author) ||
                          texts_has(&draft->policy->maintainers, comment->author));
    if (commands.count)
        follow_commands(draft, &commands);
    if (is_for_agents)
        pass_comment_on(draft);
}
