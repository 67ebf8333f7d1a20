#include "base/metrics.h"

#include <stdatomic.h>
#include <string.h>

#define PREFIX "rj_router_"
#define MICROSECONDS_PER_SECOND 1e6

static const char *const type_names[] = {"counter", "gauge", "histogram"};
/* In microseconds. */
static const int64_t bounds[] = {500,    1000,   2500,    5000,    10000,   25000,    50000,    100000,
                                 250000, 500000, 1000000, 2500000, 5000000, 10000000, 30000000, 60000000};

struct series {
    struct metric_labels values;
    int64_t count;
};

struct histogram {
    _Atomic int64_t buckets[COUNT_OF(bounds) + 1], sum;
};

static ARRAY(struct series) counters[METRIC_COUNT];
static struct histogram histograms[METRIC_COUNT];

void metric_add(enum metric counter, struct metric_labels values, int64_t amount)
{
    const char *const first = text_or(values.first, ""), *const second = text_or(values.second, "");
    ARRAY_EACH (series, &counters[counter])
        if (text_equal(series->values.first, first) && text_equal(series->values.second, second)) {
            series->count += amount;
            return;
        }
    struct arena *const arena = arena_of_thread();
    *ARRAY_ADD(arena, &counters[counter]) =
        (struct series){{text_copy(arena, first), text_copy(arena, second)}, amount};
}

void metric_declare(enum metric counter, const char *const *words)
{
    for (; *words; words++)
        metric_add(counter, METRIC_LABELS(*words), 0);
}

void metric_observe(enum metric histogram, int64_t microseconds)
{
    size_t bucket = 0;
    while (bucket < COUNT_OF(bounds) && microseconds > bounds[bucket])
        bucket++;
    atomic_fetch_add_explicit(&histograms[histogram].buckets[bucket], 1, memory_order_relaxed);
    atomic_fetch_add_explicit(&histograms[histogram].sum, MAX(microseconds, 0), memory_order_relaxed);
}

static void add_label(struct buffer *line, char before, const char *name, const char *value)
{
    buffer_format(line, "%c%s=\"", before, name);
    for (const char *at = text_or(value, ""); *at; at++) {
        if (strchr("\\\"\n", *at))
            buffer_add(line, "\\");
        buffer_add_bytes(line, *at == '\n' ? "n" : at, 1);
    }
    buffer_add(line, "\"");
}

static void put_sample(struct exposition *exposition, enum metric metric, const char *suffix,
                       struct metric_labels names, struct metric_labels values, double value)
{
    struct buffer *const line = &exposition->samples[metric];
    line->arena = exposition->arena;
    buffer_format(line, PREFIX "%s%s", metric_table[metric].name, suffix);
    if (names.first)
        add_label(line, '{', names.first, values.first);
    if (names.second)
        add_label(line, ',', names.second, values.second);
    buffer_format(line, "%s %.15g\n", names.first ? "}" : "", value);
}

void exposition_put(struct exposition *exposition, enum metric metric, struct metric_labels values,
                    double value)
{
    put_sample(exposition, metric, "", metric_table[metric].labels, values, value);
}

static void put_histogram(struct exposition *exposition, enum metric metric)
{
    const struct histogram *const histogram = &histograms[metric];
    int64_t count = 0;
    for (size_t i = 0; i <= COUNT_OF(bounds); i++) {
        const char *const bound =
            i < COUNT_OF(bounds)
                ? text_format(exposition->arena, "%g", (double)bounds[i] / MICROSECONDS_PER_SECOND)
                : "+Inf";
        count += histogram->buckets[i];
        put_sample(exposition, metric, "_bucket", METRIC_LABELS("le"), METRIC_LABELS(bound), (double)count);
    }
    put_sample(exposition, metric, "_sum", METRIC_UNLABELLED, METRIC_UNLABELLED,
               (double)histogram->sum / MICROSECONDS_PER_SECOND);
    put_sample(exposition, metric, "_count", METRIC_UNLABELLED, METRIC_UNLABELLED, (double)count);
}

void exposition_put_counted(struct exposition *exposition)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (metric_table[metric].type == METRIC_HISTOGRAM)
            put_histogram(exposition, metric);
        ARRAY_EACH (series, &counters[metric])
            exposition_put(exposition, metric, series->values, (double)series->count);
    }
}

void exposition_print(const struct exposition *exposition, struct buffer *text)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct metric_row *const row = &metric_table[metric];
        const struct buffer *const samples = &exposition->samples[metric];
        if (!samples->length)
            continue;
        buffer_format(text, "# HELP " PREFIX "%s %s\n# TYPE " PREFIX "%s %s\n", row->name, row->help,
                      row->name, type_names[row->type]);
        buffer_add_bytes(text, samples->bytes, samples->length);
    }
}
