#include "api/scan.h"

#include "api/input.h"
#include "event/thread_name.h"

enum {
    CHUNK = 250,
    /* One page looks at this many rows, however few of them fit. */
    WINDOW = 5000
};

struct sieve {
    json_object *input;
    struct texts filters, searched;
    const char *search, *thread_prefix;
};

static bool fits(const struct sieve *sieve, const struct row *row)
{
    ARRAY_EACH (name, &sieve->filters) {
        const char *const wanted = json_string_at(sieve->input, *name);
        if (wanted && !text_equal_nocase(wanted, row_text(row, *name)))
            return false;
    }
    if (sieve->thread_prefix && !text_starts(text_or(row_text(row, "thread"), ""), sieve->thread_prefix))
        return false;
    if (text_empty(sieve->search))
        return true;
    ARRAY_EACH (name, &sieve->searched)
        if (text_contains(text_or(row_text(row, *name), ""), sieve->search))
            return true;
    return false;
}

static void fill(struct round *round, struct api_call *call, const struct scan *scan,
                 const struct sieve *sieve, struct page page)
{
    json_object *const list = json_put_array(call->result, scan->list);
    int64_t below = page.cursor ? page.cursor : INT64_MAX;
    for (int seen = 0; seen < WINDOW; seen += CHUNK) {
        struct values values = {
            (const struct value[]){value_of_number(below), value_of_number(CHUNK), scan->key}, 3};
        values.count -= !scan->key.is_number && !scan->key.text;
        const struct rows rows = db_query(round->db, call->arena, scan->statement, values);
        ARRAY_EACH (row, &rows) {
            if (fits(sieve, row)) {
                if (json_length(list) == (size_t)page.limit) {
                    api_put_next(call, below);
                    return;
                }
                scan->view(round, call->arena, row, json_put_object(list, NULL));
            }
            below = row_number(row, "id");
        }
        if (rows.count < CHUNK)
            return;
    }
    api_put_next(call, below);
}

void api_scan(struct round *round, struct api_call *call, const struct scan *scan)
{
    struct arena *const arena = call->arena;
    const char *const repository = json_string_at(call->input, "repository");
    const struct sieve sieve = {
        .input = call->input,
        .filters = texts_split(arena, scan->filters, " "),
        .searched = scan->searched ? texts_split(arena, scan->searched, " ") : (struct texts){0},
        .search = json_string_at(call->input, "search"),
        .thread_prefix = repository ? text_format(arena, "%s#", repository) : NULL,
    };
    struct page page;
    if (repository && !thread_name_is_repository(repository))
        api_refuse(call, 400, "repository must be OWNER/REPO");
    else if (api_page(call, &page))
        fill(round, call, scan, &sieve, page);
}
