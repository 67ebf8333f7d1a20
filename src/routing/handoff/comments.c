#include "routing/handoff/comments.h"

#include <inttypes.h>
#include <string.h>

#include "post/comment.h"
#include "post/shown.h"
#include "routing/rules/template.h"

enum {
    MOST_FINDINGS_LISTED = 50,
    LONGEST_TITLE = 300,
    FINGERPRINTS_THAT_ALWAYS_FIT = 20,
    LONGEST_ID = 200,
    LONGEST_QUESTION = 600
};

static const char *bold(const struct draft *draft, const char *name)
{
    return text_format(draft->arena, "**%s**", markdown_escape(draft->arena, name));
}

static void list_findings(const struct draft *draft, struct buffer *text, const struct handoff *handoff)
{
    if (!handoff->message.trusted || handoff->terms.is_round || handoff->terms.is_stall)
        return;
    buffer_add(text, "\n");
    for (size_t i = 0; i < MIN(handoff->findings.count, (size_t)MOST_FINDINGS_LISTED); i++) {
        const struct finding *const finding = &handoff->findings.items[i];
        const char *const title =
            text_shorten(draft->arena, text_or(finding->title, "(untitled)"), LONGEST_TITLE);
        buffer_format(text, "\n- **[%s]** %s", markdown_escape(draft->arena, finding->severity),
                      markdown_escape(draft->arena, title));
    }
    if (handoff->findings.count > MOST_FINDINGS_LISTED)
        buffer_format(text, "\n- and %zu more", handoff->findings.count - MOST_FINDINGS_LISTED);
}

static json_object *begin_block(const struct draft *draft, const char *from, const char *to,
                                enum message_type type)
{
    json_object *const fields = json_new_object(draft->arena);
    json_put_string(fields, "version", "1");
    json_put_string(fields, "from", from);
    json_put_string(fields, "to", to);
    json_put_string(fields, "message_type", message_type_names[type]);
    return fields;
}

/* Whoever takes over is named in a postscript, with no new comment. */
static const char *first_agent(const struct handoff *handoff)
{
    return handoff->agents.count ? handoff->agents.items[0] : handoff->agent;
}

/* An abridged block has an empty context. */
static const char *routing_block(const struct draft *draft, const struct handoff *handoff, bool abridged,
                                 size_t most_fingerprints)
{
    static const char *const repeated[] = {"campaign_id", "run_id"};
    const struct message *const message = &handoff->message;
    json_object *const fields =
        begin_block(draft, message->from, text_or(handoff->agent, first_agent(handoff)), MESSAGE_HANDOFF);
    json_put_string(fields, "priority",
                    severity_rank(handoff->priority) != SEVERITY_UNRANKED ? handoff->priority : "low");
    json_put_string(fields, "finding_fingerprint", handoff->findings.items[0].fingerprint);
    json_object *const fingerprints = json_put_array(fields, "finding_fingerprints");
    for (size_t i = 0; i < MIN(handoff->findings.count, most_fingerprints); i++)
        json_put_string(fingerprints, NULL, handoff->findings.items[i].fingerprint);
    for (size_t i = 0; i < COUNT_OF(repeated); i++) {
        const char *const id = json_object_get_string(json_at(message->meta, repeated[i]));
        json_put_string(fields, repeated[i], text_shorten(draft->arena, text_or(id, ""), LONGEST_ID));
    }
    json_put_string(
        fields, "thread_id",
        text_format(draft->arena, "%s-%" PRId64, draft->thread->kind->name, draft->thread->number));
    if (message->post_id != draft->thread->id || message->moment.comment_id)
        json_put_string(fields, "parent_comment_id", message->node_id);
    json_put_time(fields, "timestamp", message->moment.at);
    json_put_string(fields, "action_requested", action_names[handoff->action]);
    json_object *const context = json_at(message->meta, "context");
    if (!abridged && json_object_is_type(context, json_type_object))
        json_put(fields, "context", context);
    else
        json_put_object(fields, "context");
    if (abridged)
        json_put_bool(fields, "abridged", true);
    json_put_string(fields, "done_when",
                    handoff->terms.done_when ? done_when_names[handoff->terms.done_when] : NULL);
    json_put_string(fields, "commit", handoff->terms.is_round ? handoff->terms.commit : NULL);
    json_put_string(fields, "handoff_id", handoff->id);
    meta_seal(fields);
    return meta_write(draft->arena, fields);
}

