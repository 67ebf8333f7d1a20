#include "routing/handoff/edits.h"

#include <string.h>

#include "post/search.h"
#include "routing/handoff/answers.h"
#include "routing/handoff/comments.h"
#include "routing/handoff/lifecycle.h"
#include "routing/rules/template.h"

#define TITLE_REMOVED "(removed from the post)"

void edits_reopen(struct draft *draft, struct handoff *follower, struct moment moment, const char *reason)
{
    struct proposal proposal = opening_proposal_of(draft, follower);
    proposal.message.moment = moment;
    lifecycle_enter(draft, follower, HANDOFF_CANCELLED, reason);
    answers_open(draft, &proposal);
}

/* The findings and, unless a label has set it since that time, the priority. */
static void replace_findings(struct draft *draft, struct handoff *handoff, const struct findings *findings,
                             int64_t at)
{
    handoff->findings = opening_most_severe_first(draft->arena, findings);
    if (!draft->thread->severity || draft->thread->severity_at < at)
        handoff->priority = handoff->findings.items[0].severity;
    handoff->findings_changed = true;
    draft_touch(draft, handoff);
}

static void regrade(struct draft *draft, struct handoff *handoff, const struct map *severities)
{
    struct findings findings = {0};
    bool differs = false, is_worse = false;
    ARRAY_EACH (before, &handoff->findings) {
        struct finding *const after = ARRAY_ADD(draft->arena, &findings);
        *after = *before;
        after->severity = text_or(map_get(severities, before->fingerprint), before->severity);
        differs |= !text_equal(after->severity, before->severity);
        is_worse |= severity_rank(after->severity) < severity_rank(before->severity);
    }
    if (!differs)
        return;
    const struct message edited = draft_message(draft);
    replace_findings(draft, handoff, &findings, edited.moment.at);
    draft_note(draft, "the priority of %s is now %s", handoff->id, handoff->priority);
    /* It may now be more severe than the handoff that it joined. */
    if (handoff->leader && is_worse)
        edits_reopen(draft, handoff, edited.moment, "an edit made it more severe");
}

static bool is_of_post(const struct draft *draft, const struct handoff *handoff)
{
    return text_equal(handoff->message.post, event_post_key(draft->arena, draft->event));
}

static bool is_of_question(const struct draft *draft, const struct handoff *handoff)
{
    return text_equal(handoff->question.post, event_post_key(draft->arena, draft->event));
}

void edits_regrade(struct draft *draft, const struct map *severities)
{
    const size_t count = draft->thread->handoffs.count;
    for (size_t i = 0; i < count; i++) {
        struct handoff *const handoff = draft->thread->handoffs.items[i];
        if (is_of_post(draft, handoff) &&
            (handoff->message.trusted || event_is(draft->event, EVENT_LABELED)) && !handoff->terms.is_round &&
            handoff->state != HANDOFF_RESOLVED && handoff->state != HANDOFF_CANCELLED)
            regrade(draft, handoff, severities);
    }
}

void edits_vouch(struct draft *draft)
{
    const struct reading *const reading = draft->reading;
    ARRAY_EACH (each, &draft->thread->handoffs) {
        struct handoff *const handoff = *each;
        if (handoff->message.trusted || handoff->message.meta || !reading->text_trusted ||
            !is_of_post(draft, handoff) || handoff->terms.is_round)
            continue;
        struct message message = draft_message(draft);
        if (!text_equal(message.hash, handoff->message.hash))
            continue;
        struct findings findings = {0};
        ARRAY_EACH (finding, &reading->findings) {
            opening_is_news(draft, handoff->agents.count ? handoff->agents.items[0] : handoff->agent,
                            finding);
            *ARRAY_ADD(draft->arena, &findings) = opening_redact(draft, finding);
        }
        const int64_t edited_at = message.moment.at;
        message.moment = handoff->message.moment;
        handoff->message = message;
        handoff->action = reading->meta.action ? reading->meta.action : handoff->action;
        replace_findings(draft, handoff, findings.count ? &findings : &handoff->findings, edited_at);
        draft_note(draft, "%s now has the post as trusted", handoff->id);
    }
}

