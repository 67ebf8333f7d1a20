#include "daemon/round.h"

#include "base/clock.h"
#include "daemon/record.h"
#include "daemon/state.h"

struct round round_begin(struct daemon *daemon, struct db *db)
{
    struct arena *const arena = arena_new();
    return (struct round){
        .daemon = daemon,
        .db = db,
        .arena = arena,
        .config = daemon_retain_config(daemon),
        .now = db_begin(db),
        .next_at = UNLIMITED,
        .log.arena = arena,
        .conversation.arena = arena,
    };
}

bool round_end(struct round *round, struct tasks *tasks, struct error *error)
{
    ARRAY_EACH (tally, &round->tallies)
        db_change(round->db, "add_tally", VALUES(tally->kind, tally->name, *tally->count, round->now));
    const bool committed = db_commit(round->db, error);
    if (committed) {
        log_flush(&round->log);
        record_flush(round);
        tasks_move(tasks, &round->sequels);
        daemon_hand_back(round->daemon, tasks);
    } else {
        tasks_fail(&round->sequels, error);
        daemon_hand_back(round->daemon, &round->sequels);
    }
    config_release(round->config);
    arena_free(round->arena);
    return committed;
}

void round_then(struct round *round, task_done *sequel, void *context)
{
    tasks_add(&round->sequels, (struct task){.done = sequel, .context = context});
}

void round_again_at(struct round *round, int64_t time)
{
    round->next_at = MIN(round->next_at, time);
}

void round_tally(struct round *round, const char *kind, const char *name, int64_t count)
{
    struct arena *const arena = round->arena;
    const char *const key = text_format(arena, "%s %s", kind, name);
    int64_t *sum = map_get(&round->tallies_by_name, key);
    if (!sum) {
        sum = ARENA_NEW(arena, int64_t);
        map_put(arena, &round->tallies_by_name, key, sum);
        *ARRAY_ADD(arena, &round->tallies) = (struct counted){kind, text_copy(arena, name), sum};
    }
    *sum += count;
}
