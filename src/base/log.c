#include "base/log.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"

const char *const log_level_names[] = {"debug", "info", "warning", "error", NULL};
const char *const log_format_names[] = {"text", "json", NULL};

enum {
    USUAL_LENGTH = 400
};

static atomic_int least_level = LOG_LEVEL_INFO;
static atomic_int line_format = LOG_FORMAT_TEXT;

void log_configure(enum log_level least, enum log_format format)
{
    least_level = (int)least;
    line_format = (int)format;
}

static void add_key(struct log_line *line, const char *key)
{
    buffer_add(&line->text, line->is_json ? ",\"" : " ");
    buffer_add(&line->text, key);
    buffer_add(&line->text, line->is_json ? "\":" : "=");
}

static void add_text(struct log_line *line, const char *key, const char *text)
{
    add_key(line, key);
    if (line->is_json || !*text || strpbrk(text, " \"=\\"))
        json_quote(&line->text, text);
    else
        buffer_add(&line->text, text);
}

struct log_line log_line(struct arena *arena, enum log_level level, const char *event, struct values fields)
{
    const int64_t now = clock_now();
    struct log_line line = {buffer_with_room(arena, USUAL_LENGTH), level, line_format == LOG_FORMAT_JSON};
    buffer_format(&line.text,
                  line.is_json ? "{\"time\":\"%.19s.%03dZ\",\"level\":\"%s\",\"event\":\"%s\""
                               : "%.19s.%03dZ %s %s",
                  clock_format(arena, now), (int)(now % SECOND), log_level_names[level], event);
    for (const struct value *key = fields.items; key && key < fields.items + fields.count; key += 2)
        if (key[1].is_number) {
            add_key(&line, key->text);
            buffer_add_number(&line.text, key[1].number);
        } else if (key[1].text) {
            add_text(&line, key->text, key[1].text);
        }
    return line;
}

void log_add_members(struct log_line *line, json_object *object)
{
    json_object_object_foreach (object, key, value)
        if (json_string_at(value, NULL)) {
            add_text(line, key, json_string_at(value, NULL));
        } else {
            add_key(line, key);
            buffer_add(&line->text, json_print(line->text.arena, value));
        }
}

void log_hold(struct buffer *held, struct log_line *line)
{
    if ((int)line->level < least_level)
        return;
    buffer_add(held, text_printable(line->text.arena, buffer_text(&line->text), false));
    buffer_add(held, line->is_json ? "}\n" : "\n");
}

void log_flush(struct buffer *held)
{
    if (held->length)
        fwrite(held->bytes, 1, held->length, stderr);
    held->length = 0;
}

void log_write(enum log_level level, const char *event, struct values fields)
{
    if ((int)level < least_level)
        return;
    SCOPED_ARENA(arena);
    struct buffer held = {.arena = arena};
    struct log_line line = log_line(arena, level, event, fields);
    log_hold(&held, &line);
    log_flush(&held);
}

int64_t log_admit(struct log_quota *quota)
{
    const int64_t count = ++quota->count, now = clock_steady();
    if (now < quota->quiet_until)
        return 0;
    *quota = (struct log_quota){.quiet_until = now + 10 * SECOND};
    return count;
}
