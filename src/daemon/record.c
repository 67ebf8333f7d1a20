#include "daemon/record.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/metrics.h"
#include "daemon/hours.h"

static void keep_ruling(struct round *round, struct arena *arena, const struct entry *entry,
                        json_object *ruling, enum log_level level)
{
    const char *const outcome = json_string_at(ruling, "outcome");
    db_change(round->db, "add_ruling",
              VALUES(entry->id, round->now, outcome, round->config->version, json_print(arena, ruling)));
    round_tally(round, "outcome", outcome, 1);
    hours_count(round, HOURLY_EVENTS);
    if (level < round->config->log.level)
        return;
    json_object *const line = log_begin(arena, level, "decision");
    json_put_number(line, "id", entry->id);
    json_put_string(line, "delivery", entry->delivery);
    json_put_string(line, "kind", entry->kind);
    json_put_string(line, "thread", entry->thread);
    json_put_string(line, "sender", entry->sender);
    json_object_object_foreach (ruling, key, value)
        json_put(line, key, value);
    log_hold(&round->log, line);
}

static json_object *begin_line(struct round *round, struct arena *arena, const struct entry *entry,
                               const char *type)
{
    json_object *const line = json_new_object(arena);
    json_put_time(line, "time", round->now);
    json_put_string(line, "type", type);
    json_put_number(line, "event", entry->id);
    json_put_string(line, "thread", entry->thread);
    return line;
}

static void add_conversation(struct round *round, struct arena *arena, const struct entry *entry,
                             const struct situation *situation, const struct ruling *ruling)
{
    const struct reading *const reading = situation->reading;
    const struct redactor *const redactor = situation->policy->redactor;
    if (event_brings_text(situation->event) && reading->meta.json && ruling->from) {
        const struct post *const post = event_post(situation->event);
        json_object *const line = begin_line(round, arena, entry, "message");
        json_put_string(line, "url", post->url);
        json_put_string(line, "from", reading->from);
        json_put_string(line, "to", reading->to);
        json_put_string(line, "message_type", message_type_names[reading->meta.type]);
        json_put_string(line, "body", redact_text(arena, redactor, post->body));
        json_put(line, "meta", redact_json(arena, redactor, reading->meta.json));
        buffer_format(&round->conversation, "%s\n", json_print(arena, line));
    }
    ARRAY_EACH (change, &ruling->handoffs) {
        json_object *const line = begin_line(round, arena, entry, "state");
        json_object *const fields = record_to_json(arena, &change_shape, change);
        json_object_object_foreach (fields, key, value)
            json_put(line, key, value);
        buffer_format(&round->conversation, "%s\n", json_print(arena, line));
    }
}

static void count_change(struct round *round, const struct change *change)
{
    if (change->state == HANDOFF_OPEN)
        hours_count(round, HOURLY_OFFERED);
    else if (change->state == HANDOFF_RESOLVED)
        hours_count(round, HOURLY_RESOLVED);
    else if (change->state == HANDOFF_ESCALATED)
        hours_count(round, HOURLY_ESCALATED);
}

void record_decision(struct round *round, const struct entry *entry, const struct situation *situation,
                     const struct ruling *ruling)
{
    SCOPED_ARENA(arena);
    keep_ruling(round, arena, entry, record_to_json(arena, &ruling_shape, ruling), LOG_LEVEL_INFO);
    ARRAY_EACH (rule, &ruling->rules)
        round_tally(round, "rule", *rule, 1);
    ARRAY_EACH (rule, &ruling->shadow_rules)
        round_tally(round, "rule", *rule, 1);
    ARRAY_EACH (change, &ruling->handoffs)
        count_change(round, change);
    if (text_equal(entry->source, SOURCE_WEBHOOK))
        *ARRAY_ADD(round->arena, &round->arrivals) = entry->received_at;
    if (ruling->unrouted)
        round_tally(round, "unrouted", text_or(ruling->from, ""), ruling->unrouted);
    if (round->config->conversation_log)
        add_conversation(round, arena, entry, situation, ruling);
}

void record_parked(struct round *round, const struct entry *entry, const char *reason)
{
    SCOPED_ARENA(arena);
    json_object *const ruling = json_new_object(arena);
    json_put_string(ruling, "outcome", OUTCOME_PARKED);
    json_put_string(ruling, "reason", reason);
    keep_ruling(round, arena, entry, ruling, LOG_LEVEL_ERROR);
}

/* The file is opened for each write, so that it can be rotated at any time. */
static bool append(const char *path, const char *bytes, size_t length, struct error *error)
{
    const int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, S_IRUSR | S_IWUSR);
    bool written = file >= 0;
    for (ssize_t count; written && length; bytes += count, length -= (size_t)count)
        written = (count = write(file, bytes, length)) > 0;
    if (!written)
        error_set(error, "cannot write the conversation log %s: %s", path, strerror(errno));
    if (file >= 0)
        close(file);
    return written;
}

void record_flush(const struct round *round)
{
    ARRAY_EACH (arrival, &round->arrivals)
        metric_observe(METRIC_DECISION_DELAY, (clock_now() - *arrival) * 1000);
    struct error error;
    if (round->conversation.length && !append(round->config->conversation_log, round->conversation.bytes,
                                              round->conversation.length, &error))
        LOG(ERROR, "conversation_log_failed", "cause", error.message);
}

bool record_check(const struct config *config, struct error *error)
{
    return !config->conversation_log || append(config->conversation_log, NULL, 0, error);
}
