#include "store/lists.h"

#include <string.h>

#include "routing/decision.h"
#include "store/db/query.h"
#include "store/effects.h"
#include "store/search_index.h"

enum {
    CHUNK = 250,
    /* One page looks at this many rows, however few of them fit. Those that an index rules out do not count.
     */
    WINDOW = 5000
};

struct scan {
    const struct list_filter *filter;
    /* It takes the id to stay below, a number of rows and the key, and gives rows with a falling "id". */
    const char *statement;
    struct value key;
    bool only_pending;
    const char *agent;
    struct texts indexed; /* what each fitting event has in its searched columns */
    struct {
        const char *column, *wanted;
    } tests[5];
};

/* An event keeps the name under which it came, and another repository may have that name by now. */
static bool is_in_repository(struct arena *arena, const struct list_filter *filter, const struct row *row)
{
    const char *const thread = text_or(row_text(row, "thread"), "");
    return text_equal_nocase(text_slice(arena, thread, strcspn(thread, "#")), filter->repository) ||
           (filter->was_renamed && text_equal_nocase(row_text(row, "repository"), filter->repository));
}

static bool fits(struct arena *arena, const struct scan *scan, const struct row *row)
{
    const struct list_filter *const filter = scan->filter;
    for (size_t i = 0; i < COUNT_OF(scan->tests); i++)
        if (scan->tests[i].wanted &&
            !text_equal_nocase(scan->tests[i].wanted, row_text(row, scan->tests[i].column)))
            return false;
    if (filter->hides_echoes && text_equal(row_text(row, "outcome"), ruling_outcome_names[RULING_ECHO]))
        return false;
    if (scan->only_pending && (text_equal(row_text(row, "state"), effect_state_names[EFFECT_PARKED]) ||
                               text_starts(row_text(row, "lane"), "inbox:")))
        return false;
    if (filter->repository && !is_in_repository(arena, filter, row))
        return false;
    if (scan->agent && !text_equal_nocase(scan->agent, row_text(row, "agent")) &&
        !texts_has(&filter->aliases, text_or(row_text(row, "agent"), "")))
        return false;
    for (const char *const *column = search_columns; filter->search && *column; column++)
        if (text_contains(text_or(row_text(row, *column), ""), filter->search))
            return true;
    return !filter->search;
}

static struct list_page run_scan(struct db *db, struct arena *arena, const struct scan *scan)
{
    struct list_page page = {.next = scan->filter->cursor ? scan->filter->cursor : INT64_MAX};
    int64_t below = page.next;
    for (int seen = 0; seen < WINDOW && below; seen += CHUNK) {
        SCOPED_ARENA(scratch);
        below = search_index_skip(db, &scan->indexed, below);
        const struct value values[] = {value_of_number(below), value_of_number(CHUNK), scan->key};
        const struct rows rows =
            db_query(db, scratch, scan->statement, (struct values){values, COUNT_OF(values)});
        ARRAY_EACH (row, &rows) {
            below = row_number(row, "id");
            if (fits(scratch, scan, row) && ++page.total <= scan->filter->limit)
                *ARRAY_ADD(arena, &page.ids) = below;
            if (page.total <= scan->filter->limit)
                page.next = below;
            else if (!scan->filter->wants_total)
                return page;
        }
        below = rows.count < CHUNK ? 0 : below;
    }
    page.next = page.total <= scan->filter->limit ? below : page.next;
    page.has_total = scan->filter->wants_total && !below;
    return page;
}

static struct list_page scan_events(struct db *db, struct arena *arena, const struct list_filter *filter)
{
    const char *indexed[] = {filter->search, filter->sender, filter->thread_name,
                             filter->was_renamed ? NULL : filter->repository};
    const struct scan scan = {
        .filter = filter,
        .indexed = {indexed, filter->thread_key ? 0 : COUNT_OF(indexed), 0},
        .statement = filter->thread_key                          ? "scan_events_of_thread"
                     : text_equal(filter->state, LIST_UNDECIDED) ? "scan_undecided_events"
                     : filter->state                             ? "scan_events_by_outcome"
                                                                 : "scan_events",
        .key = filter->thread_key ? value_of_number(filter->thread_key) : value_of_text(filter->state),
        .tests = {{"outcome", filter->state},
                  {"kind", filter->kind},
                  {"source", filter->source},
                  {"sender", filter->sender},
                  {"thread", filter->thread_name}},
    };
    return run_scan(db, arena, &scan);
}

static int64_t count_events(struct db *db, const struct list_filter *filter)
{
    const char *const echo = ruling_outcome_names[RULING_ECHO];
    if (!filter->state)
        return db_number(db, "count_events", NO_VALUES) -
               (filter->hides_echoes ? db_number(db, "count_events_by_outcome", VALUES(echo)) : 0);
    if (filter->hides_echoes && text_equal(filter->state, echo))
        return 0;
    return db_number(db, "count_events_by_outcome", VALUES(filter->state));
}

