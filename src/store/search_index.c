#include "store/search_index.h"

#include <string.h>

#include "store/db/query.h"

enum {
    BLOCK_IDS = 1024, /* as in search_index.sql */
    BLOCKS_PER_UPDATE = 4,
    MOST_BLOCKS_PER_READ = 16,
    RUN = 4,
    /* A block has about 45,000 runs, most of them from delivery ids. They set under half of the bits. */
    FILTER_BITS = 80000,
    /* The store holds only text, so each six bits are a character from this one on. */
    BITS_PER_CHARACTER = 6,
    NO_BITS = '0',
    FILTER_LENGTH = FILTER_BITS / BITS_PER_CHARACTER + 1,
};

const char *const search_columns[] = {"thread", "title", "sender", "delivery", NULL};

NAMED_ARRAY(bits, uint32_t);

/* One for each run. The hash is part of the store's format. */
static void add_bits(struct arena *arena, struct bits *bits, const char *text)
{
    uint64_t run = 0;
    for (size_t count = 1; text && *text; count++) {
        run = run << 16 | (uint16_t)text_take_folded(&text);
        if (count >= RUN)
            *ARRAY_ADD(arena, bits) = (uint32_t)((run * 0x9E3779B97F4A7C15U >> 32) % FILTER_BITS);
    }
}

static int mask_of(uint32_t bit)
{
    return 1 << bit % BITS_PER_CHARACTER;
}

static void index_block(struct db *db, int64_t block)
{
    SCOPED_ARENA(arena);
    const struct rows rows = db_query(db, arena, "scan_events", VALUES((block + 1) * BLOCK_IDS, BLOCK_IDS));
    char *const filter = arena_alloc(arena, FILTER_LENGTH + 1);
    struct bits bits = {0};
    size_t count = 0;
    for (; count < rows.count && row_number(&rows.items[count], "id") >= block * BLOCK_IDS; count++) {
        bits.count = 0;
        for (const char *const *column = search_columns; *column; column++)
            add_bits(arena, &bits, row_text(&rows.items[count], *column));
        ARRAY_EACH (bit, &bits)
            ((unsigned char *)filter)[*bit / BITS_PER_CHARACTER] |= (unsigned char)mask_of(*bit);
    }
    for (size_t i = 0; i < FILTER_LENGTH; i++)
        filter[i] = (char)(filter[i] + NO_BITS);
    if (count)
        db_change(db, "save_block", VALUES(block, filter));
    else
        db_change(db, "delete_block", VALUES(block));
}

bool search_index_update(struct db *db)
{
    SCOPED_ARENA(arena);
    for (int done = 0; done < BLOCKS_PER_UPDATE; done++) {
        const struct row next = db_first(db, arena, "block_to_index", NO_VALUES);
        if (row_number(&next, "block") >= row_number(&next, "newest"))
            return false;
        index_block(db, row_number(&next, "block"));
    }
    return true;
}

static bool rules_out(const char *filter, const struct bits *bits)
{
    if (!filter || strlen(filter) != FILTER_LENGTH)
        return false;
    ARRAY_EACH (bit, bits)
        if (!((filter[*bit / BITS_PER_CHARACTER] - NO_BITS) & mask_of(*bit)))
            return true;
    return false;
}

int64_t search_index_skip(struct db *db, const struct texts *texts, int64_t below)
{
    SCOPED_ARENA(arena);
    struct bits bits = {0};
    ARRAY_EACH (text, texts)
        add_bits(arena, &bits, *text);
    for (int64_t limit = 1; bits.count && below; limit = MIN(limit * 2, MOST_BLOCKS_PER_READ)) {
        SCOPED_ARENA(scratch);
        const struct rows rows =
            db_query(db, scratch, "indexed_blocks", VALUES((below - 1) / BLOCK_IDS, limit));
        ARRAY_EACH (row, &rows) {
            if (row_number(row, "block") != (below - 1) / BLOCK_IDS ||
                !rules_out(row_text(row, "bits"), &bits))
                return below;
            below = row_number(row, "block") * BLOCK_IDS;
        }
        if ((int64_t)rows.count < limit)
            break;
    }
    return below;
}
