#include "routing/reading.h"

#include <inttypes.h>

#include "base/digest.h"
#include "routing/handoff/subjects.h"

enum {
    LONGEST_FINGERPRINT = 200,
    LONGEST_NAME = 60,
    LONGEST_BORROWED_TITLE = 120
};

struct reader {
    struct arena *arena;
    const struct policy *policy;
    const struct event *event;
    struct texts writers; /* the post's author and editors */
    struct reading reading;
};

static const char *login_or_ghost(const char *login)
{
    return text_or(login, "ghost");
}

static bool opens_thread(const struct event *event)
{
    return !event->comment.id && event_is(event, EVENT_CREATED);
}

static void find_writers(struct reader *reader, const struct thread *thread)
{
    const struct event *const event = reader->event;
    if (event->comment.id || !thread->creator)
        texts_add(reader->arena, &reader->writers, login_or_ghost(event_post(event)->author));
    if (event_is(event, EVENT_EDITED) && !event->caller)
        texts_include(reader->arena, &reader->writers, login_or_ghost(event->sender));
    if (event->comment.id || opens_thread(event) || event->body_edited || !event->opening.hash ||
        versions_find_editors(reader->arena, &thread->bodies, event->opening.hash, &reader->writers))
        return;
    texts_include(reader->arena, &reader->writers, event->editor);
    reader->reading.editor_unknown = !event->editor;
}

static const char *first_stranger(const struct policy *policy, const struct texts *logins)
{
    ARRAY_EACH (login, logins)
        if (!policy_trusts(policy, *login))
            return *login;
    return NULL;
}

bool reading_trusts_title(const struct policy *policy, const struct thread *thread, const char *author,
                          const char *hash)
{
    SCOPED_ARENA(arena);
    struct texts editors = {0};
    return (thread->creator || policy_trusts(policy, author)) &&
           versions_find_editors(arena, &thread->titles, hash, &editors) && !first_stranger(policy, &editors);
}

void reading_learn_versions(struct arena *arena, const struct event *event, struct thread *thread)
{
    const char *const editor = event->caller || opens_thread(event) ? NULL : login_or_ghost(event->sender);
    const char *const title_hash = event_hash_text(arena, event->title);
    /* One that was made from the store says nothing of who wrote what. */
    if (event_is(event, EVENT_IDLE) && !event->editor)
        return;
    /* A late delivery must not bring back a title that an edit has replaced. */
    if (!thread->title_hash || event->opening.updated_at + event->title_edited > thread->title_at) {
        thread->title_at = event->title_edited ? event->opening.updated_at : thread->title_at;
        thread->title_hash = title_hash;
    }
    if (event->comment.id)
        return;
    /* A look-up names the last editor, and a webhook may have named more. */
    const bool is_looked_up = !event_type_webhook(event->type);
    if (event->title_editor && !event->caller &&
        !versions_find_editors(arena, &thread->titles, title_hash, &(struct texts){0}))
        versions_add(arena, &thread->titles, (struct version){title_hash, event->title_editor});
    else if (opens_thread(event) || event->title_edited)
        versions_add(arena, &thread->titles, (struct version){title_hash, editor});
    if (is_looked_up &&
        !versions_find_editors(arena, &thread->bodies, event->opening.hash, &(struct texts){0}))
        versions_add(arena, &thread->bodies, (struct version){event->opening.hash, event->editor});
    if (opens_thread(event) || event->body_edited)
        versions_add(arena, &thread->bodies, (struct version){event->opening.hash, editor});
}

static void judge_trust(struct reader *reader, const struct thread *thread)
{
    const struct event *const event = reader->event;
    struct reading *const reading = &reader->reading;
    const bool brings_text = event_brings_text(event);
    const bool callers_words = brings_text && event->caller && (event->body_edited || !event->title_edited);
    const char *const stranger = callers_words ? NULL : first_stranger(reader->policy, &reader->writers);

    reading->editor_unknown &= !stranger && !callers_words;
    reading->text_trusted = !stranger && !reading->editor_unknown;
    struct thread informed = *thread;
    reading_learn_versions(reader->arena, event, &informed);
    reading->title_trusted = (event->caller && opens_thread(event)) ||
                             reading_trusts_title(reader->policy, &informed, event->opening.author,
                                                  event_hash_text(reader->arena, event->title));
    reading->trusted = brings_text ? reading->text_trusted
                                   : event_is(event, EVENT_IDLE) || event->caller ||
                                         policy_trusts(reader->policy, event->sender);
    reading->would_launder = reading->trusted && !reading->text_trusted && !event->caller &&
                             !policy_has_standing(reader->policy, event->sender);
    if (brings_text && reading->editor_unknown)
        reading->refusal = "no webhook has said who wrote this version of the post";
    else if (!reading->trusted)
        reading->refusal = text_format(reader->arena, "%s is neither a maintainer nor in any agent's logins",
                                       brings_text ? stranger : login_or_ghost(event->sender));
}

