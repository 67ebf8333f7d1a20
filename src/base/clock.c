#include "base/clock.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/text.h"

static int64_t read_microseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t clock_now(void)
{
    return read_microseconds(CLOCK_REALTIME) / 1000;
}

int64_t clock_steady(void)
{
    return clock_steady_microseconds() / 1000;
}

int64_t clock_steady_microseconds(void)
{
    return read_microseconds(CLOCK_MONOTONIC);
}

int64_t clock_after(int64_t time, int64_t duration)
{
    int64_t sum;
    return __builtin_add_overflow(time, duration, &sum) ? UNLIMITED : sum;
}

int64_t duration_doubled(int64_t first, int64_t failures, int64_t most)
{
    int64_t wait = first;
    for (int64_t count = 1; count < failures && wait > 0 && wait < most; count++)
        wait = clock_after(wait, wait);
    return MIN(wait, most);
}

bool clock_parse(const char *text, int64_t *time)
{
    struct tm fields = {0};
    const char *rest = text ? strptime(text, "%Y-%m-%dT%H:%M:%S", &fields) : NULL;
    if (!rest)
        return false;
    int64_t fraction = 0;
    if (*rest == '.')
        for (int64_t unit = 100; isdigit((unsigned char)*++rest); unit /= 10)
            fraction += unit * (*rest - '0');
    rest = strptime(rest, "%z", &fields);
    if (!rest || *rest)
        return false;
    const int64_t offset = fields.tm_gmtoff;
    *time = (timegm(&fields) - offset) * SECOND + fraction;
    return true;
}

char *clock_format(struct arena *arena, int64_t time)
{
    const time_t seconds = (time_t)(time / SECOND);
    struct tm fields = {0};
    char text[64];
    gmtime_r(&seconds, &fields);
    return text_slice(arena, text, strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &fields));
}

static const struct unit {
    const char *name;
    int64_t length;
} units[] = {{"d", DAY}, {"h", HOUR}, {"m", MINUTE}, {"s", SECOND}, {"ms", 1}};

static const struct unit *take_unit(const char **text)
{
    *text += strspn(*text, " ");
    const size_t length = strspn(*text, "dhms");
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strlen(units[i].name) == length && strncmp(*text, units[i].name, length) == 0) {
            *text += length + strspn(*text + length, " ");
            return &units[i];
        }
    return NULL;
}

bool duration_parse(const char *text, int64_t *duration)
{
    double total = 0;
    text += strspn(text, " ");
    do {
        const size_t digits = strspn(text, "0123456789.");
        char *end;
        const double amount = strtod(text, &end);
        if (!digits || end != text + digits)
            return false;
        text = end;
        const struct unit *const unit = take_unit(&text);
        if (!unit)
            return false;
        total += amount * (double)unit->length;
    } while (*text);
    if (total > (double)(36500 * DAY))
        return false;
    *duration = (int64_t)total;
    return true;
}

bool clock_parse_since(const char *text, int64_t now, int64_t *since)
{
    SCOPED_ARENA(arena);
    int64_t period;
    if (!duration_parse(text, &period))
        return clock_parse(text, since) || clock_parse(text_format(arena, "%sT00:00:00Z", text), since);
    *since = MAX(now - period, 1);
    return true;
}

const char *duration_format(struct arena *arena, int64_t duration)
{
    if (duration == UNLIMITED)
        return "unlimited";
    struct buffer text = {.arena = arena};
    size_t first = 0;
    while (first < COUNT_OF(units) && duration < units[first].length)
        first++;
    for (size_t i = first; i < MIN(first + 2, COUNT_OF(units)); i++) {
        if (duration >= units[i].length)
            buffer_format(&text, "%" PRId64 "%s", duration / units[i].length, units[i].name);
        duration %= units[i].length;
    }
    return text_or(buffer_text(&text), "0s");
}
