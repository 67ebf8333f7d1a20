#include "store/threads.h"

#include "base/clock.h"
#include "store/db/query.h"
#include "store/handoffs.h"
#include "store/repositories.h"
#include "store/timers.h"

enum {
    MOST_INLINE_COMMENTS = 200
};

static const struct thread_kind *kind_of(const struct row *row)
{
    const struct thread_kind *const kind = thread_kind_named(row_text(row, "kind"));
    return kind ? kind : DISCUSSION;
}

bool threads_load(struct db *db, struct arena *arena, struct thread_request request,
                  struct stored_thread *stored, struct error *error)
{
    const struct row row = db_first(db, arena, "thread", VALUES(request.key, request.post));
    struct thread *const thread = &stored->thread;
    *stored = (struct stored_thread){
        .title = row_text(&row, "title"),
        .post_key = request.post,
        .thread_data = row_text(&row, "data"),
        .post_data = row_text(&row, "post"),
    };
    const bool sound =
        (!stored->thread_data || record_parse(arena, &thread_shape, stored->thread_data, thread, error)) &&
        (!stored->post_data ||
         record_parse(arena, &post_memory_shape, stored->post_data, &stored->post, error)) &&
        (request.detail == DETAIL_NONE || (row.found && !stored->thread_data) ||
         handoffs_load(db, arena, request.key, request.detail == DETAIL_SUBJECT ? request.subject : "",
                       &thread->handoffs, error));
    thread->key = request.key;
    thread->kind = kind_of(&row);
    thread->repository = repositories_read(arena, &row);
    thread->detail = request.detail;
    stored->post.newest = (struct post_version){row_text(&row, "hash"), row_number(&row, "hash_at"),
                                                row_number(&row, "trusted"), row_number(&row, "has_block")};
    return sound || FAIL(error, "the stored thread is damaged: %s", error->message);
}

static bool is_same_version(const struct post_version *a, const struct post_version *b)
{
    return text_equal(a->hash, b->hash) && a->at == b->at && a->trusted == b->trusted &&
           a->has_block == b->has_block;
}

/* Says whether it wrote anything. Most comments cause nothing, and need no row. */
static bool save_post(struct db *db, struct arena *arena, const struct stored_thread *stored,
                      const struct post_memory *post)
{
    const struct post_version *const newest = &post->newest;
    if (!stored->post_key ||
        !(post->edited_at || post->deleted || post->done.count || post->review.path || stored->post_data ||
          (newest->hash && text_equal(stored->post_key, POST_KEY_OPENING))))
        return false;
    if (post->deleted)
        db_change(db, "delete_texts", VALUES(stored->thread.key, stored->post_key));
    const char *const data = record_print(arena, &post_memory_shape, post);
    if (text_equal(data, stored->post_data) && is_same_version(newest, &stored->post.newest))
        return false;
    db_change(db, "save_post",
              VALUES(stored->thread.key, stored->post_key, newest->hash, newest->at, newest->trusted,
                     newest->has_block, data));
    return true;
}

void threads_save(struct db *db, const struct stored_thread *stored, const struct decision *decision,
                  const char *title)
{
    const struct thread *const thread = &decision->thread;
    if (decision->repository_changed)
        repositories_save(db, &thread->repository,
                          stored->thread.repository.is_stored &&
                              !text_equal(thread->repository.name, stored->thread.repository.name));
    if (!thread->id)
        return;
    SCOPED_ARENA(arena);
    const char *const data = record_print(arena, &thread_shape, thread);
    title = text_or(title, stored->title);
    const bool has_new_title = !text_equal(title, stored->title);
    bool changed = has_new_title || !text_equal(data, stored->thread_data);
    if (has_new_title)
        db_change(db, "outdate_blocks", VALUES(thread->key));
    const bool is_closed = thread_is_closed(thread) || (thread->closing && thread->close_confirmed);
    const char *const state = thread->gone ? "gone" : is_closed ? "closed" : "open";
    if (changed)
        db_change(
            db, "save_thread",
            VALUES(thread->key, thread->repository.name, thread->id, thread->node_id,
                   thread->gone || (thread_is_closed(thread) && !thread->closed_by_stranger), state, title,
                   data, thread->pull.is_watched && !thread->gone ? thread->pull.state.head : NULL,
                   decision->idle_due_at == UNLIMITED ? 0 : decision->idle_due_at, thread->pull.first_handoff,
                   pull_stage_names[thread->pull.stage], thread->pull.merged_at));
    ARRAY_EACH (timer, &decision->timers)
        timers_set(db, (struct timer){thread->key, INTERNAL_EVENT(timer->action)}, timer->due_at);
    changed |= save_post(db, arena, stored, &decision->post);
    ARRAY_EACH (handoff, &thread->handoffs)
        if ((*handoff)->changed) {
            handoffs_save(db, thread, *handoff, thread_handoff(&stored->thread, (*handoff)->id));
            changed = true;
        }
    if (changed)
        db_outdate(db, value_of_number(thread->key));
}

struct thread_address threads_address(struct db *db, struct arena *arena, int64_t key)
{
    const struct row row = db_first(db, arena, "thread_address", VALUES(key));
    return (struct thread_address){
        .key = row.found ? key : 0,
        .kind = kind_of(&row),
        .repository = repositories_read(arena, &row),
        .node_id = row_text(&row, "node_id"),
        .number = row_number(&row, "number"),
        .id = row_number(&row, "github_id"),
        .state = row_text(&row, "state"),
        .is_settled = row_number(&row, "is_settled"),
    };
}

struct thread_keys threads_keys(struct db *db, struct arena *arena, const char *statement,
                                struct values values)
{
    const struct rows rows = db_query(db, arena, statement, values);
    struct thread_keys keys = {0};
    ARRAY_EACH (row, &rows)
        *ARRAY_ADD(arena, &keys) = row_number(row, "id");
    return keys;
}

