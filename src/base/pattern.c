#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdatomic.h>
#include <string.h>

#include "base/text.h"

enum {
    MOST_SPANS = 10,
    ASCII_STRIDE = 64,
    STEP_LIMIT = 1000000,
    STACK_LIMIT = 8 * 1024 * 1024
};

/* What matching needs on each thread. */
static _Thread_local struct {
    pcre2_match_data *match;
    pcre2_match_context *limits;
    pcre2_jit_stack *stack;
} workspace;

static void free_workspace(UNUSED void *nothing)
{
    pcre2_match_data_free(workspace.match);
    pcre2_match_context_free(workspace.limits);
    pcre2_jit_stack_free(workspace.stack);
}

static void prepare_workspace(void)
{
    if (workspace.match)
        return;
    workspace.match = memory_checked(pcre2_match_data_create(MOST_SPANS, NULL));
    workspace.limits = memory_checked(pcre2_match_context_create(NULL));
    workspace.stack = pcre2_jit_stack_create(STACK_LIMIT / 256, STACK_LIMIT, NULL);
    pcre2_jit_stack_assign(workspace.limits, NULL, workspace.stack);
    pcre2_set_match_limit(workspace.limits, STEP_LIMIT);
    pcre2_set_heap_limit(workspace.limits, STACK_LIMIT / 1024);
    arena_defer(arena_of_thread(), free_workspace, NULL);
}

static void free_code(void *code)
{
    pcre2_code_free(code);
}

/* Not with PCRE2_MATCH_INVALID_UTF: under it, the JIT of 10.42 fails \S, \W and \D beyond ASCII. */
static const struct pattern *compile(struct arena *arena, const char *source, uint32_t options,
                                     struct error *error)
{
    pcre2_compile_context *const context = memory_checked(pcre2_compile_context_create(NULL));
    pcre2_set_newline(context, PCRE2_NEWLINE_ANYCRLF);
    int cause;
    PCRE2_SIZE offset;
    pcre2_code *const code = pcre2_compile(
        (PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED,
        options | PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C | PCRE2_USE_OFFSET_LIMIT, &cause, &offset, context);
    pcre2_compile_context_free(context);
    if (!code) {
        PCRE2_UCHAR words[200];
        pcre2_get_error_message(cause, words, sizeof words);
        return FAIL_NULL(error, "%s, at offset %zu", (const char *)words, offset);
    }
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    if (arena) /* a fixed pattern has none */
        arena_defer(arena, free_code, code);
    return (const struct pattern *)code;
}

const struct pattern *pattern_compile(struct arena *arena, const char *source, struct error *error)
{
    return compile(arena, source, 0, error);
}

const struct pattern *pattern_compile_unicode(struct arena *arena, const char *source, struct error *error)
{
    return compile(arena, source, PCRE2_UCP, error);
}

const struct pattern *pattern_fixed(struct fixed_pattern *fixed)
{
    const struct pattern *compiled = atomic_load(&fixed->compiled);
    if (compiled)
        return compiled;
    void *const code = memory_checked((void *)compile(NULL, fixed->source, 0, &(struct error){""}));
    if (!atomic_compare_exchange_strong(&fixed->compiled, &compiled, code))
        pcre2_code_free(code);
    return atomic_load(&fixed->compiled);
}

enum pattern_result pattern_find_starting(const struct pattern *pattern, const char *text, size_t length,
                                          struct span starts, struct span *spans, size_t span_count)
{
    prepare_workspace();
    pcre2_set_offset_limit(workspace.limits, starts.end);
    const int found = pcre2_match((const pcre2_code *)pattern, (PCRE2_SPTR)text, length, starts.start,
                                  PCRE2_NO_UTF_CHECK, workspace.match, workspace.limits);
    if (found < 0)
        return found == PCRE2_ERROR_NOMATCH ? PATTERN_ABSENT : PATTERN_TOO_COSTLY;
    const PCRE2_SIZE *const offsets = pcre2_get_ovector_pointer(workspace.match);
    const size_t set = found ? (size_t)found : MOST_SPANS;
    for (size_t i = 0; i < span_count; i++)
        spans[i] = i < set && offsets[2 * i] != PCRE2_UNSET
                       ? (struct span){offsets[2 * i], offsets[2 * i + 1]}
                       : (struct span){0, 0};
    return PATTERN_FOUND;
}

enum pattern_result pattern_find(const struct pattern *pattern, const char *text, size_t length, size_t from,
                                 struct span *spans, size_t span_count)
{
    /* Checking the text at each match would make a search for all of them quadratic. */
    if (!from && pattern_valid_utf8(text, length) < length)
        return PATTERN_TOO_COSTLY;
    return pattern_find_starting(pattern, text, length, (struct span){from, length}, spans, span_count);
}

bool pattern_fixed_finds(struct fixed_pattern *fixed, const char *text, struct span *spans, size_t span_count)
{
    return pattern_find(pattern_fixed(fixed), text, strlen(text), 0, spans, span_count) == PATTERN_FOUND;
}

char *pattern_group(struct arena *arena, struct fixed_pattern *fixed, const char *text, size_t group)
{
    struct span spans[MOST_SPANS];
    if (!pattern_fixed_finds(fixed, text, spans, MOST_SPANS))
        return NULL;
    return text_slice(arena, text + spans[group].start, spans[group].end - spans[group].start);
}

static size_t validate_utf8(const char *bytes, size_t length)
{
    static struct fixed_pattern anything = {.source = ""};
    prepare_workspace();
    const int found = pcre2_match((const pcre2_code *)pattern_fixed(&anything), (PCRE2_SPTR)bytes, length, 0,
                                  0, workspace.match, NULL);
    return found >= 0 ? length : found == PCRE2_ERROR_BADUTFOFFSET ? 0 : pcre2_get_startchar(workspace.match);
}

static bool is_ascii(const char *bytes, size_t length)
{
    unsigned char bits = 0;
    for (size_t i = 0; i < length; i++)
        bits |= (unsigned char)bytes[i];
    return bits < 0x80;
}

/* Most text is ASCII, which is far quicker to pass over than to validate. */
size_t pattern_valid_utf8(const char *bytes, size_t length)
{
    size_t start = 0, end = length;
    while (end - start >= ASCII_STRIDE && is_ascii(bytes + start, ASCII_STRIDE))
        start += ASCII_STRIDE;
    while (end - start >= ASCII_STRIDE && is_ascii(bytes + end - ASCII_STRIDE, ASCII_STRIDE))
        end -= ASCII_STRIDE;
    if (end - start < ASCII_STRIDE && is_ascii(bytes + start, end - start))
        return length;
    const size_t valid = start + validate_utf8(bytes + start, end - start);
    return valid < end ? valid : length;
}
