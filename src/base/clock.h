/* Times are milliseconds since 1970 in UTC, and durations are milliseconds. */
#pragma once

#include "base/memory.h"

#define SECOND INT64_C(1000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
/* No limit. As a duration it means for ever, and as a time, never. */
#define UNLIMITED INT64_MAX

int64_t clock_now(void);
/* For measuring how long something took: it never jumps. */
int64_t clock_steady(void);
int64_t clock_steady_microseconds(void);
/* A time plus a duration, which may be UNLIMITED. */
int64_t clock_after(int64_t time, int64_t duration);

/* The wait after so many failures in a row: first, then doubled each time up to most. */
int64_t duration_doubled(int64_t first, int64_t failures, int64_t most);

/* ISO 8601, with any fraction and offset. */
bool clock_parse(const char *text, int64_t *time);
/* As 2026-03-10T14:30:00Z. */
char *clock_format(struct arena *arena, int64_t time);

/* Numbers with the units ms, s, m, h and d: "90s", "1.5h", "1h 30m". */
bool duration_parse(const char *text, int64_t *duration);
/* A duration before now, a time, or a date in UTC. */
bool clock_parse_since(const char *text, int64_t now, int64_t *since);
/* In its two largest units: "1h30m". */
const char *duration_format(struct arena *arena, int64_t duration);
