#include "github/client/verdict.h"

#include "../fixtures.h"
#include "base/clock.h"

/* The body is JSON with single quotes for double ones, or NULL. GitHub's clock stands at second 1000. */
static struct github_answer *answer(int status, const char *body)
{
    struct github_answer *const made = ARENA_NEW(test_arena, struct github_answer);
    *made = (struct github_answer){.status = status, .now = 1000 * SECOND, .permission = "Issues: write"};
    if (body)
        made->json = json_of(replaced(body, "'", "\""));
    return made;
}

static struct github_answer *exhausted(struct github_answer *made, const char *reset)
{
    made->remaining = "0";
    made->reset = reset;
    return made;
}

#define REST(made) verdict_of_rest(test_arena, made)
#define GRAPHQL(made) verdict_of_graphql(test_arena, made)
#define FIELD(made, name) verdict_of_field(test_arena, made, name)
#define EXPECT_KIND(verdict, name) EXPECT_TEXT(github_kind_names[(verdict).kind], name)

TEST(each_status_has_its_meaning)
{
    EXPECT_KIND(REST(answer(204, NULL)), "done");
    EXPECT_KIND(REST(answer(301, NULL)), "refused");
    EXPECT_KIND(REST(answer(403, NULL)), "refused");
    EXPECT_KIND(REST(answer(404, NULL)), "missing");
    EXPECT_KIND(REST(answer(408, NULL)), "retry");
    EXPECT_KIND(REST(answer(422, NULL)), "refused");
    EXPECT_KIND(REST(answer(429, NULL)), "wait");
    EXPECT_KIND(REST(answer(502, NULL)), "unknown");
    EXPECT_KIND(REST(answer(503, "{'message':'rate limit store is down'}")), "unknown");
}

TEST(trouble_with_credentials_or_the_url_keeps_the_work)
{
    const struct github_verdict bad = REST(answer(401, "{'message':'Bad credentials'}"));
    EXPECT_KIND(bad, "wait");
    EXPECT_CONTAINS(bad.cause, "Bad credentials; check github.app_id");
    EXPECT_KIND(GRAPHQL(answer(403, "{'message':'This installation has been suspended'}")), "wait");
    EXPECT_KIND(FIELD(answer(404, "{'message':'Not Found'}"), "a"), "wait");
    EXPECT_CONTAINS(GRAPHQL(answer(301, NULL)).cause, "github.api_url");
}

TEST(every_form_of_rate_limit_is_a_wait)
{
    EXPECT_KIND(GRAPHQL(answer(200, "{'errors':[{'type':'RATE_LIMITED'}]}")), "wait");
    EXPECT_KIND(GRAPHQL(answer(200, "{'errors':[{'type':'RATE_LIMIT','code':'graphql_rate_limit'}]}")),
                "wait");
    EXPECT_KIND(GRAPHQL(answer(200, "{'errors':[{'message':'exceeded a secondary rate limit'}]}")), "wait");
    EXPECT_KIND(GRAPHQL(answer(200, "{'message':'exceeded a secondary rate limit'}")), "wait");
    EXPECT_KIND(GRAPHQL(answer(403, "{'message':'exceeded a secondary rate limit'}")), "wait");
    EXPECT_KIND(REST(exhausted(answer(403, NULL), "1030")), "wait");
    const struct github_verdict hidden =
        FIELD(answer(200, "{'data':{'a':null},'errors':[{'path':['a'],"
                          "'type':'UNPROCESSABLE','message':'was submitted too quickly'}]}"),
              "a");
    EXPECT_KIND(hidden, "wait");
    EXPECT_NUMBER(hidden.wait, 0);
}

TEST(the_wait_is_what_github_asked_for)
{
    struct github_answer *const told = answer(403, NULL);
    told->retry_after = 7 * SECOND;
    told->remaining = "12";
    told->reset = "4000";
    EXPECT_KIND(REST(told), "wait");
    EXPECT_NUMBER(REST(told).wait, 7 * SECOND);
    EXPECT_NUMBER(REST(exhausted(told, "1030")).wait, 30 * SECOND);
    EXPECT_NUMBER(REST(exhausted(answer(403, NULL), "900")).wait, SECOND);
    EXPECT_NUMBER(REST(exhausted(answer(403, NULL), "99999999999")).wait, DAY);
    EXPECT_NUMBER(REST(exhausted(answer(403, NULL), "9223372036854775807")).wait, 0);
    EXPECT_NUMBER(REST(exhausted(answer(403, NULL), NULL)).wait, 0);
}