/* A login stands for an agent when no other agent, and no maintainer, has it. */
static const char *party_of_login(const struct policy *policy, const char *login)
{
    if (texts_has(&policy->maintainers, login))
        return policy_party(policy, login);
    const struct agent *const agent = policy_agent_of_login(policy, login);
    return agent ? agent->name : login;
}

static const char *who_may_not_speak_as(const struct reader *reader, const char *party)
{
    const char *const caller = reader->event->caller;
    if (caller && event_brings_text(reader->event))
        return text_equal_nocase(caller, party) ? NULL : caller;
    ARRAY_EACH (login, &reader->writers)
        if (!policy_may_speak_as(reader->policy, *login, party))
            return *login;
    return NULL;
}

static const char *unknown_party(const struct reader *reader, const char *key, const char *name)
{
    const struct texts names = policy_agent_names(reader->arena, reader->policy);
    const char *const redacted = redact_text(reader->arena, reader->policy->redactor, name);
    return text_format(reader->arena, "\"%s\" is \"%s\", which is not a known agent%s", key,
                       text_shorten(reader->arena, redacted, LONGEST_NAME),
                       texts_suggest(reader->arena, &names, name, ""));
}

/* Models like to put a block in a fence. From an agent that owes an answer here, that is no mere example. */
static bool is_misplaced_answer(const struct reader *reader, const struct thread *thread,
                                const struct meta *meta)
{
    const struct agent *const agent = policy_agent(reader->policy, meta->from);
    if (!agent || !meta_is_answer(meta->type) || !event_brings_text(reader->event) ||
        who_may_not_speak_as(reader, agent->name) ||
        !(reader->event->caller || texts_has(&agent->logins, event_post(reader->event)->author)))
        return false;
    ARRAY_EACH (handoff, &thread->handoffs)
        if (handoff_is_unfinished(*handoff) && text_equal_nocase((*handoff)->agent, agent->name) &&
            (*handoff)->message.post_id != event_post(reader->event)->id)
            return true;
    return false;
}

static void read_block(struct reader *reader, const struct thread *thread)
{
    struct reading *const reading = &reader->reading;
    struct meta meta;
    struct error error;
    enum meta_result result = meta_read(reader->arena, reading->outline, &meta, &error);
    if (result == META_IN_CODE && is_misplaced_answer(reader, thread, &meta)) {
        result = META_BROKEN;
        error_set(&error,
                  "it stands in a code block, so it is only shown; take away the fence or the indent");
    }
    if (result == META_QUOTED || result == META_IN_CODE)
        reading->remark = "its block is inside code or a quotation";
    if (result == META_COPIED)
        reading->remark = "its block is an unchanged copy of the router's";
    if (result != META_FOUND && result != META_BROKEN)
        return;

    const char *const from = policy_party(reader->policy, meta.from);
    const char *const to = policy_party(reader->policy, meta.to);
    const char *const impostor = from ? who_may_not_speak_as(reader, from) : NULL;
    if (from && !impostor)
        reading->from = from;
    if (result == META_BROKEN)
        reading->fault = text_copy(reader->arena, error.message);
    else if (!from)
        reading->fault = unknown_party(reader, "from", meta.from);
    else if (impostor)
        reading->refusal = text_format(reader->arena, "%s may not speak as %s", impostor, from);
    else if (meta.to && !to)
        reading->fault = unknown_party(reader, "to", meta.to);
    else
        reading->meta = meta;
    reading->typeless = !reading->meta.json;
    /* Whoever copies the router's block and changes only "from" has not chosen a target. */
    reading->to = reading->meta.json && !text_equal_nocase(to, from) ? to : NULL;
}

/* Fingerprints are passed on as they are, so one that is too long or holds a secret stands as its hash. */
static const char *safe_fingerprint(const struct reader *reader, const char *fingerprint)
{
    const bool fit = text_characters(fingerprint) <= LONGEST_FINGERPRINT &&
                     redact_text(reader->arena, reader->policy->redactor, fingerprint) == fingerprint;
    return fit ? fingerprint : digest_of_text(reader->arena, fingerprint, 64);
}

static const char *finding_title(const struct reader *reader)
{
    const struct reading *const reading = &reader->reading;
    if (reading->title_trusted || !reading->text_trusted)
        return reader->event->title;
    const char *const prose =
        redact_text(reader->arena, reader->policy->redactor, markdown_first_prose(reading->outline));
    return text_shorten(reader->arena, text_or(prose, "(untitled)"), LONGEST_BORROWED_TITLE);
}

/* An answer that states no severity has that of the work which it is about. */
static void inherit_severity(const struct reader *reader, const struct thread *thread,
                             struct finding *finding)
{
    const struct reading *const reading = &reader->reading;
    const struct answer answer = {
        .message = {.from = reading->from, .moment = reading_moment(reader->event)},
        .by_maintainer = !policy_agent(reader->policy, reading->from),
        .handoff_id = reading->meta.handoff_id,
        .fingerprints = reading->meta.fingerprints,
    };
    const struct handoffs subjects = subjects_find(reader->arena, thread, &answer, &(bool){false});
    ARRAY_EACH (subject, &subjects) {
        const char *const priority = (*subject)->priority;
        if (subject == subjects.items || severity_rank(priority) < severity_rank(finding->severity))
            finding->severity = priority;
    }
}

