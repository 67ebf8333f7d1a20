#include "daemon/backfill.h"

#include <string.h>

#include "daemon/decider.h"
#include "daemon/outbox.h"
#include "daemon/state.h"
#include "routing/handoff/labels.h"
#include "routing/handoff/opening.h"
#include "store/threads.h"

/* What one event of the history caused. */
struct deed {
    struct texts handoffs;
    bool comment_stands, comment_pending;
};

struct replay {
    struct round *round;
    struct arena *arena;
    const struct history *history;
    int64_t thread_id;
    int64_t last_earlier_event;
    struct map known;      /* the states of the handoffs that the store had before, by id */
    struct map deeds;      /* by the event's id */
    int64_t last_heard_at; /* when the router last commented, by GitHub's clock */
};

static struct map handoff_states(const struct replay *replay)
{
    struct map states = {0};
    const struct rows rows =
        db_query(replay->round->db, replay->arena, "states_in_thread", VALUES(replay->thread_id));
    ARRAY_EACH (row, &rows)
        map_put(replay->arena, &states, row_text(row, "id"), row_text(row, "state"));
    return states;
}

static struct deed *deed_of(struct replay *replay, int64_t event_id)
{
    const char *const key = text_number(replay->arena, event_id);
    if (!map_get(&replay->deeds, key))
        map_put(replay->arena, &replay->deeds, key, ARENA_NEW(replay->arena, struct deed));
    return map_get(&replay->deeds, key);
}

/* The same post makes another event once its thread has changed, and other rules might hand it on again. */
static bool is_handed_already(const struct replay *replay, const struct event *event)
{
    SCOPED_ARENA(arena);
    struct stored_thread stored;
    struct error error;
    if (!event_brings_text(event) ||
        !threads_load(replay->round->db, arena, replay->thread_id, event->comment.id, &stored, &error) ||
        !opening_has_handed(&stored.post))
        return false;
    return event_is(event, EVENT_EDITED) ? event_post(event)->updated_at <= stored.post.edited_at
                                         : !stored.post.edited_at;
}

static void take(struct replay *replay, const struct event *event)
{
    SCOPED_ARENA(arena);
    const struct ruling ruling = decider_take(replay->round, arena, event, SOURCE_BACKFILL);
    if (event->comment.id && (ruling.outcome == RULING_ECHO || (ruling.handoffs.count && !ruling.from)))
        replay->last_heard_at = MAX(replay->last_heard_at, event->comment.created_at);
    if (!ruling.handoffs.count)
        return;
    struct deed *const deed = deed_of(replay, db_number(replay->round->db, "newest_event", NO_VALUES));
    ARRAY_EACH (change, &ruling.handoffs)
        texts_include(replay->arena, &deed->handoffs, text_copy(replay->arena, change->handoff_id));
}

/* An answer by label leaves no post. It is taken as the agent's, for what the router had routed by then. */
static void take_label(struct replay *replay, const char *label)
{
    const char *state = NULL;
    if (labels_parse(&replay->round->config->policy, label, &state) != LABEL_STATE ||
        (!text_equal_nocase(state, handoff_state_names[HANDOFF_RESOLVED]) &&
         !text_equal_nocase(state, handoff_state_names[HANDOFF_ACKNOWLEDGED])))
        return;
    const struct rows rows =
        db_query(replay->round->db, replay->arena, "states_in_thread", VALUES(replay->thread_id));
    ARRAY_EACH (row, &rows) {
        const int present = names_find(handoff_state_names, row_text(row, "state"));
        if (map_get(&replay->known, row_text(row, "id")) || present > HANDOFF_ACKNOWLEDGED ||
            text_equal_nocase(row_text(row, "state"), state))
            continue;
        struct event event = replay->history->thread;
        event_retype(&event, POST_OPENING, EVENT_LABELED);
        event.label = label;
        event.caller = row_text(row, "agent");
        event.opening.updated_at = replay->last_heard_at;
        take(replay, &event);
    }
}

static bool has_all_ended(const struct deed *deed, const struct map *states)
{
    ARRAY_EACH (id, &deed->handoffs) {
        const int state = names_find(handoff_state_names, text_or(map_get(states, *id), ""));
        if (state != HANDOFF_RESOLVED && state != HANDOFF_CANCELLED)
            return false;
    }
    return deed->handoffs.count > 0;
}

static bool concerns_known(const struct replay *replay, const struct deed *deed)
{
    ARRAY_EACH (id, &deed->handoffs)
        if (map_get(&replay->known, *id))
            return true;
    return false;
}

