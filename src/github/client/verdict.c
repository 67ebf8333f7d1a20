#include "github/client/verdict.h"

#include "base/clock.h"
#include "event/kinds.h"

enum {
    MESSAGE_CHARACTERS = 300
};

const char *const github_kind_names[] = {"done", "again",   "retry",   "unknown",
                                         "wait", "missing", "refused", NULL};

static int64_t asked_wait(const struct github_answer *answer)
{
    int64_t wait = answer->retry_after, reset;
    if (text_equal(answer->remaining, "0") && text_to_number(answer->reset, &reset) && reset > 0 &&
        reset < UNLIMITED / SECOND)
        wait = MAX(wait, MAX(reset * SECOND - answer->now, SECOND));
    /* No limit of GitHub's lasts this long, so one absurd header can't stop an installation for good. */
    return MIN(wait, DAY);
}

static struct github_verdict judged(const struct github_answer *answer, enum github_kind kind,
                                    const char *cause)
{
    return (struct github_verdict){kind, cause, asked_wait(answer)};
}

static const char *message_of(struct arena *arena, json_object *holder)
{
    return text_shorten(arena, text_or(json_string_at(holder, "message"), ""), MESSAGE_CHARACTERS);
}

static bool tells_of_limit(const char *message)
{
    return text_contains(message, "rate limit") || text_contains(message, "secondary rate") ||
           text_contains(message, "abuse detection") || text_contains(message, "submitted too quickly");
}

static struct github_verdict limited(struct arena *arena, const struct github_answer *answer,
                                     const char *said)
{
    return judged(answer, GITHUB_WAIT, text_format(arena, "rate limited: %s", said));
}

static struct github_verdict refused(struct arena *arena, const struct github_answer *answer,
                                     const char *said)
{
    if (text_contains(said, "not accessible by"))
        said = text_format(arena, "%s; grant %s the permission %s", said,
                           text_contains(said, "integration") ? "the App's installation" : "the token",
                           text_or(answer->permission, "that this needs"));
    else if (text_contains(said, " locked"))
        said = text_format(arena, "%s; unlock the thread", said);
    return judged(answer, GITHUB_REFUSED, said);
}

static const char *status_in_words(struct arena *arena, const struct github_answer *answer)
{
    const char *const message =
        text_or(message_of(arena, answer->json), message_of(arena, json_at(answer->json, "errors.0")));
    return text_format(arena, "GitHub answered %d%s%s", answer->status, *message ? ": " : "", message);
}

static struct github_verdict forbidden(struct arena *arena, const struct github_answer *answer,
                                       const char *said)
{
    if (text_contains(said, "suspended"))
        return judged(answer, GITHUB_WAIT, text_format(arena, "%s; lift the suspension at GitHub", said));
    if (answer->retry_after ||
        (text_equal(answer->remaining, "0") && !text_contains(said, "not accessible by")))
        return limited(arena, answer, said);
    return refused(arena, answer, said);
}

struct github_verdict verdict_of_rest(struct arena *arena, const struct github_answer *answer)
{
    const int status = answer->status;
    if (status / 100 == 2)
        return judged(answer, GITHUB_DONE, NULL);
    const char *const said = status_in_words(arena, answer);
    if (status / 100 == 3)
        return judged(
            answer, GITHUB_REFUSED,
            text_format(arena, "%s; check github.api_url, and whether the repository has moved", said));
    if (status / 100 != 4)
        return judged(answer, GITHUB_UNKNOWN, said);
    if (status == 401)
        return judged(answer, GITHUB_WAIT,
                      text_format(arena, "%s; check github.app_id and the private key, or the token", said));
    if (status == 404)
        return judged(answer, GITHUB_MISSING, said);
    if (status == 408)
        return judged(answer, GITHUB_RETRY, said);
    if (status == 429 || tells_of_limit(said))
        return limited(arena, answer, said);
    return status == 403 ? forbidden(arena, answer, said) : refused(arena, answer, said);
}

static bool has_data(const struct github_answer *answer)
{
    return json_object_object_get_ex(answer->json, "data", NULL);
}

