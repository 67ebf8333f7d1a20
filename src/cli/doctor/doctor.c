#include "cli/doctor/doctor.h"

#include "net/alarm.h"

enum {
    AT_ONCE = 8
};

void report(struct doctor *doctor, enum check check, enum grade grade, const char *fix, const char *format,
            ...)
{
    const char *const message = TEXT_OF_ARGUMENTS(doctor->arena, format);
    *ARRAY_ADD(doctor->arena, &doctor->results) = (struct result){check, grade, message, fix};
}

static void start_tasks(struct doctor *doctor)
{
    while (!doctor->rate_limited && doctor->running < AT_ONCE && doctor->started < doctor->tasks.count) {
        const struct task task = doctor->tasks.items[doctor->started++];
        doctor->running++;
        task.start(doctor, task.context);
    }
}

void doctor_queue(struct doctor *doctor, doctor_task_start *start, void *context)
{
    *ARRAY_ADD(doctor->arena, &doctor->tasks) = (struct task){start, context};
    start_tasks(doctor);
}

void doctor_end_task(struct doctor *doctor)
{
    doctor->running--;
    start_tasks(doctor);
    if (!doctor->running)
        alarm_end_loop(doctor->link.loop);
}

void doctor_unreadable(struct doctor *doctor, enum check check, const char *what,
                       struct github_verdict verdict, const char *fix)
{
    if (verdict.kind == GITHUB_WAIT && text_starts(verdict.cause, "rate limited")) {
        doctor->rate_limited = doctor->list_incomplete = true;
        fix = text_format(doctor->arena, "run doctor again in %s; it stopped here, with checks left to make",
                          duration_format(doctor->arena, MAX(verdict.wait, MINUTE)));
    } else if (verdict.kind == GITHUB_RETRY || !fix) {
        fix = "check github.api_url, this machine's way to it, and GitHub's status; then run doctor again";
    }
    REPORT_FAILED(doctor, check, fix, "%s cannot be read: %s", what,
                  redact_text(doctor->arena, doctor->config->policy.redactor, verdict.cause));
}

static void get_page(struct doctor *doctor, void *context);

static void on_page(const struct github_reply *reply, void *context)
{
    static const struct github_verdict garbled = {GITHUB_RETRY, "the answer is not JSON", 0};
    struct rest_query *const query = context;
    struct doctor *const doctor = query->doctor;
    const bool done = reply->verdict.kind == GITHUB_DONE, readable = done && reply->json;
    if (readable)
        query->read(doctor, reply, query->context);
    else
        doctor_unreadable(doctor, query->check, query->what, done ? garbled : reply->verdict, query->fix);
    query->path = readable ? http_next_page(doctor->arena, reply->response) : NULL;
    if (query->path && query->more_pages-- > 0) {
        doctor_queue(doctor, get_page, query);
    } else {
        if (query->path && query->overflow)
            REPORT_WARNING(doctor, query->check,
                           "name repositories in full in \"repositories\": those need no list", "%s",
                           query->overflow);
        const bool whole = readable && !query->path;
        doctor->list_incomplete |= query->overflow && !whole;
        if (query->end)
            query->end(doctor, whole, query->context);
    }
    doctor_end_task(doctor);
}

static void get_page(struct doctor *doctor, void *context)
{
    const struct rest_query *const query = context;
    const bool as_app = doctor->is_app && !query->place.installation && !query->place.repository;
    github_rest(doctor->link.github, as_app ? NULL : &query->place, "GET", query->path, NULL, on_page,
                context);
}

void doctor_get(struct doctor *doctor, struct rest_query query)
{
    query.doctor = doctor;
    doctor_queue(doctor, get_page, arena_copy(doctor->arena, &query, sizeof query));
}
