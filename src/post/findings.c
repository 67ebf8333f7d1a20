#include "post/findings.h"

#include <inttypes.h>
#include <string.h>

#include "base/digest.h"
#include "base/map.h"
#include "base/pattern.h"
#include "post/field.h"
#include "post/listing.h"
#include "post/outline.h"

#define DEFAULT_SEVERITY "medium"
#define ADVICE "list each under \"### Findings\" as \"- **[high]** Title\", or in the block's \"findings\""

struct finding finding_of_post(struct arena *arena, const struct meta *meta, const char *title,
                               const char *identity)
{
    return (struct finding){
        .fingerprint = meta->fingerprints.count ? meta->fingerprints.items[0] : identity,
        .title = title,
        .severity = text_or(meta->severity, DEFAULT_SEVERITY),
        .labels = texts_copy(arena, &meta->labels),
    };
}

/* An entry of the block's "findings": an object, or just a title. */
static struct finding read_entry(struct fields *entry)
{
    struct arena *const arena = entry->arena;
    struct finding finding = {.title = text_trim(arena, json_string_at(entry->json, NULL))};
    if (!json_object_is_type(entry->json, json_type_object)) {
        entry->fault = finding.title ? NULL : "it must be an object with a \"title\"";
        return finding;
    }
    finding.title = field_text(entry, "title");
    const char *const priority = text_trim(arena, json_string_at(entry->json, "priority"));
    finding.severity = text_lower(arena, text_or(field_text(entry, "severity"), priority));
    finding.fingerprint = field_text(entry, "fingerprint");
    field_labels(entry, "labels", &finding.labels);
    return finding;
}

/* A whole number, also if it is written as a string. */
static bool read_count(struct arena *arena, json_object *value, int64_t *count)
{
    return value && text_to_number(text_trim(arena, json_object_get_string(value)), count);
}

/* How many findings the fields say there are, however a model spells the key. */
static int64_t announced_in(struct arena *arena, json_object *fields)
{
    static struct fixed_pattern counts = {
        .source = "(?i)^(?:(?:total|num)[-_]?findings|findings?[-_]?count|findings)\\z"};
    int64_t most = 0, count;
    if (!json_object_is_type(fields, json_type_object))
        return 0;
    json_object_object_foreach (fields, key, value)
        if (PATTERN_FITS(&counts, key)) {
            count = read_count(arena, value, &count) ? count : (int64_t)json_length(value);
            most = MAX(most, count);
        }
    return most;
}

static bool read_from_block(struct arena *arena, json_object *entries, struct findings *listed,
                            struct error *error)
{
    /* A number is only a count. */
    int64_t count;
    if (read_count(arena, entries, &count))
        return true;
    JSON_EACH (item, entries, .takes_one = true) {
        struct fields entry = {.arena = arena, .json = item.value};
        *ARRAY_ADD(arena, listed) = read_entry(&entry);
        if (entry.fault)
            return FAIL(error, "finding %zu of the block: %s", item.index + 1, entry.fault);
    }
    return true;
}

/* Reads the Markdown unless the block lists findings, and compares their number with the announced one. */
static bool read_from_markdown(struct arena *arena, const struct meta *meta, struct outline *outline,
                               struct findings *listed, struct texts *typed_titles, struct error *error)
{
    const struct listing listing = listed->count ? (struct listing){0} : listing_read(arena, outline);
    ARRAY_EACH (item, &listing.items) {
        *ARRAY_ADD(arena, listed) = (struct finding){.title = item->title, .severity = item->severity};
        texts_add(arena, typed_titles, item->typed_title);
    }
    const int64_t in_block = announced_in(arena, meta->json),
                  in_context = announced_in(arena, json_at(meta->json, "context"));
    const int64_t announced = MAX(listing.announced, MAX(in_block, in_context));
    if (announced > (int64_t)listed->count)
        listed->shortfall = text_format(arena, "the report announces %s, but %zu could be read",
                                        text_counted(arena, announced, "finding"), listed->count);
    const char *const advice = strstr(outline_text(outline), "\xC2\xA0")
                                   ? "it has no-break spaces, which Markdown takes for text; " ADVICE
                                   : ADVICE;
    if (listing.untitled_line)
        return FAIL(error, "the list at line %" PRId64 " rates a finding whose title is not a list item; %s",
                    listing.untitled_line, advice);
    if (listed->shortfall && (!listed->count || listing.unreadable))
        return FAIL(error, "%s; %s", listed->shortfall, advice);
    if (!listed->count && listing.unreadable && listing.announced)
        return FAIL(error, "the report's findings can't be read; %s", advice);
    return !listing.doubtful_line ||
           FAIL(error,
                "the text at line %" PRId64 " may hold findings, but is not a list under a plain "
                "Findings heading; %s, or write \"### Findings (0)\" if there are none",
                listing.doubtful_line, advice);
}