/* For one entry of a GraphQL answer's errors. */
static struct github_verdict verdict_of_error(struct arena *arena, const struct github_answer *answer,
                                              json_object *error)
{
    const char *const type = json_string_at(error, "type");
    const char *const message = text_or(message_of(arena, error), text_or(type, "an error with no message"));
    const char *const said = text_format(arena, "GitHub said: %s", message);
    if (text_equal(type, "NOT_FOUND"))
        return judged(answer, GITHUB_MISSING, said);
    if (text_starts(type, "RATE_LIMIT") || tells_of_limit(message))
        return limited(arena, answer, said);
    if (text_equal(type, "FORBIDDEN") || text_equal(type, "UNPROCESSABLE") ||
        text_equal(type, "INSUFFICIENT_SCOPES") || text_equal(type, "ARCHIVED") ||
        text_contains(message, "not accessible by"))
        return refused(arena, answer, said);
    /* Only a request that failed validation has a place in its document and no data at all. */
    if (json_at(error, "locations") && !has_data(answer))
        return judged(answer, GITHUB_REFUSED, said);
    return judged(answer, GITHUB_UNKNOWN, said);
}

struct github_verdict verdict_of_graphql(struct arena *arena, const struct github_answer *answer)
{
    /* These mean that our URL is wrong, so the work waits rather than being given up. */
    if (answer->status / 100 == 3 || answer->status == 404 || answer->status == 405)
        return judged(answer, GITHUB_WAIT,
                      text_format(arena, "%s; check github.api_url", status_in_words(arena, answer)));
    struct github_verdict verdict = verdict_of_rest(arena, answer);
    if (verdict.kind != GITHUB_DONE)
        return verdict;
    JSON_EACH (error, json_at(answer->json, "errors"))
        verdict = verdict_worse(verdict, verdict_of_error(arena, answer, error.value));
    if (verdict.kind != GITHUB_DONE || json_at(answer->json, "data"))
        return verdict;
    const char *const said = status_in_words(arena, answer);
    return tells_of_limit(said)
               ? limited(arena, answer, said)
               : judged(answer, GITHUB_UNKNOWN, text_format(arena, "%s, with no data", said));
}

struct github_verdict verdict_of_field(struct arena *arena, const struct github_answer *answer,
                                       const char *field)
{
    if (answer->status / 100 != 2 || !has_data(answer))
        return verdict_of_graphql(arena, answer);
    const bool answered = json_at(json_at(answer->json, "data"), field);
    struct github_verdict verdict = judged(answer, GITHUB_DONE, NULL);
    JSON_EACH (error, json_at(answer->json, "errors")) {
        const char *const owner = json_string_at(error.value, "path.0");
        if (owner ? !text_equal(owner, field) : answered)
            continue;
        struct github_verdict own = verdict_of_error(arena, answer, error.value);
        /* An error below the field came while reading the result, after the change was made. */
        if (json_at(error.value, "path.1"))
            own.kind = GITHUB_UNKNOWN;
        verdict = verdict_worse(verdict, own);
    }
    if (verdict.kind == GITHUB_DONE && !answered)
        return judged(answer, GITHUB_UNKNOWN, "GitHub's answer has neither a result nor an error for this");
    return verdict;
}

struct github_verdict verdict_harmless(struct github_verdict verdict)
{
    if (verdict.kind == GITHUB_UNKNOWN)
        verdict.kind = GITHUB_RETRY;
    return verdict;
}

struct github_verdict verdict_worse(struct github_verdict a, struct github_verdict b)
{
    /* A refusal ends the work, so it ranks below every verdict that leads to another attempt. */
    static const int severity[] = {
        [GITHUB_DONE] = 0,  [GITHUB_REFUSED] = 1, [GITHUB_AGAIN] = 2,  [GITHUB_MISSING] = 3,
        [GITHUB_RETRY] = 4, [GITHUB_WAIT] = 5,    [GITHUB_UNKNOWN] = 6};
    struct github_verdict worse = severity[b.kind] > severity[a.kind] ? b : a;
    worse.wait = MAX(a.wait, b.wait);
    return worse;
}

struct github_verdict verdict_copy(struct arena *arena, struct github_verdict verdict)
{
    verdict.cause = text_copy(arena, verdict.cause);
    return verdict;
}
