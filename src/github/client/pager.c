#include "github/client/pager.h"

#include "base/clock.h"
#include "github/client/state.h"

enum {
    MAX_RETRIES = 4
};
#define RETRY_PAUSE (SECOND / 4)

const char *pager_next_cursor(struct arena *arena, json_object *connection)
{
    const bool has_more = json_true_at(connection, "pageInfo.hasNextPage");
    return has_more ? text_copy(arena, json_string_at(connection, "pageInfo.endCursor")) : NULL;
}

static void take_page(struct pager *pager, json_object *data, struct github_verdict verdict)
{
    json_object *const connection = json_at(data, pager->connection);
    json_object *const info = json_at(connection, "pageInfo");
    const enum page_result result =
        info && json_at(connection, "nodes") ? pager->read(data, connection, pager->reader) : PAGE_INCOMPLETE;
    const bool has_more = json_true_at(info, pager->backwards ? "hasPreviousPage" : "hasNextPage");
    const char *const cursor = json_string_at(info, pager->backwards ? "startCursor" : "endCursor");
    const bool goes_on = has_more && result == PAGE_WANTS_MORE;
    const bool is_stuck = goes_on && (!cursor || text_equal(cursor, pager->cursor));
    pager->cursor = text_copy(pager->arena, cursor);
    pager->failures = 0;
    if (result == PAGE_INCOMPLETE || is_stuck)
        pager->done((struct github_verdict){GITHUB_RETRY, pager->incomplete, verdict.wait}, pager->context);
    else if (goes_on)
        pager_start(pager);
    else
        pager->done(verdict, pager->context);
}

static void retry(void *pager)
{
    pager_start(pager);
}

static void on_reply(const struct github_reply *reply, void *context)
{
    struct pager *const pager = context;
    struct channel *const channel = &pager->github->channel;
    json_object *const data = json_at(reply->json, "data");
    const bool is_too_long = reply->response && reply->response->status == 200 && reply->response->failure;
    const bool may_retry = pager->retries && reply->verdict.kind == GITHUB_RETRY && !reply->verdict.wait;
    if (reply->verdict.kind == GITHUB_DONE) {
        take_page(pager, data, reply->verdict);
    } else if (!channel->closing &&
               ((may_retry && ++pager->failures <= MAX_RETRIES) || (is_too_long && pager->page_size > 1))) {
        /* Anyone can fill a page with long comments until it passes max_response, or GitHub's time limit. */
        LOG(INFO, "page_shrunk", "cause", reply->verdict.cause);
        pager->page_size = MAX(pager->page_size / 4, 1);
        channel_later(channel, RETRY_PAUSE * pager->failures, retry, pager);
    } else {
        if (pager->reads_partial)
            pager->read(data, json_at(data, pager->connection), pager->reader);
        pager->done(reply->verdict, pager->context);
    }
}

void pager_start(struct pager *pager)
{
    json_put_number(pager->variables, "count", pager->page_size);
    json_put_string(pager->variables, "cursor", pager->cursor);
    github_graphql(pager->github, &pager->place, pager->query, pager->variables, on_reply, pager);
}
