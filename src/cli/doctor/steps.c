#include "cli/doctor/steps.h"

#include <signal.h>

#include "github/write/write.h"
#include "net/alarm.h"

enum {
    MOST_ATTEMPTS = 4
};

#define LONGEST_LIMIT_WAIT (2 * MINUTE)

static void end_loop(void *context)
{
    const struct steps *const steps = context;
    alarm_end_loop(steps->doctor->link.loop);
}

static void stop(void *context)
{
    struct steps *const steps = context;
    steps->stopped = true;
}

void steps_open(struct steps *steps, struct doctor *doctor, const char *repository)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    *steps = (struct steps){doctor, .place.repository = repository,
                            .timer = alarm_new_timer(doctor->arena, doctor->link.loop, end_loop, steps)};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        alarm_on_signal(doctor->arena, doctor->link.loop, signals[i], stop, steps);
}

void steps_pause(struct steps *steps, int64_t duration)
{
    alarm_set(steps->timer, duration);
    alarm_run_loop(steps->doctor->link.loop);
}

void steps_keep_reply(const struct github_reply *reply, void *context)
{
    struct steps *const steps = context;
    struct arena *const arena = steps->doctor->arena;
    steps->json = reply->json ? json_own(arena, json_object_get(reply->json)) : NULL;
    steps->next_page = reply->response ? http_next_page(arena, reply->response) : NULL;
    github_link_settle(reply->verdict, &steps->doctor->link);
}

static void note_limit(struct steps *steps, struct github_verdict verdict)
{
    if (verdict.kind != GITHUB_WAIT && !verdict.wait)
        return;
    steps->stopped = true;
    steps->limit_wait = verdict.wait ? verdict.wait : steps->doctor->config->github.limit_wait;
}

struct github_verdict steps_await(struct steps *steps)
{
    alarm_run_loop(steps->doctor->link.loop);
    note_limit(steps, steps->doctor->link.verdict);
    return steps->doctor->link.verdict;
}

struct thread_write steps_write(struct steps *steps, const struct thread_write *thread,
                                struct write_part part)
{
    const struct github_config *const settings = &steps->doctor->config->github;
    struct thread_write write = *thread;
    *ARRAY_ADD(write.arena, &write.parts) = part;
    write.parts.items->verdict = (struct github_verdict){GITHUB_WAIT, "rate limited for too long to wait", 0};
    for (int attempt = 0; attempt < MOST_ATTEMPTS && steps->limit_wait <= LONGEST_LIMIT_WAIT; attempt++) {
        if (steps->has_mutated)
            steps_pause(steps, MAX(steps->limit_wait, settings->pacing ? settings->mutation_gap : 0));
        steps->limit_wait = 0;
        write = *thread;
        *ARRAY_ADD(write.arena, &write.parts) = part;
        github_write(steps->doctor->link.github, &write, end_loop, steps);
        alarm_run_loop(steps->doctor->link.loop);
        steps->has_mutated |= write.mutated;
        note_limit(steps, write.limit);
        const enum github_kind kind = write.parts.items->verdict.kind;
        if (kind == GITHUB_DONE || kind == GITHUB_REFUSED || (kind == GITHUB_WAIT && !steps->has_mutated))
            break;
        part.uncertain |= kind == GITHUB_UNKNOWN;
    }
    return write;
}

bool steps_report(struct steps *steps, enum check check, const char *what, struct github_verdict verdict)
{
    struct doctor *const doctor = steps->doctor;
    if (verdict.kind == GITHUB_DONE)
        REPORT_OK(doctor, check, "%s", what);
    else
        REPORT_FAILED(doctor, check, "mend that, and what \"rj-router doctor\" finds; then rehearse again",
                      "%s: %s", what,
                      redact_text(doctor->arena, doctor->config->policy.redactor, verdict.cause));
    return verdict.kind == GITHUB_DONE;
}
