#include "base/clock.h"
#include "net/alarm.h"
#include "net/client.h"
#include "net/server.h"

#include "../unit.h"

struct outcome {
    struct event_base *loop;
    const char *failure;
    bool maybe_sent;
    int callbacks;
};

static void accept_any(struct request *request, UNUSED void *context)
{
    request_reply(request, 204, NULL, "", 0);
}

static void note(const struct http_response *response, void *context)
{
    struct outcome *const outcome = context;
    outcome->failure = text_copy(test_arena, response->failure);
    outcome->maybe_sent = response->maybe_sent;
    outcome->callbacks++;
    alarm_end_loop(outcome->loop);
}

TEST(a_header_with_a_line_break_is_never_sent_and_is_called_back_later)
{
    struct outcome outcome = {.loop = alarm_new_loop(test_arena)};
    const struct server_options options = {"test", "127.0.0.1:0", 1024, 1024, 8, 1024, MINUTE, MINUTE, false};
    struct server *const server = server_new(outcome.loop, &options, accept_any, NULL, &(struct error){0});
    struct http_client *const client = http_client_new(outcome.loop);
    struct http_request request = {.url = text_format(test_arena, "http://%s/", server_address(server))};
    texts_add(test_arena, &request.headers, "X-One: 1\r\nX-Two: 2");

    http_send(client, &request, note, &outcome);
    EXPECT_NUMBER(outcome.callbacks, 0);
    alarm_run_loop(outcome.loop);
    http_client_free(client);
    server_free(server);
    EXPECT_NUMBER(outcome.callbacks, 1);
    EXPECT(text_equal(outcome.failure, "a header of the request holds a line break"));
    EXPECT(!outcome.maybe_sent);
}