static const char *cause_of_round(const struct draft *draft, const struct terms *terms)
{
    const char *const commit = text_format(draft->arena, "`%.7s`", terms->commit);
    if (terms->checks)
        return text_format(draft->arena, "The checks of %s %s", commit, checks_result_names[terms->checks]);
    if (terms->reviews.count)
        return text_format(draft->arena, "%s %s %s", bold(draft, terms->reviews.items->author),
                           text_equal(terms->reviews.items->state, REVIEW_CHANGES_REQUESTED)
                               ? "asks for changes to"
                               : "has reviewed",
                           commit);
    return text_format(draft->arena, "The head is %s", commit);
}

static const char *with_postscript(const struct draft *draft, const struct handoff *handoff, const char *text)
{
    return handoff->moved_for ? text_format(draft->arena, "%s" COMMENT_POSTSCRIPT "%s:** %s.", text,
                                            markdown_escape(draft->arena, handoff->agent),
                                            markdown_escape(draft->arena, handoff->moved_for))
                              : text;
}

static const char *usual_routing_text(const struct draft *draft, const struct handoff *handoff)
{
    const char *const to = first_agent(handoff);
    struct buffer text = {.arena = draft->arena};
    if (handoff->terms.is_round)
        buffer_format(&text, "%s. Handed", cause_of_round(draft, &handoff->terms));
    else
        buffer_format(&text, "Handed from %s", bold(draft, handoff->message.from));
    buffer_format(&text, " to %s",
                  texts_has(&draft->policy->maintainers, to) ? template_mention(draft->arena, to)
                                                             : bold(draft, to));
    if (handoff->action != ACTION_NONE)
        buffer_format(&text, ", to %s", action_names[handoff->action]);
    buffer_add(&text, ".");
    list_findings(draft, &text, handoff);
    if (draft->reading->findings.shortfall)
        buffer_format(&text, "\n\n**Some may be missing:** %s.", draft->reading->findings.shortfall);
    return buffer_text(&text);
}

static const char *fitting_block(const struct draft *draft, const struct handoff *handoff)
{
    const char *block = routing_block(draft, handoff, false, SIZE_MAX);
    if (text_characters(block) > COMMENT_MAX_BLOCK_CHARACTERS)
        block = routing_block(draft, handoff, true, SIZE_MAX);
    if (text_characters(block) > COMMENT_MAX_BLOCK_CHARACTERS)
        block = routing_block(draft, handoff, true, FINGERPRINTS_THAT_ALWAYS_FIT);
    return block;
}

const char *comments_routing_key(const struct draft *draft, const char *handoff_id)
{
    return draft_id(draft, "fx", "routing %s", handoff_id);
}

void comments_routing(struct draft *draft, const struct handoff *handoff, const char *text)
{
    const struct agent *const agent = policy_agent(draft->policy, first_agent(handoff));
    if (agent && agent->mention)
        return;
    draft_comment(draft, handoff, comments_routing_key(draft, handoff->id),
                  text ? text : usual_routing_text(draft, handoff), fitting_block(draft, handoff));
}

void comments_note_move(struct draft *draft, const struct handoff *handoff)
{
    draft_amend_comment(draft, comments_routing_key(draft, handoff->id),
                        with_postscript(draft, handoff, usual_routing_text(draft, handoff)),
                        fitting_block(draft, handoff));
}

static const char *summons_text(const struct draft *draft, const struct handoff *handoff)
{
    const struct terms *const terms = &handoff->terms;
    struct buffer text = {.arena = draft->arena};
    if (terms->instructions)
        buffer_add(&text, terms->instructions);
    else
        buffer_format(&text, "Please %s what %s says.",
                      handoff->action == ACTION_NONE ? "read" : action_names[handoff->action],
                      text_or(handoff->message.url, "this thread"));
    ARRAY_EACH (check, &terms->failed_checks)
        buffer_format(&text, "%s\n- Failed: %s", check == terms->failed_checks.items ? "\n" : "",
                      markdown_escape(draft->arena, check->name));
    if (handoff->retry.attempts.count)
        buffer_format(
            &text, "\n\nThis is asked again: %s.",
            markdown_escape(draft->arena,
                            handoff->retry.attempts.items[handoff->retry.attempts.count - 1].reason));
    return buffer_text(&text);
}

