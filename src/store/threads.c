#include "store/threads.h"

#include "base/clock.h"

static bool load_handoffs(struct db *db, struct arena *arena, struct thread *thread, struct error *error)
{
    const struct rows rows = db_query(db, arena, "handoffs_of_thread", VALUES(thread->id));
    ARRAY_EACH (row, &rows) {
        struct handoff *const handoff = ARENA_NEW(arena, struct handoff);
        if (!record_parse(arena, &handoff_shape, row_text(row, "data"), handoff, error))
            return false;
        if (!handoff->id)
            return FAIL(error, "a handoff lacks its id");
        handoff->due_at = row_number(row, "due_at") ? row_number(row, "due_at") : UNLIMITED;
        *ARRAY_ADD(arena, &thread->handoffs) = handoff;
    }
    return true;
}

bool threads_load(struct db *db, struct arena *arena, int64_t id, int64_t comment_id,
                  struct stored_thread *stored, struct error *error)
{
    const struct row row = db_first(db, arena, "thread", VALUES(id, comment_id));
    *stored = (struct stored_thread){
        .comment_id = comment_id,
        .title = row_text(&row, "title"),
        .thread_data = row_text(&row, "data"),
        .post_data = row_text(&row, "post"),
    };
    if (!row.found)
        return true;
    if (record_parse(arena, &thread_shape, stored->thread_data, &stored->thread, error) &&
        (!stored->post_data ||
         record_parse(arena, &post_memory_shape, stored->post_data, &stored->post, error)) &&
        load_handoffs(db, arena, &stored->thread, error))
        return true;
    return FAIL(error, "the stored thread is damaged: %s", error->message);
}

static void save_handoff(struct db *db, struct arena *arena, const struct thread *thread,
                         const struct handoff *handoff, const struct handoff *before)
{
    db_change(db, "save_handoff",
              VALUES(handoff->id, thread->id, handoff_state_names[handoff->state], handoff->agent,
                     texts_join(arena, &handoff->agents, " "), handoff->message.from,
                     severity_rank(handoff->priority), handoff->leader, handoff->overdue, handoff->created_at,
                     handoff->acknowledged_at, handoff->ended_at,
                     handoff->due_at == UNLIMITED ? 0 : handoff->due_at,
                     record_print(arena, &handoff_shape, handoff)));
    if (handoff->leader || (before && !before->leader && !handoff->findings_changed))
        return;
    ARRAY_EACH (finding, &handoff->findings)
        db_change(db, "add_fingerprint",
                  VALUES(thread->repository_id, finding->fingerprint, handoff->id, finding->severity));
}

void threads_save(struct db *db, const struct stored_thread *stored, const struct decision *decision,
                  const char *title)
{
    const struct thread *const thread = &decision->thread;
    const struct post_memory *const post = &decision->post;
    if (!thread->id)
        return;
    SCOPED_ARENA(arena);
    const char *const data = record_print(arena, &thread_shape, thread);
    title = text_or(title, stored->title);
    if (!text_equal(data, stored->thread_data) || !text_equal(title, stored->title))
        db_change(db, "save_thread",
                  VALUES(thread->id, thread->repository, thread->number, thread->node_id,
                         thread->installation, title, data));
    if (post->edited_at || post->deleted || post->done.count || stored->post_data) {
        const char *const post_data = record_print(arena, &post_memory_shape, post);
        if (!text_equal(post_data, stored->post_data))
            db_change(db, "save_post", VALUES(thread->id, stored->comment_id, post_data));
    }
    ARRAY_EACH (handoff, &thread->handoffs)
        if ((*handoff)->changed)
            save_handoff(db, arena, thread, *handoff, thread_handoff(&stored->thread, (*handoff)->id));
}

bool threads_locate(struct db *db, struct arena *arena, struct event *event)
{
    const struct row home = db_first(db, arena, "handoff_home", VALUES(event->handoff.id));
    event->opening.id = row_number(&home, "id");
    event->repository = row_text(&home, "repository");
    event->number = row_number(&home, "number");
    return home.found;
}
