/*
 * Logs one line for each event on standard error, as text or JSON. No value can break its line. It is safe on
 * any thread.
 */
#pragma once

#include "base/json.h"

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

/* Starts a line, to be filled with the json_put functions. */
json_object *log_begin(struct arena *arena, enum log_level level, const char *event);
/* Adds the line to lines that log_flush writes at once, such as those of one transaction. */
void log_hold(struct buffer *held, json_object *line);
void log_flush(struct buffer *held);
void log_write(json_object *line);

/* A line whose fields are all text, given as key, value, key, value. A NULL value is left out. */
#define LOG(level, event, ...) log_texts(LOG_LEVEL_##level, event, (const char *const[]){__VA_ARGS__, NULL})
void log_texts(enum log_level level, const char *event, const char *const *fields);

/* Strangers can cause some lines at will, so each kind is written only now and then, with a count. */
struct log_quota {
    int64_t count, quiet_until;
};
/* Counts one more. Gives 0 if it is too soon for a line, else how many there were since the last. */
int64_t log_admit(struct log_quota *quota);