static bool is_overtaken(const struct replay *replay, const struct deed *deed, const struct effect *effect,
                         const struct map *states, bool labels_are_right)
{
    /* The store was waiting for this answer, so whoever it tells has not heard of it. */
    if (effect_types[effect->kind].is_notice && !effect->offer && concerns_known(replay, deed))
        return false;
    if (replay->history->thread.closed || has_all_ended(deed, states))
        return true;
    if (deed->comment_pending)
        return false;
    if (effect_types[effect->kind].is_notice && !effect->offer)
        return true;
    return deed->comment_stands || (deed->handoffs.count && labels_are_right);
}

/* Leaves in the effect only what would change the thread. */
static bool changes_labels(const struct replay *replay, struct effect *effect)
{
    const struct texts *const present = &replay->history->thread.labels;
    const struct texts absent = texts_without(replay->arena, &effect->remove, present);
    effect->add = texts_without(replay->arena, &effect->add, present);
    effect->remove = texts_without(replay->arena, &effect->remove, &absent);
    return effect->add.count || effect->remove.count;
}

static void describe(struct arena *arena, const struct effect *effect, json_object *effects)
{
    json_object *const item = json_put_object(effects, NULL);
    effect_to_json(effect, item);
    if (effect->text && !effect_types[effect->kind].is_notice)
        json_put_string(item, "text", text_slice(arena, effect->text, strcspn(effect->text, "\n")));
}

static bool is_unsent(const struct stored_effect *stored)
{
    return stored->state < EFFECT_PARKED && stored->state != EFFECT_SENDING;
}

static void strike_out(struct replay *replay, json_object *left)
{
    struct round *const round = replay->round;
    const struct map states = handoff_states(replay);
    const struct rows rows = db_query(round->db, replay->arena, "effects_after_event",
                                      VALUES(replay->thread_id, replay->last_earlier_event));
    ARRAY(struct stored_effect) effects = {0};
    bool labels_are_right = true;
    ARRAY_EACH (row, &rows) {
        struct stored_effect stored = effects_read(replay->arena, row);
        if (stored.effect.kind == EFFECT_LABELS)
            labels_are_right = !changes_labels(replay, &stored.effect);
        if (stored.effect.kind == EFFECT_COMMENT) {
            deed_of(replay, stored.event_id)->comment_stands |= stored.comment_id != 0;
            deed_of(replay, stored.event_id)->comment_pending |= is_unsent(&stored);
        }
        if (is_unsent(&stored))
            *ARRAY_ADD(replay->arena, &effects) = stored;
    }
    ARRAY_EACH (stored, &effects) {
        const enum effect_kind kind = stored->effect.kind;
        if (kind == EFFECT_LABELS && labels_are_right)
            outbox_set_state(round, stored, EFFECT_DONE, NULL);
        else if (kind != EFFECT_LABELS && kind != EFFECT_DELETE_COMMENT &&
                 is_overtaken(replay, deed_of(replay, stored->event_id), &stored->effect, &states,
                              labels_are_right))
            outbox_set_state(round, stored, EFFECT_DROPPED, "a backfill found it routed or answered already");
        else
            describe(replay->arena, &stored->effect, left);
    }
}

static void replay_thread(struct round *round, const struct history *history, json_object *result)
{
    SCOPED_ARENA(arena);
    struct replay replay = {
        .round = round,
        .arena = arena,
        .history = history,
        .thread_id = history->thread.opening.id,
        .last_earlier_event = db_number(round->db, "newest_event", NO_VALUES),
    };
    replay.known = handoff_states(&replay);
    const struct events events = backfill_events(arena, history, round->own_login);
    ARRAY_EACH (event, &events)
        if (!is_handed_already(&replay, event))
            take(&replay, event);
    if (replay.last_heard_at)
        ARRAY_EACH (label, &history->thread.labels)
            take_label(&replay, *label);
    json_put_string(result, "thread",
                    journal_thread_name(arena, history->thread.repository, history->thread.number));
    strike_out(&replay, json_put_array(result, "effects"));
}

void backfill_decide(struct round *round, const struct histories *histories, bool applies,
                     json_object *threads)
{
    /* A round of its own keeps a preview's loads, lanes, tallies and log lines out of the real one. */
    struct round trial = {
        .daemon = round->daemon,
        .db = round->db,
        .arena = round->arena,
        .config = round->config,
        .now = round->now,
        .replica = round->replica,
        .own_login = round->own_login,
        .log.arena = round->arena,
        .conversation.arena = round->arena,
    };
    if (!applies)
        db_change(round->db, "begin_trial", NO_VALUES);
    ARRAY_EACH (history, histories)
        replay_thread(applies ? round : &trial, history, json_put_object(threads, NULL));
    if (!applies)
        db_change(round->db, "undo_trial", NO_VALUES);
    tasks_fail(&trial.sequels, &(struct error){"it was a preview"});
    daemon_hand_back(round->daemon, &trial.sequels);
}
