/* Threads and their posts: what a decision reads, and what it changes. */
#pragma once

#include "base/values.h"
#include "routing/handoff/notice.h"
#include "store/db.h"

struct thread_request {
    int64_t key;
    const char *post; /* whose memory to load; or NULL */
    enum thread_detail detail;
    const char *subject; /* the handoff or the post, for DETAIL_SUBJECT */
};

struct stored_thread {
    struct thread thread; /* its id is 0 if it is new */
    struct post_memory post;
    const char *title; /* redacted */
    /* As stored, so that what has not changed is not written again. */
    const char *post_key, *thread_data, *post_data;
};

/* Fails if a record is damaged, which is then left zeroed. */
bool threads_load(struct db *db, struct arena *arena, struct thread_request request,
                  struct stored_thread *stored, struct error *error);
/* Saves its repository and its handoffs too, and removes the text of a post that was deleted. A NULL title
 * keeps the stored one. */
void threads_save(struct db *db, const struct stored_thread *stored, const struct decision *decision,
                  const char *title);

/* A thread as GitHub knows it. Its key is 0 if no event of it has been routed. */
struct thread_address {
    int64_t key;
    const struct thread_kind *kind;
    struct repository repository;
    const char *node_id;
    int64_t number, id;
    const char *state; /* "open", "closed" or "gone" */
    bool is_settled;   /* it is gone, or closed by someone who could settle its escalations */
};

struct thread_address threads_address(struct db *db, struct arena *arena, int64_t key);
NAMED_ARRAY(thread_keys, int64_t);
/* For this layer: the column "id" of a statement. */
struct thread_keys threads_keys(struct db *db, struct arena *arena, const char *statement,
                                struct values values);
/* These give the key, or 0. A name can pass to another repository, so the id is better where it is known. */
int64_t threads_find(struct db *db, int64_t repository_id, int64_t number);
int64_t threads_find_by_name(struct db *db, const char *repository, int64_t number);
/* One that has events but no address, since none of them, being parked for instance, has described it. */
int64_t threads_find_undescribed(struct db *db, const char *repository, int64_t number);
/* Gives the key of the event's thread, which may be new. */
int64_t threads_add(struct db *db, const struct event *event);

/* Hands the work of a thread that was transferred to the thread with that key. */
void threads_move(struct db *db, const struct thread *thread, int64_t key);

/* For a notice of the thread at that address. */
struct notice_parts threads_notice_parts(struct db *db, struct arena *arena,
                                         const struct thread_address *thread, const struct effect *notice);
bool threads_has_newer_version(struct db *db, int64_t key, const char *post, const char *hash);
/* Zeroed if post is NULL. */
struct quote threads_quote(struct db *db, struct arena *arena, int64_t key, const char *post);
/* The same for a handoff's post, of which an approval may have pinned a version. */
struct quote threads_quote_message(struct db *db, struct arena *arena, int64_t key,
                                   const struct message *message);
/* The last few by trusted people. */
struct comment_texts threads_comments(struct db *db, struct arena *arena, int64_t key);
