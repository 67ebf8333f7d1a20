#include "engine/engine.h"

void engine_wake_at(struct engine *engine, int64_t time)
{
    engine->next_at = MIN(engine->next_at, time);
}

void engine_wake_lane(struct engine *engine, const char *lane)
{
    if (!texts_has(&engine->woken_lanes, lane))
        texts_add(engine->arena, &engine->woken_lanes, text_copy(engine->arena, lane));
}

void engine_wake_inbox(struct engine *engine, const char *agent)
{
    if (texts_has(&engine->woken_inboxes, agent))
        return;
    texts_add(engine->arena, &engine->woken_inboxes, text_copy(engine->arena, agent));
    db_announce(engine->db, agent);
}

void engine_log(struct engine *engine, enum log_level level, const char *event, struct values fields)
{
    if (level < engine->config->log.level)
        return;
    struct log_line line = log_line(engine->arena, level, event, fields);
    log_hold(&engine->log.lines, &line);
}