/* Fills in each finding's fingerprint and severity. typed_titles is empty if the block lists the findings. */
static bool complete(struct arena *arena, const struct meta *meta, struct findings *listed,
                     const struct texts *typed_titles, struct error *error)
{
    /* meta_read has checked these fields. */
    struct fields block = {.arena = arena, .json = meta->json};
    const struct texts parallel = field_list(&block, "finding_fingerprints");
    for (size_t i = 0; i < listed->count; i++) {
        struct finding *const finding = &listed->items[i];
        const char *const typed = typed_titles->count ? typed_titles->items[i] : finding->title;
        if (typed && !typed_titles->count)
            finding->title = wording_without_emphasis(arena, typed);
        if (text_empty(typed) || text_empty(finding->title))
            return FAIL(error, "finding %zu has no title", i + 1);
        finding->severity = text_or(finding->severity, text_or(meta->severity, DEFAULT_SEVERITY));
        if (!finding->fingerprint && parallel.count == listed->count)
            finding->fingerprint = parallel.items[i];
        if (!finding->fingerprint && listed->count == 1)
            finding->fingerprint = field_text(&block, "finding_fingerprint");
        if (!finding->fingerprint)
            finding->fingerprint =
                digest_of_text(arena, text_format(arena, "%s:%s", text_or(meta->campaign_id, ""), typed),
                               (size_t)DIGEST_SIZE * 2);
    }
    return true;
}

static bool drop_repeats(struct arena *arena, struct findings *listed, struct error *error)
{
    struct map seen = {0};
    size_t kept = 0;
    ARRAY_EACH (finding, listed) {
        struct finding *const first = map_get(&seen, finding->fingerprint);
        if (!first) {
            listed->items[kept] = *finding;
            map_put(arena, &seen, finding->fingerprint, &listed->items[kept++]);
            continue;
        }
        if (severity_rank(finding->severity) < severity_rank(first->severity))
            first->severity = finding->severity;
        texts_include_all(arena, &first->labels, &finding->labels);
        if (first->labels.count > FIELD_MAX_LABELS)
            return FAIL(error, "a repeated finding has more than %d labels in all", FIELD_MAX_LABELS);
    }
    listed->count = kept;
    return true;
}

bool findings_of_report(struct arena *arena, const struct meta *meta, struct outline *outline, int64_t limit,
                        struct findings *findings, struct error *error)
{
    struct findings listed = {0};
    struct texts typed_titles = {0};
    *findings = listed;
    if (!read_from_block(arena, json_at(meta->json, "findings"), &listed, error) ||
        !read_from_markdown(arena, meta, outline, &listed, &typed_titles, error) ||
        !complete(arena, meta, &listed, &typed_titles, error) || !drop_repeats(arena, &listed, error))
        return false;
    if ((int64_t)listed.count > limit)
        return FAIL(error, "the report has %zu findings; the most is %" PRId64, listed.count, limit);
    ARRAY_EACH (finding, &listed)
        texts_include_all(arena, &finding->labels, &meta->labels);
    *findings = listed;
    return true;
}
