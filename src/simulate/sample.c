#include "simulate/sample.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "event/webhook.h"
#include "post/search.h"

#define NODE_PREFIX "sample_"

enum {
    ID_DIGITS = 12,
    COMMIT_DIGITS = 40,
    LONGEST_TITLE = 256,
    /* Far above a real thread's number. */
    LEAST_NUMBER = 1000000
};

static int64_t id_of(struct arena *arena, const char *text)
{
    return strtoll(digest_of_text(arena, text, ID_DIGITS), NULL, 16) + 1;
}

static int64_t post_id(struct arena *arena, const struct sample *sample)
{
    return id_of(arena,
                 text_format(arena, "%s#%" PRId64 "\n%s\n%s\n%s\n%s", text_lower(arena, sample->repository),
                             sample->number, sample->author, text_or(sample->category, sample->kind->name),
                             sample->title, sample->body));
}

const char *sample_commit(struct arena *arena, const char *text)
{
    return digest_of_text(arena, text, COMMIT_DIGITS);
}

const char *sample_author(struct arena *arena, const char *body, const struct policy *policy)
{
    struct meta meta;
    struct error ignored;
    if (meta_read(arena, markdown_outline(arena, body), &meta, &ignored) == META_IN_CODE)
        meta.from = NULL;
    struct texts logins = {0};
    ARRAY_EACH (agent, &policy->agents)
        texts_include_all(arena, &logins, &agent->logins);
    texts_include_all(arena, &logins, &policy->maintainers);
    ARRAY_EACH (login, &logins)
        if (policy_may_speak_as(policy, *login, meta.from))
            return *login;
    /* "ghost" is GitHub's name for nobody. */
    return policy->maintainers.count ? policy->maintainers.items[0]
           : logins.count            ? logins.items[0]
                                     : "ghost";
}

static bool choose_kind(struct arena *arena, struct sample *sample, const struct policy *policy,
                        struct error *error)
{
    const struct pull_state *const pull = &sample->pull;
    const char *const name = text_or(sample->kind_name, policy->threads.items[0]);
    const struct thread_kind *const kind = sample->kind = thread_kind_named(name);
    if (!kind)
        return FAIL(error, "the kind is %s, not \"%s\"", ANY_THREAD_KIND(arena, name),
                    text_shorten(arena, name, 60));
    if (!policy_serves_kind(policy, kind))
        return FAIL(error, "\"%s\" is not in the configuration's threads", kind->name);
    if (!text_empty(sample->category) && !kind->has_categories)
        return FAIL(error, "no %s has a category", kind->noun);
    if ((pull->branch || pull->base_branch || pull->is_draft || pull->is_fork) && !kind->has_commits)
        return FAIL(error, "no %s has branches, or is a draft or from a fork", kind->noun);
    return true;
}