TEST(a_success_can_carry_a_wait)
{
    const struct github_verdict last = FIELD(exhausted(answer(200, "{'data':{'a':{}}}"), "1060"), "a");
    EXPECT_KIND(last, "done");
    EXPECT_NUMBER(last.wait, MINUTE);
}

TEST(a_missing_permission_is_named)
{
    EXPECT_TEXT(
        GRAPHQL(answer(200, "{'errors':[{'message':'Resource not accessible by integration'}]}")).cause,
        "GitHub said: Resource not accessible by integration; grant the App's installation the permission "
        "Issues: write");
    const struct github_verdict personal =
        REST(answer(403, "{'message':'Resource not accessible by personal access token'}"));
    EXPECT_KIND(personal, "refused");
    EXPECT_CONTAINS(personal.cause, "grant the token the permission Issues: write");
}

TEST(each_field_has_its_own_verdict)
{
    const struct github_answer *const mixed =
        answer(200, "{'data':{'a':{},'b':null,'c':null,'d':null,'e':{'comment':null},'f':null},'errors':["
                    "{'path':['b'],'type':'NOT_FOUND','message':'no label named rate limit'},"
                    "{'path':['c'],'type':'UNPROCESSABLE','message':'Discussion is locked'},"
                    "{'path':['e','comment','url'],'type':'FORBIDDEN'},"
                    "{'path':['f'],'type':'RESOURCE_LIMITS_EXCEEDED'}]}");
    EXPECT_KIND(FIELD(mixed, "a"), "done");
    EXPECT_KIND(FIELD(mixed, "b"), "missing");
    EXPECT_KIND(FIELD(mixed, "c"), "refused");
    EXPECT_CONTAINS(FIELD(mixed, "c").cause, "unlock");
    EXPECT_KIND(FIELD(mixed, "d"), "unknown");
    EXPECT_KIND(FIELD(mixed, "e"), "unknown");
    EXPECT_KIND(FIELD(mixed, "f"), "unknown");
    EXPECT_KIND(GRAPHQL(mixed), "unknown");
}

TEST(an_error_of_no_field_strikes_those_without_a_result)
{
    const struct github_answer *const cut =
        answer(200, "{'data':{'a':{},'b':null},'errors':[{'type':'RATE_LIMITED'}]}");
    EXPECT_KIND(FIELD(cut, "a"), "done");
    EXPECT_KIND(FIELD(cut, "b"), "wait");
    EXPECT_KIND(
        FIELD(answer(200, "{'errors':[{'path':['mutation'],'locations':[],'message':'No such field'}]}"),
              "a"),
        "refused");
}

TEST(what_is_not_understood_may_have_been_applied)
{
    EXPECT_KIND(FIELD(answer(200, "{'data':null,'errors':[{'message':'Something went wrong'}]}"), "a"),
                "unknown");
    EXPECT_KIND(FIELD(answer(200, "{'errors':[{'message':'Something went wrong'}]}"), "a"), "unknown");
    EXPECT_KIND(FIELD(answer(200, "{'data':null,'errors':[{'path':['b'],'type':'FORBIDDEN'}]}"), "a"),
                "unknown");
    EXPECT_KIND(FIELD(answer(200, "{'errors':[null,7]}"), "a"), "unknown");
    EXPECT_KIND(FIELD(answer(200, "[]"), "a"), "unknown");
    EXPECT_KIND(GRAPHQL(answer(200, NULL)), "unknown");
    EXPECT_KIND(verdict_harmless(GRAPHQL(answer(502, NULL))), "retry");
}

TEST(work_that_can_go_on_outranks_a_refusal)
{
    const struct github_verdict refused = {GITHUB_REFUSED, "no", 5}, again = {GITHUB_AGAIN, "more", 0};
    EXPECT_TEXT(verdict_worse(refused, again).cause, "more");
    EXPECT_NUMBER(verdict_worse(again, refused).wait, 5);
    EXPECT_KIND(verdict_worse((struct github_verdict){GITHUB_DONE, NULL, 0}, refused), "refused");
}