const char *comments_summon(struct draft *draft, const struct handoff *handoff, const char *mention)
{
    const bool is_first = handoff->offers == 1 && handoff->agents.count == 1;
    const char *const key = is_first
                                ? comments_routing_key(draft, handoff->id)
                                : draft_id(draft, "fx", "summons %s %" PRId64, handoff->id, handoff->offers);
    const char *const text = summons_text(draft, handoff);
    draft_summon(draft, handoff, key, mention,
                 is_first ? text_format(draft->arena, "%s\n\n%s", text, usual_routing_text(draft, handoff))
                          : text,
                 is_first ? fitting_block(draft, handoff) : NULL);
    return key;
}

const char *comments_escalation_key(struct draft *draft, const struct handoff *handoff, int64_t ordinal)
{
    return draft_id(draft, "fx", "escalation %s %" PRId64, handoff->id, ordinal);
}

/* Only the event has the words. Without them, the link has to do. */
static void quote_question(const struct draft *draft, struct buffer *text, const struct handoff *handoff)
{
    struct arena *const arena = draft->arena;
    const struct past_attempt *const question = &handoff->question;
    const bool is_at_hand =
        !event_is_internal(draft->event) && text_equal(question->post, event_post_key(arena, draft->event));
    if (!question->post || (is_at_hand && draft->decision.post.deleted))
        return;
    const char *const body =
        is_at_hand && draft->reading->text_trusted ? event_post(draft->event)->body : NULL;
    const char *const words =
        body ? text_shorten(arena, shown_body(arena, draft_redact(draft, body)), LONGEST_QUESTION) : "";
    const char *const link = question->url ? text_format(arena, "[wrote](%s)", question->url) : "wrote";
    if (*words)
        buffer_format(text, "\n\n%s %s:\n\n> %s", bold(draft, question->agent), link,
                      markdown_escape(arena, words));
    else
        buffer_format(text, "\n\nSee what %s %s.", bold(draft, question->agent), link);
}

static void list_commands(const struct draft *draft, struct buffer *text, const struct handoff *handoff)
{
    const char *id = "";
    ARRAY_EACH (other, &draft->thread->handoffs)
        if (*other != handoff && handoff_awaits_answer(*other))
            id = text_format(draft->arena, " %s", handoff->id);
    const char *const agent = policy_agent_to_retry(draft->policy, handoff);
    if (handoff->terms.is_guard) {
        buffer_format(text, " Approve the pull request, or comment `/rj resolve%s`, to let it go on.", id);
        return;
    }
    buffer_add(text, " A maintainer can comment:\n");
    if (agent)
        buffer_format(text, "\n- `/rj retry%s`, and below it any answer, to have %s go on", id,
                      bold(draft, agent));
    if (draft->policy->agents.count)
        buffer_format(text, "\n- `/rj assign AGENT%s` to give it to %s agent", id, agent ? "another" : "an");
    buffer_format(text, "\n- `/rj resolve%s` once it is dealt with, or `/rj cancel%s`", id, id);
}

/* The reason is NULL for an escalation that is over. */
static const char *escalation_text(const struct draft *draft, const struct handoff *handoff,
                                   const char *reason)
{
    struct buffer text = {.arena = draft->arena};
    ARRAY_EACH (maintainer, &draft->policy->maintainers)
        buffer_format(&text, "%s ", template_mention(draft->arena, *maintainer));
    if (reason)
        buffer_format(&text, "**This needs a person:** %s.", markdown_escape(draft->arena, reason));
    else
        buffer_add(&text, "**This needed a person.**");
    list_findings(draft, &text, handoff);
    if (reason)
        quote_question(draft, &text, handoff);
    buffer_format(&text, "\n\nHandoff `%s`, from %s.", handoff->id, bold(draft, handoff->message.from));
    if (reason)
        list_commands(draft, &text, handoff);
    return buffer_text(&text);
}

