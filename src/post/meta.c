#include "post/meta.h"

#include <string.h>

#include "base/digest.h"
#include "base/map.h"
#include "post/block.h"
#include "post/field.h"
#include "post/outline.h"
#include "post/search.h"

const char *const message_type_names[] = {"plain",    "report",   "handoff", "acknowledge",
                                          "response", "escalate", NULL};
const char *const action_names[] = {"", "scan", "review", "fix", "confirm", "implement", "none", NULL};
const char *const outcome_names[] = {"done", "confirmed", "failed", "later", NULL};
const char *const severity_names[] = {"critical", "high", "medium", "low", NULL};

static const char router_name[] = "rj-router";
static const char checksum_key[] = "checksum";

enum {
    CHECKSUM_DIGITS = 16,
    ECHOED_CHARACTERS = 60
};

bool meta_is_answer(enum message_type type)
{
    return type == MESSAGE_ACKNOWLEDGE || type == MESSAGE_RESPONSE || type == MESSAGE_ESCALATE;
}

int severity_rank(const char *severity)
{
    const int rank = names_find(severity_names, severity);
    return rank < 0 ? SEVERITY_UNRANKED : rank;
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Spells a value the same way whatever its layout, key order, escapes, null members and form of numbers. */
static void add_canonical(struct buffer *out, json_object *value, const char *left_out)
{
    if (json_object_is_type(value, json_type_object)) {
        struct texts keys = {0};
        json_object_object_foreach (value, key, member)
            if (member && !text_equal(key, left_out))
                texts_add(out->arena, &keys, key);
        ARRAY_SORT(&keys, compare_keys);
        buffer_add(out, "{");
        ARRAY_EACH (name, &keys) {
            buffer_format(out, "%zu:%s", strlen(*name), *name);
            add_canonical(out, json_object_object_get(value, *name), NULL);
        }
    } else if (json_object_is_type(value, json_type_array)) {
        buffer_add(out, "[");
        JSON_EACH (item, value)
            add_canonical(out, item.value, NULL);
    } else if (json_object_is_type(value, json_type_double)) {
        buffer_format(out, "%.17g", json_object_get_double(value));
    } else {
        buffer_add(out, json_print(out->arena, value));
    }
    buffer_add(out, ";");
}

static const char *checksum_of(struct arena *arena, json_object *fields)
{
    struct buffer canonical = {.arena = arena};
    add_canonical(&canonical, fields, checksum_key);
    return digest_of_text(arena, buffer_text(&canonical), CHECKSUM_DIGITS);
}

void meta_seal(json_object *fields)
{
    SCOPED_ARENA(arena);
    json_object_object_del(fields, "via");
    json_object_object_del(fields, checksum_key);
    json_put_string(fields, "via", router_name);
    json_put_string(fields, checksum_key, checksum_of(arena, fields));
}

static bool is_unchanged_copy(struct arena *arena, json_object *fields)
{
    const char *const checksum = json_string_at(fields, checksum_key);
    return checksum && text_equal(checksum, checksum_of(arena, fields));
}

const char *meta_write(struct arena *arena, json_object *fields)
{
    /* A bracket could end the block, and a hosted agent would take a hidden mention for a call. */
    static const char *const escapes[][2] = {{"<", "\\u003c"}, {">", "\\u003e"}, {"@", "\\u0040"}};
    const char *json = json_print_pretty(arena, fields);
    for (size_t i = 0; i < COUNT_OF(escapes); i++)
        json = search_replace_literal(arena, escapes[i][0], json, escapes[i][1]);
    return text_format(arena, "<!-- rj-meta\n%s\n-->", json);
}

/* Gives 0 if the field is absent or wrong. unsaid is our name for an absent one; no block may use it. */
static int read_name(struct fields *fields, const char *key, const char *const *names, const char *unsaid)
{
    struct arena *const arena = fields->arena;
    const char *const word = text_shorten(arena, field_text(fields, key), ECHOED_CHARACTERS);
    const int value = text_equal_nocase(word, unsaid) ? -1 : names_find(names, word);
    if (!word || value >= 0)
        return MAX(value, 0);
    const struct texts all = texts_of_names(names);
    const struct texts choices = texts_without(arena, &all, &(struct texts){.items = &unsaid, .count = 1});
    const char *const all_choices = text_format(arena, "; use one of %s", texts_join(arena, &choices, ", "));
    FIELD_FAULT(fields, "unknown %s \"%s\"%s", key, word, texts_suggest(arena, &choices, word, all_choices));
    return 0;
}

const char *meta_outcome_of_synonym(const char *word)
{
    static const char *const done[] = {"success",   "successful", "succeeded", "ok", "complete",
                                       "completed", "fixed",      "resolved",  NULL};
    static const char *const failed[] = {"failure", "fail", "error", "unsuccessful", NULL};
    return names_find(done, word) >= 0     ? outcome_names[OUTCOME_DONE]
           : names_find(failed, word) >= 0 ? outcome_names[OUTCOME_FAILED]
                                           : NULL;
}

static void read_names(struct fields *fields, struct meta *meta)
{
    /* The synonym is replaced in the block, where rules on meta.outcome see it too. */
    json_put_string(meta->json, "outcome",
                    meta_outcome_of_synonym(text_trim(fields->arena, json_string_at(meta->json, "outcome"))));
    meta->type = (enum message_type)read_name(fields, "message_type", message_type_names, "plain");
    meta->action = (enum action)read_name(fields, "action_requested", action_names, "");
    meta->outcome = (enum outcome)read_name(fields, "outcome", outcome_names, NULL);
    meta->attempt = MAX(json_number_at(meta->json, "attempt"), 0);
    if (meta->type == MESSAGE_PLAIN)
        FIELD_FAULT(fields, "the block has no \"message_type\"");
}

static void read_finding(struct fields *fields, struct meta *meta)
{
    struct arena *const arena = fields->arena;
    const char *const first = field_text(fields, "finding_fingerprint");
    const struct texts others = field_list(fields, "finding_fingerprints");
    struct map seen = {0};
    if (first && map_add(arena, &seen, first))
        texts_add(arena, &meta->fingerprints, first);
    ARRAY_EACH (other, &others)
        if (*other && map_add(arena, &seen, *other))
            texts_add(arena, &meta->fingerprints, *other);

    json_object *const context = json_at(meta->json, "context");
    if (context && !json_object_is_type(context, json_type_object))
        FIELD_FAULT(fields, "\"context\" must be an object");
    const char *const severity = field_text(fields, "context.severity");
    const char *const misplaced = text_or(text_trim(arena, json_string_at(meta->json, "severity")), NULL);
    meta->severity = text_lower(arena, text_or(severity, text_or(field_text(fields, "priority"), misplaced)));
    field_labels(fields, "context.finding_type", &meta->labels);
    field_labels(fields, "context.labels", &meta->labels);
}

static bool read_fields(struct arena *arena, struct meta *meta, struct error *error)
{
    struct fields fields = {.arena = arena, .json = meta->json};
    meta->via_router = text_equal_nocase(text_trim(arena, json_string_at(meta->json, "via")), router_name);
    meta->from = field_text(&fields, "from");
    const char *const version = field_text(&fields, "version");
    if (version && !text_equal(version, "1") && !text_equal(version, "1.0"))
        FIELD_FAULT(&fields, "the block has version \"%s\"; only version 1 is known",
                    text_shorten(arena, version, ECHOED_CHARACTERS));
    if (!meta->from)
        FIELD_FAULT(&fields, "the block has no \"from\"");
    read_names(&fields, meta);
    meta->to = field_text(&fields, "to");
    meta->campaign_id = field_text(&fields, "campaign_id");
    meta->run_id = field_text(&fields, "run_id");
    meta->handoff_id = field_text(&fields, "handoff_id");
    read_finding(&fields, meta);
    return !fields.fault || FAIL(error, "%s", fields.fault);
}

/* Reads only the sender and the type, so that no other fault hides an answer. */
static bool read_answer(struct arena *arena, const char *start, const char *end, struct meta *meta)
{
    static const char *const keys[] = {"from", "message_type"};
    const struct block block = {.start = start, .end = end};
    struct error ignored;
    json_object *const json = block_parse(arena, &block, &ignored);
    *meta = (struct meta){.json = json_new_object(arena)};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        json_put_string(meta->json, keys[i],
                        json ? json_string_at(json, keys[i]) : block_guess(arena, &block, keys[i]));
    return read_fields(arena, meta, &ignored) && meta_is_answer(meta->type);
}

/* Looks in the last block that is displayed as code, and then in any code that opens with an object. */
static bool read_displayed_answer(struct arena *arena, struct outline *outline, struct meta *meta)
{
    const char *last = NULL;
    ARRAY_EACH (opener, outline_openers(outline))
        if (opener->after_name && opener->displayed && !opener->quoted)
            last = opener->after_name;
    if (last && read_answer(arena, last, text_or(strstr(last, "-->"), strchr(last, '\0')), meta))
        return true;
    ARRAY_EACH (part, outline_parts(outline))
        if (part->kind == PART_CODE && !part->quoted &&
            part->start[strspn(part->start, "`~ \njsoncJSON5")] == '{' &&
            read_answer(arena, part->start, part->end, meta))
            return true;
    *meta = (struct meta){0};
    return false;
}

enum meta_result meta_read(struct arena *arena, struct outline *outline, struct meta *meta,
                           struct error *error)
{
    *meta = (struct meta){0};
    const struct blocks blocks = block_find_all(arena, outline);
    for (size_t i = blocks.count; i-- > 0;) {
        json_object *const json = block_parse(arena, &blocks.items[i], error);
        if (!json) {
            meta->from = block_guess(arena, &blocks.items[i], "from");
            return META_BROKEN;
        }
        if (!is_unchanged_copy(arena, json)) {
            meta->json = json;
            return read_fields(arena, meta, error) ? META_FOUND : META_BROKEN;
        }
    }
    const struct block missed = block_find_near_miss(arena, outline, &blocks);
    /* A copy of the router's block says nothing, however it is mangled. */
    const struct block content = {.start = missed.start, .end = missed.end};
    struct error ignored;
    if (missed.start && !is_unchanged_copy(arena, block_parse(arena, &content, &ignored))) {
        error_set(error, "%s", missed.fault);
        meta->from = block_guess(arena, &missed, "from");
        return META_BROKEN;
    }
    if (strstr(outline_text(outline), "message_type") && read_displayed_answer(arena, outline, meta))
        return META_IN_CODE;
    return blocks.count ? META_COPIED : outline_names_block(outline) ? META_QUOTED : META_ABSENT;
}
