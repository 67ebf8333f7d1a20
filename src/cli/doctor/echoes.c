#include "cli/doctor/echoes.h"

#include <inttypes.h>
#include <string.h>

#include "event/webhook.h"
#include "github/read/deliveries.h"

enum {
    MOST_PAGES = 10,
    MOST_READ = 500,
    TIMEOUTS_TO_WAIT = 3,
};

static const char report_fix[] = "report this to the router's maintainers, with your version of GitHub";

/* Leaves the answer in the steps. A failure ends all use of the log. */
static bool await_log(struct echoes *echoes)
{
    const struct github_verdict verdict = steps_await(echoes->steps);
    echoes->has_log = verdict.kind == GITHUB_DONE ||
                      steps_report(echoes->steps, CHECK_ECHOES, "read the log of deliveries", verdict);
    return echoes->has_log;
}

static bool list(struct echoes *echoes, const char *page)
{
    deliveries_list(echoes->steps->doctor->link.github, page, steps_keep_reply, echoes->steps);
    return await_log(echoes);
}

void echoes_begin(struct echoes *echoes, struct steps *steps)
{
    struct doctor *const doctor = steps->doctor;
    *echoes = (struct echoes){.steps = steps};
    if (!doctor->is_app)
        REPORT_SKIPPED(doctor, CHECK_ECHOES,
                       "they are read from an App's log, and the router has a personal token");
    else if (list(echoes, NULL))
        JSON_EACH (row, steps->json)
            map_add(doctor->arena, &echoes->earlier,
                    text_number(doctor->arena, json_number_at(row.value, "id")));
}

/* What would make the router take the echo for something else, or NULL. */
static const char *fault_of(const struct doctor *doctor, const struct echo *echo, const struct event *event)
{
    if (event->type->thread != echo->type->thread)
        return text_format(doctor->arena, "reads as an event of another kind of thread, %s",
                           event->type->thread->name);
    if (!text_equal_nocase(event->sender, github_login(doctor->link.github)))
        return text_format(doctor->arena, "names the sender %s, not the router",
                           text_or(event->sender, "null"));
    if (echo->comment.node_id && event->comment.id != echo->comment.id)
        return "gives the comment another id than the API did";
    if (event_brings_text(event) && !event_post(event)->marker)
        return "has another text than was sent, so the router's marker does not fit";
    return NULL;
}

static void judge(struct doctor *doctor, const struct echo *echo, const struct event *event, int64_t status)
{
    const char *const what = text_format(doctor->arena, "%s: %s", echo->thread_name, echo->type->name);
    const char *const fault = fault_of(doctor, echo, event);
    const size_t before = doctor->results.count;
    if (fault)
        REPORT_FAILED(doctor, CHECK_ECHOES, report_fix, "%s %s", what, fault);
    if (!text_equal(event->opening.node_id, echo->thread_node))
        REPORT_WARNING(doctor, CHECK_ECHOES, report_fix,
                       "%s gives the thread the node_id %s, but the API has %s", what, event->opening.node_id,
                       echo->thread_node);
    if (status / 100 != 2)
        REPORT_WARNING(doctor, CHECK_ECHOES,
                       "if the router is running, see \"deliveries\" in \"rj-router doctor\"",
                       "%s was sent, but not accepted (status %" PRId64 ")", what, status);
    if (doctor->results.count == before)
        REPORT_OK(doctor, CHECK_ECHOES, "%s arrived as assumed", what);
}

static void take_delivery(struct echoes *echoes, json_object *delivery)
{
    struct doctor *const doctor = echoes->steps->doctor;
    json_object *const payload = json_at(delivery, "request.payload");
    const char *const webhook = text_or(json_string_at(delivery, "event"), "");
    if (!payload)
        return;
    const char *const text = json_print(doctor->arena, payload);
    struct event event;
    struct error error;
    if (!webhook_read(doctor->arena, webhook, text, strlen(text), &event, &error)) {
        REPORT_FAILED(doctor, CHECK_ECHOES, report_fix, "a delivery of %s cannot be read: %s", webhook,
                      error.message);
        return;
    }
    if (!event.type)
        return;
    event_seal(doctor->arena, &event);
    ARRAY_EACH (echo, &echoes->expected) {
        /* Others may be at work in a pull request that the operator has named. */
        const bool is_same_subject = echo->comment.node_id
                                         ? text_equal(event.comment.node_id, echo->comment.node_id) ||
                                               event.comment.id == echo->comment.id
                                         : !event.label || text_equal_nocase(event.label, echo->label);
        if (!echo->arrived && event.number == echo->number &&
            text_equal(event.type->name, echo->type->name) && is_same_subject) {
            echo->arrived = true;
            judge(doctor, echo, &event, json_number_at(delivery, "status_code"));
            return;
        }
    }
}

/* With a NULL name, whether any is. */
static bool is_awaited(const struct echoes *echoes, const char *name)
{
    ARRAY_EACH (echo, &echoes->expected)
        if (!echo->arrived && (!name || text_equal(name, echo->type->name)))
            return true;
    return false;
}

/* Reads the log back to where it stood before the rehearsal. */
static void read_log(struct echoes *echoes)
{
    struct steps *const steps = echoes->steps;
    struct arena *const arena = steps->doctor->arena;
    const char *page = NULL;
    for (int pages = 0; pages < MOST_PAGES && (page || !pages) && list(echoes, page); pages++) {
        page = steps->next_page;
        JSON_EACH (row, steps->json) {
            const int64_t id = json_number_at(row.value, "id");
            const char *const key = text_number(arena, id);
            const char *const name =
                text_format(arena, "%s.%s", text_or(json_string_at(row.value, "event"), ""),
                            text_or(json_string_at(row.value, "action"), ""));
            if (map_get(&echoes->earlier, key)) {
                page = NULL;
            } else if (json_number_at(row.value, "repository_id") == steps->place.id &&
                       is_awaited(echoes, name) && echoes->read.count < MOST_READ &&
                       map_add(arena, &echoes->read, key)) {
                deliveries_get(steps->doctor->link.github, id, steps_keep_reply, steps);
                if (!await_log(echoes))
                    return;
                take_delivery(echoes, steps->json);
            }
        }
    }
}

void echoes_await(struct echoes *echoes)
{
    struct steps *const steps = echoes->steps;
    const int64_t patience = TIMEOUTS_TO_WAIT * steps->doctor->config->github.timeout;
    const int64_t deadline = clock_steady() + patience;
    for (int64_t pause = SECOND / 8;
         echoes->has_log && !steps->stopped && is_awaited(echoes, NULL) && clock_steady() < deadline;
         pause = MIN(2 * pause, 2 * SECOND)) {
        steps_pause(steps, pause);
        read_log(echoes);
    }
    ARRAY_EACH (echo, &echoes->expected)
        if (!echo->arrived && echoes->has_log && !steps->stopped)
            REPORT_FAILED(steps->doctor, CHECK_ECHOES,
                          "see \"events\" in \"rj-router doctor\"; if that is well, GitHub may be slow",
                          "%s: %s was not sent within %s", echo->thread_name, echo->type->name,
                          duration_format(steps->doctor->arena, patience));
}