const char *sample_association(struct arena *arena, const char *role, const char *login,
                               const struct policy *policy)
{
    if (text_empty(role) || text_equal_nocase(role, "bot"))
        return texts_has(&policy->maintainers, login) ? "MEMBER" : "NONE";
    char *const association = text_copy(arena, role);
    for (char *at = association; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    return association;
}

static bool check_name(struct arena *arena, const char *what, const char *name, const char *const *names,
                       struct error *error)
{
    const struct texts known = texts_of_names(names);
    return texts_has(&known, name) || FAIL(error, "the %s is one of %s, not \"%s\"", what,
                                           texts_join(arena, &known, ", "), text_shorten(arena, name, 60));
}

bool sample_check_role(struct arena *arena, const char *role, const char *login, struct error *error)
{
    if (text_empty(role))
        return true;
    return check_name(arena, "author's role", role, author_role_names, error) &&
           (text_equal_nocase(role, "bot") == text_contains(login, "[bot]") ||
            FAIL(error, "the role is bot exactly if the author's login ends in [bot]"));
}

static bool check_states(struct arena *arena, const struct sample *sample, struct error *error)
{
    const struct texts *const states = &sample->states;
    ARRAY_EACH (state, states)
        if (!check_name(arena, "state", *state, thread_state_names, error))
            return false;
    /* The names come in pairs of opposites. */
    for (const char *const *pair = thread_state_names; *pair; pair += 2)
        if (texts_has(states, pair[0]) && texts_has(states, pair[1]))
            return FAIL(error, "a thread is not both %s and %s", pair[0], pair[1]);
    return sample->kind->has_categories || !texts_has(states, "answered") ||
           FAIL(error, "no %s has an answer", sample->kind->noun);
}

bool sample_complete(struct arena *arena, struct sample *sample, const struct policy *policy,
                     struct error *error)
{
    if (!choose_kind(arena, sample, policy, error) || !check_states(arena, sample, error))
        return false;
    struct outline *const outline = markdown_outline(arena, sample->body);
    sample->author = text_or(sample->author, sample_author(arena, sample->body, policy));
    if (!sample_check_role(arena, sample->author_role, sample->author, error))
        return false;
    sample->association = sample_association(arena, sample->author_role, sample->author, policy);
    const char *const wildcard = policy->repositories.count ? policy->repositories.items[0] : "*";
    if (text_empty(sample->repository))
        sample->repository =
            text_format(arena, "%s%s", search_replace_literal(arena, "*", wildcard, "example"),
                        strchr(wildcard, '/') ? "" : "/example");
    sample->category = sample->kind->has_categories ? text_or(sample->category, "General") : NULL;
    const char *const title = text_or(markdown_first_heading(outline), markdown_first_prose(outline));
    sample->title = text_or(sample->title, text_shorten(arena, text_or(title, "Untitled"), LONGEST_TITLE));
    if (!sample->number)
        sample->number = LEAST_NUMBER + post_id(arena, sample) % (INT32_MAX - LEAST_NUMBER);
    sample->url = text_format(arena, "https://github.com/%s/%s/%" PRId64, sample->repository,
                              sample->kind->url_section, sample->number);
    if (sample->kind->has_commits) {
        sample->pull.branch = text_or(sample->pull.branch, "topic");
        sample->pull.base_branch = text_or(sample->pull.base_branch, "main");
        sample->pull.head = sample_commit(arena, sample->url);
    }
    return true;
}

const char *sample_slug(struct arena *arena, const char *name)
{
    static struct fixed_pattern signs = {.source = "[^a-z0-9[:^ascii:]]++"};
    const char *const words = text_trim(arena, search_replace(arena, &signs, text_lower(arena, name), " "));
    return search_replace_literal(arena, " ", words, "-");
}

/* No object on GitHub has such a node id, so a write to it can't land on a real thread. */
static void put_ids(struct arena *arena, json_object *object, int64_t id)
{
    json_put_number(object, "id", id);
    json_put_string(object, "node_id", text_format(arena, NODE_PREFIX "%" PRId64, id));
}

bool sample_made(const struct event *event)
{
    return text_starts(event->opening.node_id, NODE_PREFIX);
}

static void put_account(json_object *parent, const char *key, const char *login)
{
    json_object *const account = json_put_object(parent, key);
    json_put_string(account, "login", login);
    json_put_string(account, "type", text_equal_nocase(strrchr(login, '['), "[bot]") ? "Bot" : "User");
}

static void put_pull(json_object *thread, const struct pull_state *pull, int64_t repository_id)
{
    json_object *const head = json_put_object(thread, "head");
    json_put_string(head, "sha", pull->head);
    json_put_string(head, "ref", pull->branch);
    json_put_number(json_put_object(head, "repo"), "id", repository_id + pull->is_fork);
    json_put_string(json_put_object(thread, "base"), "ref", pull->base_branch);
    json_put_bool(thread, "draft", pull->is_draft);
}

static void put_thread(struct arena *arena, json_object *thread, const struct sample *sample, int64_t now)
{
    put_ids(arena, thread, post_id(arena, sample));
    json_put_number(thread, "number", sample->number);
    json_put_string(thread, "title", sample->title);
    json_put_string(thread, "body", sample->body);
    json_put_string(thread, "html_url", sample->url);
    json_put_string(thread, "state", texts_has(&sample->states, "closed") ? "closed" : "open");
    json_put_bool(thread, "locked", texts_has(&sample->states, "locked"));
    if (texts_has(&sample->states, "answered"))
        json_put_string(thread, "answer_html_url", sample->url);
    json_put_string(thread, "author_association", sample->association);
    json_put_time(thread, "created_at", now);
    json_put_time(thread, "updated_at", now);
    json_object *const labels = json_put_array(thread, "labels");
    ARRAY_EACH (label, &sample->labels)
        json_put_string(json_put_object(labels, NULL), "name", *label);
    put_account(thread, "user", sample->author);
    if (sample->category) {
        json_object *const category = json_put_object(thread, "category");
        json_put_string(category, "name", sample->category);
        json_put_string(category, "slug", sample_slug(arena, sample->category));
    }
}

const char *sample_payload(struct arena *arena, const struct sample *sample, const char *label, int64_t now)
{
    const struct event_type *const type =
        event_type_of(sample->kind, POST_OPENING, label ? EVENT_LABELED : EVENT_CREATED);
    const int64_t repository_id = id_of(arena, text_lower(arena, sample->repository));
    json_object *const payload = json_new_object(arena);
    json_put_string(payload, "action", strchr(type->name, '.') + 1);
    json_object *const thread = json_put_object(payload, sample->kind->posts[POST_OPENING].thread_path);
    put_thread(arena, thread, sample, now);
    if (sample->kind->has_commits)
        put_pull(thread, &sample->pull, repository_id);
    if (label)
        json_put_string(json_put_object(payload, "label"), "name", label);
    json_object *const repository = json_put_object(payload, "repository");
    put_ids(arena, repository, repository_id);
    json_put_string(repository, "full_name", sample->repository);
    put_account(payload, "sender", sample->author);
    return json_print(arena, payload);
}

bool sample_event(struct arena *arena, const struct sample *sample, int64_t now, struct event *event,
                  struct error *error)
{
    const char *const json = sample_payload(arena, sample, NULL, now);
    return webhook_read(arena, sample->kind->posts[POST_OPENING].webhook, json, strlen(json), event, error);
}
