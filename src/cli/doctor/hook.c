/* The App's webhook as GitHub has it, and whether its recent deliveries arrived. */
#include <inttypes.h>
#include <string.h>

#include "cli/doctor/checks.h"
#include "net/http.h"

enum {
    MAX_PAGES = 3,
    CAUSE_CHARACTERS = 100,
};

struct cause {
    int64_t status;
    const char *words, *latest;
    size_t count;
    bool lasts; /* nothing has been accepted since */
};

struct delivery_log {
    struct map guids;
    ARRAY(struct cause) causes;
    bool any_accepted;
};

#define ACTIVATE_FIX "in the App's settings, make the webhook active and enter the router's public URL"

static const char *fix_for(const struct cause *cause)
{
    if (cause->status == 401)
        return "make the App's webhook secret the same as the one in webhook.secret_file";
    if (cause->status == 403)
        return "let GitHub's addresses through the proxy or firewall";
    if (cause->status == 404 || cause->status == 405)
        return "make the webhook URL lead to webhook.path on webhook.listen";
    if (cause->status == 400 || cause->status == 415)
        return "have the proxy pass body and headers unchanged; \"delivery_refused\" in the log has the "
               "reason";
    if (cause->status == 413)
        return "raise webhook.max_body, or the proxy's limit on bodies";
    if (cause->status == 503)
        return "see in the router's log whether it was down, overloaded, or unable to write to its store";
    if (cause->status / 100 == 3)
        return "give the App the final URL: GitHub follows no redirect";
    if (text_contains(cause->words, "certificate") || text_contains(cause->words, "tls"))
        return "serve a certificate for the webhook's host from a public authority, with its whole chain";
    if (text_contains(cause->words, "timed out"))
        return "find what keeps the answer past GitHub's 10 seconds: a firewall, the proxy, or a slow disk";
    return "check that the router runs, and that DNS, firewall and proxy lead to webhook.listen; "
           "without a public address, name a URL at which nothing answers, and set recovery.every to 1m or "
           "less";
}

/* GitHub logs 0, 502 or 504 when nothing answers, and a proxy says 520 or more when nothing is behind it. */
static bool is_left_to_sweep(const struct doctor *doctor, const struct cause *cause)
{
    return doctor->config->recovery.every <= FREQUENT_SWEEP &&
           (cause->status == 0 || cause->status == 502 || cause->status == 504 || cause->status >= 520);
}

static void count_failure(struct doctor *doctor, struct delivery_log *log, json_object *attempt)
{
    const int64_t status = json_number_at(attempt, "status_code");
    const char *const words = text_or(json_string_at(attempt, "status"), "no cause given");
    ARRAY_EACH (cause, &log->causes) {
        if (cause->status == status && text_equal(cause->words, words)) {
            cause->count++;
            return;
        }
    }
    *ARRAY_ADD(doctor->arena, &log->causes) = (struct cause){
        status, text_copy(doctor->arena, words),
        text_copy(doctor->arena, text_or(json_string_at(attempt, "delivered_at"), "an unknown time")), 1,
        !log->any_accepted};
}

/* The newest come first, so each delivery is judged by its last attempt. */
static void read_deliveries(struct doctor *doctor, const struct github_reply *reply, void *context)
{
    struct delivery_log *const log = context;
    JSON_EACH (row, reply->json) {
        const char *const guid = text_copy(doctor->arena, json_string_at(row.value, "guid"));
        if (!guid || !map_add(doctor->arena, &log->guids, guid))
            continue;
        if (json_number_at(row.value, "status_code") / 100 == 2)
            log->any_accepted = true;
        else
            count_failure(doctor, log, row.value);
    }
}

static size_t length_without_slash(const char *path)
{
    const size_t length = strlen(path);
    return length && path[length - 1] == '/' ? length - 1 : length;
}