struct list_page lists_events(struct db *db, struct arena *arena, const struct list_filter *filter)
{
    const bool is_narrowed = filter->cursor || filter->thread_key || filter->thread_name ||
                             filter->repository || filter->kind || filter->source || filter->sender ||
                             filter->search;
    if (is_narrowed || !filter->wants_total)
        return scan_events(db, arena, filter);
    struct list_filter uncounted = *filter;
    uncounted.wants_total = false;
    struct list_page page = scan_events(db, arena, &uncounted);
    page.total = count_events(db, filter);
    page.has_total = true;
    return page;
}

struct list_page lists_effects(struct db *db, struct arena *arena, const struct list_filter *filter)
{
    const int state = names_find(effect_state_names, text_or(filter->state, LIST_UNFINISHED));
    const bool ended_too =
        state < 0 ? text_equal(filter->state, LIST_ALL) : effect_state_is_final((enum effect_state)state);
    const struct scan scan = {
        .filter = filter,
        .statement = filter->thread_key
                         ? (ended_too ? "scan_effects_of_thread" : "scan_unfinished_effects_of_thread")
                     : state == EFFECT_PARKED  ? "scan_parked_effects"
                     : state == EFFECT_DROPPED ? "scan_dropped_effects"
                     : ended_too               ? "scan_effects"
                                               : "scan_unfinished_effects",
        .key = value_of_number(filter->thread_key),
        .agent = filter->agent,
        .only_pending = text_equal(filter->state, LIST_PENDING),
        .tests = {{"state", state < 0 ? NULL : filter->state},
                  {"kind", filter->kind},
                  {"lane", filter->lane}},
    };
    return run_scan(db, arena, &scan);
}

static int64_t serial_to_stay_below(struct db *db, const struct list_filter *filter)
{
    const int64_t end = db_number(db, "last_handoff_serial", NO_VALUES) + 1;
    return filter->cursor ? MIN(filter->cursor, end) : end;
}

static struct list_page page_of_handoffs(struct arena *arena, const struct list_filter *filter,
                                         const struct rows *rows, int64_t lowest)
{
    struct list_page page = {.next = lowest > 1 ? lowest : 0,
                             .total = (int64_t)rows->count,
                             .has_total = filter->wants_total && lowest <= 1 && rows->count <= WINDOW};
    for (size_t i = 0; i < MIN(rows->count, (size_t)filter->limit); i++)
        texts_add(arena, &page.handoff_ids, row_text(&rows->items[i], "id"));
    if (rows->count > page.handoff_ids.count)
        page.next = row_number(&rows->items[page.handoff_ids.count - 1], "serial");
    return page;
}

struct list_page lists_handoffs(struct db *db, struct arena *arena, const struct list_filter *filter)
{
    const char *const state = text_or(filter->state, "");
    const bool unfinished = text_equal(state, LIST_UNFINISHED);
    /* These are the states that pile up for ever. */
    const bool may_be_many = !*state || text_equal(state, handoff_state_names[HANDOFF_RESOLVED]) ||
                             text_equal(state, handoff_state_names[HANDOFF_CANCELLED]);
    const bool by_state = !filter->thread_key && !may_be_many && !filter->sender && !filter->repository;
    const int64_t below = serial_to_stay_below(db, filter);
    const int64_t lowest = filter->thread_key || by_state ? 0 : below - WINDOW;
    const struct rows rows =
        db_query(db, arena,
                 filter->thread_key ? "list_handoffs_of_thread"
                 : by_state         ? "list_handoffs_by_state"
                                    : "list_handoffs_down_to",
                 VALUES(unfinished ? "queued" : state, unfinished ? "open" : state,
                        unfinished ? "acknowledged" : state, text_or(filter->agent, ""), filter->overdue,
                        text_or(filter->sender, ""), text_or(filter->repository, ""), below,
                        (filter->wants_total ? WINDOW : filter->limit) + 1, filter->unsettled,
                        filter->thread_key ? filter->thread_key : lowest));
    return page_of_handoffs(arena, filter, &rows, lowest);
}

struct list_page lists_handoffs_of_agent(struct db *db, struct arena *arena, const struct list_filter *filter)
{
    const bool unfinished = text_equal(filter->state, LIST_UNFINISHED);
    const int64_t below = serial_to_stay_below(db, filter);
    const int64_t lowest = unfinished ? 0 : below - WINDOW;
    const struct rows rows =
        db_query(db, arena, unfinished ? "list_unfinished_of_agent" : "list_handoffs_of_agent",
                 VALUES(filter->agent, lowest, below, filter->limit + 1));
    return page_of_handoffs(arena, filter, &rows, lowest);
}

struct list_page lists_handoffs_of_chain(struct db *db, struct arena *arena, const char *chain,
                                         const struct list_filter *filter)
{
    const struct rows rows = db_query(db, arena, "list_handoffs_of_chain",
                                      VALUES(chain, text_equal(filter->state, LIST_UNFINISHED),
                                             serial_to_stay_below(db, filter), filter->limit + 1));
    return page_of_handoffs(arena, filter, &rows, 0);
}