/* The ids of different kinds of post may be the same. */
static const char *identity_of(struct arena *arena, const struct event *event, const struct thread *thread)
{
    const struct thread_kind *const kind = event->type->thread;
    if (!event->comment.id)
        return text_format(arena, "%s:%" PRId64, kind->name,
                           thread->first_id ? thread->first_id : event->opening.id);
    return text_format(arena, "%s:%" PRId64,
                       kind->is_known_by_number ? event_type_webhook(event->type) : "comment",
                       event->comment.id);
}

static void read_findings(struct reader *reader, const struct thread *thread)
{
    struct arena *const arena = reader->arena;
    struct reading *const reading = &reader->reading;
    struct error error;
    if (reading->meta.type != MESSAGE_REPORT) {
        const char *const identity = identity_of(arena, reader->event, thread);
        *ARRAY_ADD(arena, &reading->findings) = finding_of_post(arena, &reading->meta, finding_title(reader),
                                                                digest_of_text(arena, identity, 64));
        if (meta_is_answer(reading->meta.type) && !reading->meta.severity)
            inherit_severity(reader, thread, reading->findings.items);
    } else if (!findings_of_report(arena, &reading->meta, reading->outline,
                                   reader->policy->limits.findings_per_post, &reading->findings, &error)) {
        reading->fault = text_copy(arena, error.message);
    }

    const struct texts labels = policy_campaign_labels(arena, reader->policy, reading->meta.campaign_id);
    ARRAY_EACH (finding, &reading->findings) {
        finding->fingerprint = safe_fingerprint(reader, finding->fingerprint);
        finding->labels.capacity = 0; /* findings may share a list */
        texts_include_all(arena, &finding->labels, &labels);
    }
    ARRAY_EACH (fingerprint, &reading->meta.fingerprints)
        *fingerprint = safe_fingerprint(reader, *fingerprint);
}

const char *reading_own_effect(const struct event *event, const char *own_login)
{
    const bool may_be_own =
        !event->caller && (!own_login || text_equal_nocase(event->comment.author, own_login));
    return may_be_own ? event->comment.marker : NULL;
}

bool reading_is_by_router(const struct event *event, const char *own_login)
{
    /* The router does none of these, but an agent that shares its App may. */
    if (event_is(event, EVENT_PUSHED) || event_is(event, EVENT_DRAFT_CHANGED) ||
        event_is(event, EVENT_ASSIGNED))
        return false;
    return own_login && !event->caller && event_type_webhook(event->type) &&
           text_equal_nocase(event->sender, own_login);
}

struct reading reading_of(struct arena *arena, const struct policy *policy, const struct event *unsealed,
                          const struct thread *thread, const char *own_login)
{
    struct event sealed = *unsealed;
    event_seal(arena, &sealed);
    const struct event *const event = &sealed;
    struct reader reader = {.arena = arena, .policy = policy, .event = event};
    struct reading *const reading = &reader.reading;
    const struct post *const post = event_post(event);
    if (event_is_internal(event))
        return *reading;

    reading->own_effect = reading_own_effect(event, own_login);
    reading->own_for_certain = reading->own_effect && own_login && event_brings_text(event);
    /* A thread that an agent makes or edits through a tool is routed as the agent's, not by its webhook. */
    const bool echoes_tool =
        !event->comment.id &&
        (event->opening.marker || (thread->creator && event->title_edited && !event->body_edited));
    reading->own_action =
        reading_is_by_router(event, own_login) && (!event_brings_text(event) || echoes_tool);
    if (reading->own_effect || reading->own_action)
        return *reading;

    find_writers(&reader, thread);
    judge_trust(&reader, thread);
    reading->may_command = event->comment.id && event_is(event, EVENT_CREATED) && !post->edited_at &&
                           !event->caller && post->created_at >= thread->arrived_at &&
                           !policy_is_agents_login(policy, post->author);
    reading->outline = markdown_outline(arena, text_or(post->body, ""));
    reading->from = event->caller && event_brings_text(event) ? event->caller
                    : thread->creator && !event->comment.id
                        ? thread->creator
                        : party_of_login(policy, login_or_ghost(post->author));
    /* A result of checks is about a commit, whatever the pull request's description says. */
    if (reading->text_trusted && event_type_webhook(event->type))
        read_block(&reader, thread);
    reading->is_verdict = event_type_is_verdict(event->type) && reading->meta.type != MESSAGE_REPORT &&
                          reading->meta.type != MESSAGE_HANDOFF;
    read_findings(&reader, thread);
    return *reading;
}

struct moment reading_moment(const struct event *event)
{
    const struct post *const post = event_post(event);
    if (event_is(event, EVENT_CREATED))
        return (struct moment){post->created_at, event->type->post == POST_COMMENT ? event->comment.id : 0};
    return (struct moment){MAX(post->updated_at, post->created_at), 0};
}
