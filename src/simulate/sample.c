#include "simulate/sample.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "post/search.h"

#define NODE_PREFIX "sample_"

enum {
    ID_DIGITS = 12,
    LONGEST_TITLE = 256,
    /* Far above a real discussion's number. */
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
                             sample->number, sample->author, sample->category, sample->title, sample->body));
}

static const char *usual_author(struct arena *arena, struct outline *outline, const struct policy *policy)
{
    struct meta meta;
    struct error ignored;
    if (meta_read(arena, outline, &meta, &ignored) == META_IN_CODE)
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

void sample_complete(struct arena *arena, struct sample *sample, const struct policy *policy)
{
    struct outline *const outline = markdown_outline(arena, sample->body);
    sample->author = text_or(sample->author, usual_author(arena, outline, policy));
    const char *const wildcard = policy->repositories.count ? policy->repositories.items[0] : "*";
    if (text_empty(sample->repository))
        sample->repository =
            text_format(arena, "%s%s", search_replace_literal(arena, "*", wildcard, "example"),
                        strchr(wildcard, '/') ? "" : "/example");
    sample->category = text_or(sample->category, "General");
    const char *const title = text_or(markdown_first_heading(outline), markdown_first_prose(outline));
    sample->title = text_or(sample->title, text_shorten(arena, text_or(title, "Untitled"), LONGEST_TITLE));
    if (!sample->number)
        sample->number = LEAST_NUMBER + post_id(arena, sample) % (INT32_MAX - LEAST_NUMBER);
    sample->url =
        text_format(arena, "https://github.com/%s/discussions/%" PRId64, sample->repository, sample->number);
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

json_object *sample_payload(struct arena *arena, const struct sample *sample, int64_t now)
{
    json_object *const payload = json_new_object(arena);
    json_put_string(payload, "action", "created");
    json_object *const discussion = json_put_object(payload, "discussion");
    put_ids(arena, discussion, post_id(arena, sample));
    json_put_number(discussion, "number", sample->number);
    json_put_string(discussion, "title", sample->title);
    json_put_string(discussion, "body", sample->body);
    json_put_string(discussion, "html_url", sample->url);
    json_put_string(discussion, "state", "open");
    json_put_time(discussion, "created_at", now);
    json_put_time(discussion, "updated_at", now);
    json_put_array(discussion, "labels");
    put_account(discussion, "user", sample->author);
    json_object *const category = json_put_object(discussion, "category");
    json_put_string(category, "name", sample->category);
    json_put_string(category, "slug", sample_slug(arena, sample->category));
    json_object *const repository = json_put_object(payload, "repository");
    put_ids(arena, repository, id_of(arena, text_lower(arena, sample->repository)));
    json_put_string(repository, "full_name", sample->repository);
    put_account(payload, "sender", sample->author);
    return payload;
}