void comments_escalation(struct draft *draft, const struct handoff *handoff)
{
    draft_comment(draft, handoff, comments_escalation_key(draft, handoff, handoff->escalations),
                  escalation_text(draft, handoff, handoff->reason), NULL);
}

bool comments_quote_post(const struct draft *draft, const struct handoff *handoff)
{
    return handoff->reply_rule && template_quotes(policy_rule(draft->policy, handoff->reply_rule));
}

void comments_mend(struct draft *draft, const struct handoff *handoff, bool is_of_post)
{
    const struct rule *const rule = policy_rule(draft->policy, handoff->reply_rule);
    struct subject subject = {draft->arena, draft->event, draft->reading, draft->thread,
                              .finding = handoff->findings.items};
    /* A template can be filled in only from its own post. */
    const bool renders = rule && rule->reply && (is_of_post || !template_quotes(rule));
    const struct agent *const agent = policy_agent(draft->policy, first_agent(handoff));
    if (agent && agent->mention)
        draft_mend_summons(draft, comments_routing_key(draft, handoff->id), agent->mention,
                           with_postscript(draft, handoff,
                                           text_format(draft->arena, "%s\n\n%s", summons_text(draft, handoff),
                                                       usual_routing_text(draft, handoff))),
                           fitting_block(draft, handoff));
    else if (handoff->agents.count && (is_of_post || !renders))
        draft_mend_comment(draft, comments_routing_key(draft, handoff->id),
                           with_postscript(draft, handoff,
                                           renders ? template_render(&subject, draft->policy, rule)
                                                   : usual_routing_text(draft, handoff)),
                           fitting_block(draft, handoff));
    comments_mend_escalations(draft, handoff);
}

void comments_mend_escalations(struct draft *draft, const struct handoff *handoff)
{
    for (int64_t ordinal = 1; ordinal <= handoff->escalations; ordinal++)
        draft_mend_comment(
            draft, comments_escalation_key(draft, handoff, ordinal),
            escalation_text(draft, handoff, ordinal == handoff->escalations ? handoff->escalated_for : NULL),
            NULL);
}

void comments_delete(struct draft *draft, const struct handoff *handoff)
{
    if (handoff->agents.count)
        draft_mend_comment(draft, comments_routing_key(draft, handoff->id), NULL, NULL);
    for (int64_t ordinal = 1; ordinal <= handoff->escalations; ordinal++)
        draft_mend_comment(draft, comments_escalation_key(draft, handoff, ordinal), NULL, NULL);
}

void comments_fault(struct draft *draft, const char *key, const char *fault)
{
    draft_comment(draft, NULL, key,
                  text_format(draft->arena,
                              "The rj-meta block in the post by %s can't be used: %s\n\n"
                              "Edit the post, or post it again, to have the block read.",
                              bold(draft, draft->reading->from), markdown_escape(draft->arena, fault)),
                  NULL);
}

void comments_refusal(struct draft *draft, const char *key, const char *reason)
{
    draft_comment(draft, NULL, key,
                  text_format(draft->arena, "%s Not done: %s%s",
                              template_mention(draft->arena, draft->event->sender),
                              markdown_escape(draft->arena, reason), strchr(reason, '?') ? "" : "."),
                  NULL);
}

const char *comments_response_block(struct draft *draft, const struct handoff *handoff)
{
    json_object *const fields = begin_block(
        draft, handoff->agent, policy_originator(draft->policy, &handoff->message), MESSAGE_RESPONSE);
    json_put_string(fields, "handoff_id", handoff->id);
    json_put_string(fields, "finding_fingerprint", handoff->findings.items[0].fingerprint);
    json_put_string(
        fields, "thread_id",
        text_format(draft->arena, "%s-%" PRId64, draft->thread->kind->name, draft->thread->number));
    json_put_string(fields, "outcome", outcome_names[OUTCOME_DONE]);
    json_put_string(fields, "action_requested", action_names[ACTION_NONE]);
    return meta_write(draft->arena, fields);
}