/* What an edit has made of the titles in one thread. */
struct retitling {
    struct draft *draft;
    const char *body;      /* redacted */
    struct map findings;   /* of the post as it is now, by fingerprint */
    struct map new_titles; /* by fingerprint and old title, so that a next hop's copies follow */
};

static const char *key_of(const struct draft *draft, const struct finding *finding)
{
    return text_format(draft->arena, "%s\n%s", finding->fingerprint, text_or(finding->title, ""));
}

/* Of one of the edited post's findings. Where the post's block was not read, a title stays if it still stands
 * there. */
static const char *title_after_edit(const struct retitling *job, const struct handoff *handoff,
                                    const struct finding *finding)
{
    const struct reading *const reading = job->draft->reading;
    const bool is_believed = !reading->fault && (reading->text_trusted || !handoff->message.trusted);
    const struct finding *const now = is_believed ? map_get(&job->findings, finding->fingerprint) : NULL;
    if (now)
        return draft_redact(job->draft, now->title);
    if (is_believed && handoff->from_report && reading->meta.type == MESSAGE_REPORT)
        return TITLE_REMOVED;
    const bool stands = !finding->title || text_equal(finding->title, handoff->message.title) ||
                        strstr(job->body, finding->title);
    return stands ? finding->title : TITLE_REMOVED;
}

/* Says whether any of its findings has a new title. The thread's title, where a finding has that, becomes the
 * given one. */
static bool take_titles(const struct retitling *job, struct handoff *handoff, const char *thread_title)
{
    struct draft *const draft = job->draft;
    struct findings findings = {0};
    bool differs = false;
    ARRAY_EACH (before, &handoff->findings) {
        struct finding *const after = ARRAY_ADD(draft->arena, &findings);
        *after = *before;
        after->title = text_or(map_get(&job->new_titles, key_of(draft, before)), before->title);
        if (after->title && text_equal(after->title, handoff->message.title))
            after->title = text_or(thread_title, "(untitled)");
        if (text_equal(after->title, TITLE_REMOVED))
            after->labels = (struct texts){0};
        differs |= !text_equal(after->title, before->title);
    }
    handoff->findings = findings;
    handoff->findings_changed |= differs;
    handoff->changed |= differs || !text_equal(handoff->message.title, thread_title);
    if (handoff->terms.instructions && !text_empty(handoff->message.title) &&
        !text_equal(handoff->message.title, thread_title))
        handoff->terms.instructions = search_replace_literal(
            draft->arena, handoff->message.title, handoff->terms.instructions, text_or(thread_title, ""));
    handoff->message.title = thread_title;
    return differs;
}

/* Says whether what the router's block repeats of the post's has changed. */
static bool take_block(struct draft *draft, struct handoff *handoff, json_object *fields)
{
    /* That there is any shows that the sender was read from a block. */
    if (!handoff->message.meta)
        return false;
    fields = fields ? fields : json_new_object(draft->arena);
    const bool differs = !json_object_equal(fields, handoff->message.meta);
    handoff->message.meta = fields;
    handoff->changed |= differs;
    return differs;
}

static void cancel_if_emptied(struct draft *draft, struct handoff *handoff)
{
    if (!handoff_is_pending(handoff) || !draft->reading->text_trusted || draft->reading->fault ||
        draft->reading->meta.type != MESSAGE_REPORT)
        return;
    ARRAY_EACH (finding, &handoff->findings)
        if (!text_equal(finding->title, TITLE_REMOVED))
            return;
    opening_forget(draft, handoff->agents.count ? handoff->agents.items[0] : handoff->agent,
                   &handoff->findings);
    lifecycle_cancel(draft, handoff, "an edit removed its findings", true);
}

void edits_renew_instructions(struct draft *draft, struct handoff *handoff)
{
    const struct rule *const rule = policy_rule(draft->policy, handoff->terms.rule);
    struct subject subject = {draft->arena, draft->event, draft->reading, draft->thread,
                              .finding = handoff->findings.items};
    if (!handoff->terms.instructions)
        return;
    /* A rule that has been removed leaves what it said, less the post's text. */
    handoff->terms.bare_instructions =
        text_or(template_bare_instructions(&subject, draft->policy, rule), handoff->terms.bare_instructions);
    handoff->terms.instructions =
        text_or(is_of_post(draft, handoff) ? template_instructions(&subject, draft->policy, rule) : NULL,
                handoff->terms.bare_instructions);
    handoff->changed = true;
}