int64_t threads_find(struct db *db, int64_t repository_id, int64_t number)
{
    return db_number(db, "thread_by_identity", VALUES(repository_id, number));
}

int64_t threads_find_by_name(struct db *db, const char *repository, int64_t number)
{
    return db_number(db, "thread_by_name", VALUES(repository, number));
}

int64_t threads_find_undescribed(struct db *db, const char *repository, int64_t number)
{
    return db_number(db, "undescribed_thread_by_name", VALUES(repository, number));
}

void threads_move(struct db *db, const struct thread *thread, int64_t key)
{
    static const char *const statements[] = {"move_thread", "move_posts", "move_texts", "move_handoffs",
                                             "move_notices"};
    SCOPED_ARENA(arena);
    struct thread moved = *thread;
    moved.gone = false;
    moved.first_id = thread->first_id ? thread->first_id : thread->id;
    moved.moved_to = moved.category = NULL;
    moved.labels = (struct texts){0};
    moved.seen = (struct last_seen){0};
    const char *const data = record_print(arena, &thread_shape, &moved);
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        db_change(db, statements[i], VALUES(thread->key, key, data));
    db_end_prefetch(db);
}

static struct task_text read_task(struct db *db, struct arena *arena, const char *chain, int64_t own_key)
{
    const struct handoff_view first = handoffs_view(db, arena, chain);
    if (!first.thread_key || first.damage)
        return (struct task_text){0};
    return (struct task_text){threads_address(db, arena, first.thread_key).number, first.handoff.message,
                              threads_quote_message(db, arena, first.thread_key, &first.handoff.message),
                              first.thread_key == own_key ? (struct comment_texts){0}
                                                          : threads_comments(db, arena, first.thread_key)};
}

static struct review_text read_review(struct db *db, struct arena *arena, int64_t key, const char *post)
{
    struct review_text review = {.quote = threads_quote(db, arena, key, post)};
    const struct rows rows = db_query(db, arena, "inline_comments", VALUES(key, post, MOST_INLINE_COMMENTS));
    ARRAY_EACH (row, &rows) {
        struct post_memory memory;
        if (row_text(row, "body") &&
            record_parse(arena, &post_memory_shape, row_text(row, "data"), &memory, &(struct error){0}))
            *ARRAY_ADD(arena, &review.comments) =
                (struct inline_comment){memory.review.path,
                                        memory.review.line,
                                        {row_text(row, "body"), .trusted = row_number(row, "trusted")}};
    }
    return review;
}

struct comment_texts threads_comments(struct db *db, struct arena *arena, int64_t key)
{
    struct stored_thread stored;
    struct comment_texts texts = {0};
    if (threads_load(db, arena, (struct thread_request){.key = key}, &stored, &(struct error){0}))
        ARRAY_EACH (comment, &stored.thread.comments)
            *ARRAY_ADD(arena, &texts) =
                (struct comment_text){*comment, threads_quote(db, arena, key, comment->post)};
    return texts;
}

struct notice_parts threads_notice_parts(struct db *db, struct arena *arena,
                                         const struct thread_address *thread, const struct effect *notice)
{
    const struct handoff_view view =
        notice->handoff ? handoffs_view(db, arena, notice->handoff) : (struct handoff_view){0};
    struct notice_parts parts = {thread->repository, thread->number,
                                 .handoff = view.damage ? (struct handoff){0} : view.handoff};
    if (parts.handoff.has_comments && notice->quoted_post)
        parts.comments = threads_comments(db, arena, view.thread_key);
    if (!text_equal(notice->quoted_post, parts.handoff.message.post) ||
        notice->quoted_thread != view.thread_key) {
        parts.quote = threads_quote(db, arena, notice->quoted_thread, notice->quoted_post);
        return parts;
    }
    parts.quote = threads_quote_message(db, arena, view.thread_key, &parts.handoff.message);
    ARRAY_EACH (attempt, &parts.handoff.retry.attempts)
        *ARRAY_ADD(arena, &parts.responses) = threads_quote(db, arena, view.thread_key, attempt->post);
    if (parts.handoff.chain)
        parts.task = read_task(db, arena, parts.handoff.chain, view.thread_key);
    ARRAY_EACH (review, &parts.handoff.terms.reviews)
        *ARRAY_ADD(arena, &parts.reviews) = read_review(db, arena, view.thread_key, review->post);
    return parts;
}

bool threads_has_newer_version(struct db *db, int64_t key, const char *post, const char *hash)
{
    return db_number(db, "has_newer_version", VALUES(key, post, hash)) != 0;
}

struct quote threads_quote(struct db *db, struct arena *arena, int64_t key, const char *post)
{
    const struct row row = post ? db_first(db, arena, "newest_text", VALUES(key, post)) : (struct row){0};
    /* Without a row, nothing has been heard that would lessen the trust of the notice. */
    return (struct quote){row_text(&row, "body"), !row.found || row_number(&row, "trusted"),
                          .has_block = row_number(&row, "has_block")};
}

struct quote threads_quote_message(struct db *db, struct arena *arena, int64_t key,
                                   const struct message *message)
{
    if (!message->pinned)
        return threads_quote(db, arena, key, message->post);
    const struct row row =
        db_first(db, arena, "text_of_version", VALUES(key, message->post, message->pinned));
    return (struct quote){row_text(&row, "body"), .approved_by = message->approved_by};
}

int64_t threads_add(struct db *db, const struct event *event)
{
    db_change(db, "add_thread",
              VALUES(event->number, event->repository_id, event->repository, event->type->thread->name));
    return threads_find(db, event->repository_id, event->number);
}
