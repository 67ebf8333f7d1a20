#include "cli/doctor/report.h"

#include <stdlib.h>
#include <string.h>

#include "cli/command.h"

static const char *const check_names[CHECK_COUNT] = {
    "config",     "credentials", "clock",      "installations", "permissions",
    "events",     "webhook",     "deliveries", "repositories",  "discussions",
    "categories", "labels",      "logins",     "endpoints",     "store"};
static const char *const grade_names[] = {"failed", "warning", "skipped", "ok"};

void report_add(struct report *report, enum check check, enum grade grade, const char *fix,
                const char *format, ...)
{
    struct buffer message = {.arena = report->arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&message, format, arguments);
    va_end(arguments);
    *ARRAY_ADD(report->arena, &report->results) = (struct result){check, grade, buffer_text(&message), fix};
}

void report_skip_rest(struct report *report, const char *reason)
{
    bool made[CHECK_COUNT] = {false};
    ARRAY_EACH (result, &report->results)
        made[result->check] = true;
    for (enum check check = CHECK_CONFIG; check < CHECK_COUNT; check++)
        if (!made[check])
            report_add(report, check, GRADE_SKIPPED, NULL, "%s", reason);
}

size_t report_count(const struct report *report, enum grade grade)
{
    size_t count = 0;
    ARRAY_EACH (result, &report->results)
        count += result->grade == grade;
    return count;
}

static int compare(const void *first, const void *second)
{
    const struct result *const a = first, *const b = second;
    if (a->check != b->check)
        return (int)a->check - (int)b->check;
    return a->grade != b->grade ? (int)a->grade - (int)b->grade : strverscmp(a->message, b->message);
}

static void print_as_json(const struct report *report)
{
    json_object *const whole = json_new_object(report->arena);
    json_put_bool(whole, "ok", !report_count(report, GRADE_FAILED));
    json_put_number(whole, "failures", (int64_t)report_count(report, GRADE_FAILED));
    json_put_number(whole, "warnings", (int64_t)report_count(report, GRADE_WARNING));
    json_object *const list = json_put_array(whole, "results");
    ARRAY_EACH (result, &report->results) {
        json_object *const item = json_put_object(list, NULL);
        json_put_string(item, "check", check_names[result->check]);
        json_put_string(item, "status", grade_names[result->grade]);
        json_put_string(item, "message", result->message);
        json_put_string(item, "fix", result->fix);
    }
    print_json(whole);
}

static void print_as_text(const struct report *report)
{
    ARRAY_EACH (result, &report->results) {
        print_line("%-8s %-14s %s", grade_names[result->grade], check_names[result->check], result->message);
        if (result->fix)
            print_line("%23s fix: %s", "", result->fix);
    }
    const size_t failures = report_count(report, GRADE_FAILED),
                 warnings = report_count(report, GRADE_WARNING);
    print_line("%zu failure%s, %zu warning%s", failures, failures == 1 ? "" : "s", warnings,
               warnings == 1 ? "" : "s");
}

void report_print(struct report *report, bool as_json)
{
    if (report->results.count)
        qsort(report->results.items, report->results.count, sizeof *report->results.items, compare);
    if (as_json)
        print_as_json(report);
    else
        print_as_text(report);
}
