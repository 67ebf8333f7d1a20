#include "cli/doctor/exam.h"

#include "net/alarm.h"
#include "net/http.h"

enum {
    AT_ONCE = 8
};

static void start_turns(struct exam *exam)
{
    while (!exam->rate_limited && exam->running < AT_ONCE && exam->started < exam->turns.count) {
        const struct turn turn = exam->turns.items[exam->started++];
        exam->running++;
        turn.start(exam, turn.context);
    }
}

void exam_queue(struct exam *exam, exam_step *start, void *context)
{
    *ARRAY_ADD(exam->arena, &exam->turns) = (struct turn){start, context};
    start_turns(exam);
}

void exam_end_turn(struct exam *exam)
{
    exam->running--;
    start_turns(exam);
    if (!exam->running)
        alarm_end_loop(exam->loop);
}

void exam_wait(struct exam *exam)
{
    if (exam->running)
        alarm_run_loop(exam->loop);
}

void exam_unreadable(struct exam *exam, enum check check, const char *what, struct github_verdict verdict,
                     const char *fix)
{
    if (verdict.kind == GITHUB_WAIT && text_starts(verdict.cause, "rate limited")) {
        exam->rate_limited = exam->list_incomplete = true;
        fix = text_format(exam->arena, "run doctor again in %s; it stopped here, with checks left to make",
                          duration_format(exam->arena, MAX(verdict.wait, MINUTE)));
    } else if (verdict.kind == GITHUB_RETRY || !fix) {
        fix = "check github.api_url, this machine's way to it, and GitHub's status; then run doctor again";
    }
    report_add(exam->report, check, GRADE_FAILED, fix, "%s cannot be read: %s", what,
               redact_text(exam->arena, exam->config->policy.redactor, verdict.cause));
}

struct asking {
    struct exam *exam;
    struct inquiry inquiry;
};

static void ask_page(struct exam *exam, void *context);

/* False if another page is to come. */
static bool take_page(struct asking *asking, const struct github_reply *reply, bool *whole)
{
    static const struct github_verdict garbled = {GITHUB_RETRY, "the answer is not JSON", 0};
    struct exam *const exam = asking->exam;
    struct inquiry *const inquiry = &asking->inquiry;
    const bool done = reply->verdict.kind == GITHUB_DONE;
    if (!done || !reply->json) {
        exam_unreadable(exam, inquiry->check, inquiry->what, done ? garbled : reply->verdict, inquiry->fix);
        return true;
    }
    inquiry->read(exam, reply, inquiry->context);
    inquiry->path = http_next_page(exam->arena, reply->response);
    *whole = !inquiry->path;
    if (inquiry->path && inquiry->more_pages-- > 0)
        return false;
    if (inquiry->path && inquiry->overflow)
        report_add(exam->report, inquiry->check, GRADE_WARNING,
                   "name repositories in full in \"repositories\": those need no list", "%s",
                   inquiry->overflow);
    return true;
}

static void on_page(const struct github_reply *reply, void *context)
{
    struct asking *const asking = context;
    bool whole = false;
    if (!take_page(asking, reply, &whole))
        exam_queue(asking->exam, ask_page, asking);
    else if (asking->inquiry.end)
        asking->inquiry.end(asking->exam, whole, asking->inquiry.context);
    exam_end_turn(asking->exam);
}

static void ask_page(struct exam *exam, void *context)
{
    const struct inquiry *const inquiry = &((const struct asking *)context)->inquiry;
    const bool as_app =
        !exam->config->github.token && !inquiry->place.installation && !inquiry->place.repository;
    github_rest(exam->github, as_app ? NULL : &inquiry->place, "GET", inquiry->path, NULL, on_page, context);
}

void exam_ask(struct exam *exam, struct inquiry inquiry)
{
    struct asking *const asking = ARENA_NEW(exam->arena, struct asking);
    *asking = (struct asking){exam, inquiry};
    exam_queue(exam, ask_page, asking);
}
