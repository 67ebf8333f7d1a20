/*
 * Logs one line for each event on standard error, as text or JSON. No value can break its line. It is safe on
 * any thread.
 */
#pragma once

#include "base/json.h"
#include "base/values.h"

enum log_level {
    LOG_LEVEL_DEBUG,
    LOG_LEVEL_INFO,
    LOG_LEVEL_WARNING,
    LOG_LEVEL_ERROR,
};
extern const char *const log_level_names[];

enum log_format {
    LOG_FORMAT_TEXT,
    LOG_FORMAT_JSON,
};
extern const char *const log_format_names[];

void log_configure(enum log_level least, enum log_format format);

struct log_line {
    struct buffer text;
    enum log_level level;
    bool is_json;
};

/* The fields are key, value, key, value. A NULL value is left out. */
struct log_line log_line(struct arena *arena, enum log_level level, const char *event, struct values fields);
/* Adds each member of the object as a field. */
void log_add_members(struct log_line *line, json_object *object);
/* Adds the line to lines that log_flush writes at once, such as those of one transaction. */
void log_hold(struct buffer *held, struct log_line *line);
void log_flush(struct buffer *held);
/* Writes a line at once. */
void log_write(enum log_level level, const char *event, struct values fields);
#define LOG(level, event, ...) log_write(LOG_LEVEL_##level, event, VALUES(__VA_ARGS__))

/* Strangers can cause some lines at will, so each kind is written only now and then, with a count. */
struct log_quota {
    int64_t count, quiet_until;
};
/* Counts one more. Gives 0 if it is too soon for a line, else how many there were since the last. */
int64_t log_admit(struct log_quota *quota);