static void check_url(struct doctor *doctor, const char *url, bool works)
{
    const char *const own = doctor->config->webhook.path;
    const char *const origin = http_origin(doctor->arena, url), *const path =
                                                                    http_parse_url(doctor->arena, url).path;
    if (!origin || !path) {
        REPORT_FAILED(doctor, CHECK_WEBHOOK, ACTIVATE_FIX, "the App has no webhook URL");
        return;
    }
    const size_t length = length_without_slash(path), own_length = length_without_slash(own);
    const bool ends_alike = length >= own_length && strncmp(path + length - own_length, own, own_length) == 0;
    if (ends_alike && length == own_length)
        REPORT_OK(doctor, CHECK_WEBHOOK, "GitHub delivers to %s%s", origin, path);
    else
        report(doctor, CHECK_WEBHOOK, works || (ends_alike && own_length) ? GRADE_WARNING : GRADE_FAILED,
               text_format(doctor->arena,
                           "unless a proxy rewrites the path, set the App's webhook URL to "
                           "%s%s, or change webhook.path",
                           origin, own),
               "GitHub delivers to the path %s, but webhook.path is %s", path, own);
    if (text_starts(origin, "http:") && !http_is_loopback(url))
        REPORT_WARNING(doctor, CHECK_WEBHOOK, "put a proxy with TLS in front, and use https",
                       "deliveries travel unencrypted to %s", origin);
}

static void read_hook(struct doctor *doctor, const struct github_reply *reply, void *context)
{
    const struct delivery_log *const log = context;
    const bool latest_accepted = log->any_accepted && !(log->causes.count && log->causes.items[0].lasts);
    check_url(doctor, text_or(json_string_at(reply->json, "url"), ""), latest_accepted);
    if (text_empty(json_string_at(reply->json, "secret")))
        REPORT_FAILED(doctor, CHECK_WEBHOOK,
                      "enter the content of webhook.secret_file as the webhook secret in the App's settings",
                      "the webhook has no secret, so the router refuses every delivery");
    /* GitHub gives this as a string or as a number. */
    if (text_equal(json_string_at(reply->json, "insecure_ssl"), "1") ||
        json_number_at(reply->json, "insecure_ssl"))
        REPORT_FAILED(doctor, CHECK_WEBHOOK, "enable SSL verification in the App's settings",
                      "GitHub does not verify the webhook's TLS certificate");
}

static void report_cause(struct doctor *doctor, const struct delivery_log *log, const struct cause *cause)
{
    const char *const words = redact_text(doctor->arena, doctor->config->policy.redactor, cause->words);
    const char *const failures = text_format(
        doctor->arena, "%zu of the last %zu failed with \"%s\" (status %" PRId64 "), the latest at %s",
        cause->count, log->guids.count, text_shorten(doctor->arena, words, CAUSE_CHARACTERS), cause->status,
        cause->latest);
    if (!cause->lasts)
        REPORT_WARNING(doctor, CHECK_DELIVERIES, fix_for(cause), "%s; later ones arrived", failures);
    else if (!is_left_to_sweep(doctor, cause))
        REPORT_FAILED(doctor, CHECK_DELIVERIES, fix_for(cause), "%s; none has arrived since", failures);
    else if (log->any_accepted)
        REPORT_WARNING(doctor, CHECK_DELIVERIES, fix_for(cause),
                       "%s; earlier ones arrived, but now they come by the sweep", failures);
    else
        REPORT_OK(doctor, CHECK_DELIVERIES,
                  "GitHub cannot reach the webhook, so deliveries come by the sweep: %s", failures);
}

static void end_deliveries(struct doctor *doctor, bool whole, void *context)
{
    const struct delivery_log *const log = context;
    ARRAY_EACH (cause, &log->causes)
        report_cause(doctor, log, cause);
    if (log->any_accepted && !log->causes.count)
        REPORT_OK(doctor, CHECK_DELIVERIES, "none of the last %zu failed", log->guids.count);
    else if (whole && !log->guids.count)
        REPORT_SKIPPED(doctor, CHECK_DELIVERIES,
                       "GitHub has logged no recent delivery; post in a thread to make one");
    doctor_get(doctor, (struct rest_query){
                           .check = CHECK_WEBHOOK,
                           .what = "the App's webhook",
                           .fix = ACTIVATE_FIX,
                           .path = "/app/hook/config",
                           .read = read_hook,
                           .context = context,
                       });
}

void hook_check(struct doctor *doctor)
{
    doctor_get(doctor, (struct rest_query){
                           .check = CHECK_DELIVERIES,
                           .what = "the log of deliveries",
                           .fix = "in the App's settings, make the webhook active",
                           .path = "/app/hook/deliveries?per_page=100",
                           .more_pages = MAX_PAGES - 1,
                           .read = read_deliveries,
                           .end = end_deliveries,
                           .context = ARENA_NEW(doctor->arena, struct delivery_log),
                       });
}