void edits_retitle(struct draft *draft)
{
    const struct event *const event = draft->event;
    const struct reading *const reading = draft->reading;
    if (!draft->thread->handoffs.count)
        return;
    const bool has_new_body = event->body_edited || !event->title_edited;
    const bool has_new_title = !event->comment.id && text_equal(draft->thread->title_hash,
                                                                event_hash_text(draft->arena, event->title));
    const struct message edited = draft_message(draft);
    struct retitling job = {draft, .body = draft_redact(draft, text_or(event_post(event)->body, ""))};
    ARRAY_EACH (finding, &reading->findings)
        map_put(draft->arena, &job.findings, finding->fingerprint, finding);
    /* The findings of a response's handoff are those of the hop before. */
    ARRAY_EACH (handoff, &draft->thread->handoffs)
        if (has_new_body && reading->meta.type != MESSAGE_RESPONSE && is_of_post(draft, *handoff))
            ARRAY_EACH (finding, &(*handoff)->findings)
                map_put(draft->arena, &job.new_titles, key_of(draft, finding),
                        title_after_edit(&job, *handoff, finding));

    ARRAY_EACH (each, &draft->thread->handoffs) {
        struct handoff *const handoff = *each;
        const bool is_own = is_of_post(draft, handoff);
        const char *const title = !has_new_title || !event->title_edited ? handoff->message.title
                                  : reading->title_trusted || !handoff->message.trusted
                                      ? draft_redact(draft, event->title)
                                      : NULL;
        bool differs = take_titles(&job, handoff, title) && handoff->message.trusted;
        differs |= is_own && has_new_body && take_block(draft, handoff, edited.meta);
        if (differs || ((is_own || event->title_edited) && comments_quote_post(draft, handoff)))
            comments_mend(draft, handoff, is_own);
        else if (has_new_body && is_of_question(draft, handoff))
            comments_mend_escalations(draft, handoff);
        if (is_own)
            edits_renew_instructions(draft, handoff);
        if (is_own && event->comment.id) {
            handoff->message.hash = edited.hash;
            handoff->changed = true;
        }
        if (is_own && has_new_body)
            cancel_if_emptied(draft, handoff);
    }
}

void edits_delete(struct draft *draft)
{
    struct retitling job = {.draft = draft};
    ARRAY_EACH (handoff, &draft->thread->handoffs)
        if (is_of_post(draft, *handoff) && draft->reading->meta.type != MESSAGE_RESPONSE)
            ARRAY_EACH (finding, &(*handoff)->findings)
                if (!text_equal(finding->title, (*handoff)->message.title))
                    map_put(draft->arena, &job.new_titles, key_of(draft, finding), TITLE_REMOVED);
    ARRAY_EACH (each, &draft->thread->handoffs) {
        struct handoff *const handoff = *each;
        const bool differs = take_titles(&job, handoff, handoff->message.title);
        if (!is_of_post(draft, handoff)) {
            if (differs)
                comments_mend(draft, handoff, false);
            else if (is_of_question(draft, handoff))
                comments_mend_escalations(draft, handoff);
            continue;
        }
        take_block(draft, handoff, NULL);
        handoff->changed |= handoff->terms.instructions != NULL;
        handoff->terms.instructions = handoff->terms.bare_instructions;
        comments_delete(draft, handoff);
        handoff->changed |= handoff->revivable;
        handoff->revivable = false;
        if (handoff_is_pending(handoff) || handoff->state == HANDOFF_ESCALATED) {
            lifecycle_cancel(draft, handoff, "its post was deleted", true);
            /* Nobody is asked to deal with the stop any longer. The next post that passes the limit asks
             * again. */
            draft->thread->stopped = false;
        }
    }
    struct answers kept = {0};
    ARRAY_EACH (answer, &draft->thread->early_answers)
        if (!text_equal(answer->message.post, event_post_key(draft->arena, draft->event)))
            *ARRAY_ADD(draft->arena, &kept) = *answer;
    draft->thread->early_answers = kept;
}
