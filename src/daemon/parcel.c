#include "daemon/parcel.h"

#include "daemon/notices.h"
#include "daemon/results.h"
#include "daemon/state.h"
#include "daemon/watch.h"
#include "daemon/writes.h"

static void discard(struct parcel *parcel)
{
    config_release(parcel->config);
    arena_free(parcel->arena);
}

static void depart(const struct error *failure, void *context)
{
    struct parcel *const parcel = context;
    /* What a router that has stopped still claims is taken up again at the next start. */
    if (failure || !parcel->daemon->github) {
        discard(parcel);
        return;
    }
    parcel->daemon->parcels_under_way++;
    if (!effect_types[parcel->items.items->stored.effect.kind].is_notice)
        writes_send(parcel);
    else
        notices_send(parcel);
}

struct parcel *parcel_new(struct round *round, const char *lane, int64_t thread_id)
{
    struct arena *const arena = arena_new();
    const struct row thread = db_first(round->db, arena, "thread_address", VALUES(thread_id));
    struct parcel *const parcel = ARENA_NEW(arena, struct parcel);
    *parcel = (struct parcel){
        .arena = arena,
        .daemon = round->daemon,
        .config = config_retain(round->config),
        .lane = text_copy(arena, lane),
        .owner = round->replica,
        .write = {.arena = arena,
                  .place = {row_number(&thread, "installation"),
                            text_or(row_text(&thread, "repository"), "")},
                  .node_id = text_or(row_text(&thread, "node_id"), ""),
                  .id = thread_id,
                  .number = row_number(&thread, "number")},
    };
    round->parcels++;
    round_then(round, depart, parcel);
    return parcel;
}

void parcel_claim(struct round *round, struct parcel *parcel, const struct stored_effect *stored)
{
    struct arena *const arena = parcel->arena;
    const struct effect *const effect = &stored->effect;
    db_change(round->db, "claim_effect", VALUES(stored->id, round->replica, round->now));
    ARRAY_ADD(arena, &parcel->items)->stored = (struct stored_effect){
        .effect = {.kind = effect->kind,
                   .key = text_copy(arena, effect->key),
                   .agent = text_copy(arena, effect->agent),
                   .text = text_copy(arena, effect->text),
                   .add = texts_copy(arena, &effect->add),
                   .remove = texts_copy(arena, &effect->remove),
                   .not_before = effect->not_before},
        .id = stored->id,
        .thread_id = stored->thread_id,
        .event_id = stored->event_id,
        .lane = parcel->lane,
        /* If the store has been restored from a backup, an older effect may have been sent since. */
        .uncertain = stored->uncertain || stored->created_at < round->daemon->started_at,
    };
}

static void record(struct round *round, void *context)
{
    results_record(round, context);
}

static void recorded(UNUSED const struct error *failure, void *context)
{
    struct parcel *const parcel = context;
    parcel->daemon->parcels_under_way--;
    watch_ring(parcel->daemon, parcel->write.id);
    discard(parcel);
}

void parcel_return(struct parcel *parcel)
{
    daemon_write(parcel->daemon,
                 (struct task){.run = record, .done = recorded, .context = parcel, .insists = true});
}
