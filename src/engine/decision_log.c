#include "engine/decision_log.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/metrics.h"
#include "store/board.h"
#include "store/counts.h"

struct pending_count {
    const char *kind, *name;
    int64_t count;
};

/* The kinds of hourly counter. Their names are the times at which the hours start. */
static const char *const hourly_kinds[] = {"events", "offered", "resolved", "escalated"};

static void count(struct engine *engine, const char *kind, const char *name, int64_t amount)
{
    struct arena *const arena = engine->arena;
    struct pending_count *const pending = map_obtain(
        arena, &engine->log.counts_by_name, text_format(arena, "%s %s", kind, name), sizeof *pending);
    if (!pending->kind)
        *ARRAY_ADD(arena, &engine->log.counts) = pending;
    *pending = (struct pending_count){kind, text_copy(arena, name), pending->count + amount};
}

static void count_hourly(struct engine *engine, const char *kind)
{
    count(engine, kind, text_number(engine->arena, engine->now - engine->now % HOUR), 1);
}

static void keep_ruling(struct engine *engine, struct arena *arena, struct entry *entry, json_object *ruling,
                        const char *facts, enum log_level level)
{
    entry->outcome = text_copy(engine->arena, json_string_at(ruling, "outcome"));
    journal_add_ruling(engine->db, &(struct entry){.id = entry->id,
                                                   .outcome = entry->outcome,
                                                   .config_version = engine->config->version,
                                                   .ruling = json_print(arena, ruling),
                                                   .facts = facts});
    count(engine, "outcome", entry->outcome, 1);
    count_hourly(engine, "events");
    if (level < engine->config->log.level)
        return;
    struct log_line line = log_line(arena, level, "decision",
                                    VALUES("id", entry->id, "delivery", entry->delivery, "kind", entry->kind,
                                           "thread", entry->thread, "sender", entry->sender));
    log_add_members(&line, ruling);
    log_hold(&engine->log.lines, &line);
}

static json_object *begin_line(struct engine *engine, struct arena *arena, const struct entry *entry,
                               const char *type)
{
    json_object *const line = json_new_object(arena);
    json_put_time(line, "time", engine->now);
    json_put_string(line, "type", type);
    json_put_number(line, "event", entry->id);
    json_put_string(line, "thread", entry->thread);
    return line;
}

static void add_conversation(struct engine *engine, struct arena *arena, const struct entry *entry,
                             const struct situation *situation, const struct ruling *ruling)
{
    const struct reading *const reading = situation->reading;
    const struct redactor *const redactor = situation->policy->redactor;
    if (event_brings_text(situation->event) && reading->meta.json && ruling->from) {
        const struct post *const post = event_post(situation->event);
        json_object *const line = begin_line(engine, arena, entry, "message");
        json_put_string(line, "url", post->url);
        json_put_string(line, "from", reading->from);
        json_put_string(line, "to", reading->to);
        json_put_string(line, "message_type", message_type_names[reading->meta.type]);
        json_put_string(line, "body", redact_text(arena, redactor, post->body));
        json_put(line, "meta", redact_json(arena, redactor, reading->meta.json));
        buffer_format(&engine->log.conversation, "%s\n", json_print(arena, line));
    }
    ARRAY_EACH (change, &ruling->handoffs) {
        json_object *const line = begin_line(engine, arena, entry, "state");
        json_object *const fields = record_to_json(arena, &change_shape, change);
        json_object_object_foreach (fields, key, value)
            json_put(line, key, value);
        buffer_format(&engine->log.conversation, "%s\n", json_print(arena, line));
    }
}

/* The record of an event that has waited for a look-up begins with what it had done by then. */
static struct ruling whole_ruling(struct arena *arena, const struct entry *entry, const struct ruling *rest)
{
    struct ruling whole = *rest, earlier;
    if (!entry->ruling || !record_parse(arena, &ruling_shape, entry->ruling, &earlier, &(struct error){0}) ||
        !earlier.handoffs.count)
        return whole;
    whole.command = text_or(whole.command, earlier.command);
    whole.approved_by = text_or(whole.approved_by, earlier.approved_by);
    whole.handoffs = earlier.handoffs;
    ARRAY_EACH (change, &rest->handoffs)
        *ARRAY_ADD(arena, &whole.handoffs) = *change;
    if (whole.outcome == RULING_IGNORED) {
        whole.outcome = RULING_ROUTED;
        whole.reason = NULL;
    }
    return whole;
}

