#include "base/log.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"

const char *const log_level_names[] = {"debug", "info", "warning", "error", NULL};
const char *const log_format_names[] = {"text", "json", NULL};

static atomic_int least_level = LOG_LEVEL_INFO;
static atomic_int line_format = LOG_FORMAT_TEXT;

void log_configure(enum log_level least, enum log_format format)
{
    least_level = (int)least;
    line_format = (int)format;
}

json_object *log_line(struct arena *arena, enum log_level level, const char *event, struct values fields)
{
    const int64_t now = clock_now();
    json_object *const line = json_new_object(arena);
    json_put_string(line, "time",
                    text_format(arena, "%.19s.%03dZ", clock_format(arena, now), (int)(now % SECOND)));
    json_put_string(line, "level", log_level_names[level]);
    json_put_string(line, "event", event);
    for (const struct value *key = fields.items; key && key < fields.items + fields.count; key += 2)
        if (key[1].is_number)
            json_put_number(line, key->text, key[1].number);
        else
            json_put_string(line, key->text, key[1].text);
    return line;
}

static const char *as_text(struct arena *arena, json_object *line)
{
    enum {
        UNNAMED_FIELDS = 3
    };
    struct buffer text = {.arena = arena};
    size_t position = 0;
    json_object_object_foreach (line, key, value) {
        const char *const word = json_string_at(value, NULL);
        buffer_add(&text, position ? " " : "");
        if (position++ >= UNNAMED_FIELDS) {
            buffer_add(&text, key);
            buffer_add(&text, "=");
        }
        buffer_add(&text, !text_empty(word) && !strpbrk(word, " \"=\\") ? word : json_print(arena, value));
    }
    return buffer_text(&text);
}

void log_hold(struct buffer *held, json_object *line)
{
    if (names_find(log_level_names, json_string_at(line, "level")) < least_level)
        return;
    SCOPED_ARENA(arena);
    const char *const text = line_format == LOG_FORMAT_JSON ? json_print(arena, line) : as_text(arena, line);
    buffer_add(held, text_printable(arena, text, false));
    buffer_add(held, "\n");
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
    log_hold(&held, log_line(arena, level, event, fields));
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