void decision_log_add(struct engine *engine, struct entry *entry, const struct situation *situation,
                      const struct ruling *ruling, const char *facts)
{
    if (engine->mode == ENGINE_SIMULATED)
        return;
    SCOPED_ARENA(arena);
    const struct ruling whole = whole_ruling(arena, entry, ruling);
    json_object *const json = ruling_to_json(arena, &whole);
    if (entry->ruling && !whole.order.verb)
        json_put(json, "order", json_at(json_parse_or_null(arena, entry->ruling), "order"));
    keep_ruling(engine, arena, entry, json, facts, LOG_LEVEL_INFO);
    ARRAY_EACH (rule, &ruling->rules)
        count(engine, "rule", *rule, 1);
    ARRAY_EACH (rule, &ruling->shadow_rules)
        count(engine, "rule", *rule, 1);
    ARRAY_EACH (change, &ruling->handoffs)
        if (change->state == HANDOFF_OPEN)
            count_hourly(engine, "offered");
        else if (change->state == HANDOFF_RESOLVED || change->state == HANDOFF_ESCALATED)
            count_hourly(engine, handoff_state_names[change->state]);
    if (text_equal(entry->source, SOURCE_WEBHOOK))
        *ARRAY_ADD(engine->arena, &engine->log.arrivals) = entry->received_at;
    if (ruling->unrouted)
        count(engine, "unrouted", text_or(ruling->from, ""), ruling->unrouted);
    if (ruling->overflow)
        count(engine, "overflow", repository_owner(arena, situation->event->repository), ruling->overflow);
    if (engine->config->conversation_log)
        add_conversation(engine, arena, entry, situation, ruling);
}

void decision_log_measure(struct engine *engine, const struct measurements *measurements)
{
    ARRAY_EACH (each, measurements) {
        count(engine, TALLY_AGENT_HOUR, board_tally_name(engine->arena, each, engine->now), each->amount);
        /* A counter never falls. */
        if (each->amount > 0)
            count(engine, TALLY_AGENT, board_tally_name(engine->arena, each, 0), each->amount);
    }
}

void decision_log_park(struct engine *engine, struct entry *entry, const char *reason)
{
    if (engine->mode == ENGINE_SIMULATED)
        db_fail(engine->db, DB_FAULTY, "%s", reason);
    SCOPED_ARENA(arena);
    json_object *const ruling = json_new_object(arena);
    json_put_string(ruling, "outcome", OUTCOME_PARKED);
    json_put_string(ruling, "reason", reason);
    keep_ruling(engine, arena, entry, ruling, NULL, LOG_LEVEL_ERROR);
    if (text_equal(entry->source, SOURCE_ROUTER))
        journal_set_aside(engine->db, entry);
}

void decision_log_save(const struct engine *engine)
{
    ARRAY_EACH (pending, &engine->log.counts)
        counts_add(engine->db, (*pending)->kind, (*pending)->name, (*pending)->count);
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

void decision_log_flush(struct engine *engine)
{
    const struct buffer *const conversation = &engine->log.conversation;
    struct error error;
    log_flush(&engine->log.lines);
    ARRAY_EACH (arrival, &engine->log.arrivals)
        metric_observe(METRIC_DECISION_DELAY, (clock_now() - *arrival) * 1000);
    if (conversation->length &&
        !append(engine->config->conversation_log, conversation->bytes, conversation->length, &error))
        LOG(ERROR, "conversation_log_failed", "cause", error.message);
}

bool decision_log_check(const struct config *config, struct error *error)
{
    return !config->conversation_log || append(config->conversation_log, NULL, 0, error);
}

void decision_log_put_hours(struct db *db, int64_t now, json_object *list)
{
    SCOPED_ARENA(arena);
    for (int64_t start = now - now % HOUR - DAY + HOUR; start <= now; start += HOUR) {
        json_object *const hour = json_put_object(list, NULL);
        json_put_time(hour, "start", start);
        for (size_t i = 0; i < COUNT_OF(hourly_kinds); i++)
            json_put_number(hour, hourly_kinds[i],
                            counts_get(db, hourly_kinds[i], text_number(arena, start)).count);
    }
}
