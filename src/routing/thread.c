#include "routing/thread.h"

enum {
    MOST_VERSIONS = 8
};

static const struct member version_members[] = {
    MEMBER("hash", version, hash, MEMBER_TEXT),
    MEMBER("editor", version, editor, MEMBER_TEXT),
};
static const struct shape version_shape = SHAPE(version, version_members);

static const struct member answer_members[] = {
    MEMBER("type", answer, type, MEMBER_NAME, .names = message_type_names),
    MEMBER("message", answer, message, MEMBER_RECORD, .shape = &message_shape),
    MEMBER("by_label", answer, by_label, MEMBER_FLAG),
    MEMBER("by_maintainer", answer, by_maintainer, MEMBER_FLAG),
    MEMBER("is_history", answer, is_history, MEMBER_FLAG),
    MEMBER("handoff_id", answer, handoff_id, MEMBER_TEXT),
    MEMBER("fingerprints", answer, fingerprints, MEMBER_TEXTS),
    MEMBER("attempt", answer, attempt, MEMBER_NUMBER),
    MEMBER("outcome", answer, outcome, MEMBER_NAME, .names = outcome_names),
    MEMBER("action", answer, action, MEMBER_NAME, .names = action_names),
    MEMBER("via_router", answer, via_router, MEMBER_FLAG),
    MEMBER("to", answer, to, MEMBER_TEXT),
    MEMBER("severity", answer, severity, MEMBER_TEXT),
};
static const struct shape answer_shape = SHAPE(answer, answer_members);

static const struct member tally_members[] = {
    MEMBER("name", tally, name, MEMBER_TEXT),
    MEMBER("count", tally, count, MEMBER_NUMBER),
};
static const struct shape tally_shape = SHAPE(tally, tally_members);

static const struct member label_change_members[] = {
    MEMBER("agent", label_change, agent, MEMBER_TEXT),
    MEMBER("at", label_change, at, MEMBER_NUMBER),
};
static const struct shape label_change_shape = SHAPE(label_change, label_change_members);

static const struct member idle_members[] = {
    MEMBER("active_at", idle, active_at, MEMBER_NUMBER),
    MEMBER("acted_at", idle, acted_at, MEMBER_NUMBER),
    MEMBER("read_at", idle, read_at, MEMBER_NUMBER),
    MEMBER("fired", idle, fired, MEMBER_TEXTS),
    MEMBER("passed", idle, passed, MEMBER_TEXTS),
    MEMBER("labels", idle, labels, MEMBER_TEXTS),
    MEMBER("has_work", idle, has_work, MEMBER_FLAG),
    MEMBER("warned_after", idle, warned_after, MEMBER_NUMBER),
    MEMBER("ending", idle, ending, MEMBER_TEXTS),
    MEMBER("ending_signature", idle, ending_signature, MEMBER_TEXT),
    MEMBER("earlier_acted_at", idle, earlier_acted_at, MEMBER_NUMBER),
};
static const struct shape idle_shape = SHAPE(idle, idle_members);

static const struct member thread_members[] = {
    MEMBER("id", thread, id, MEMBER_NUMBER),
    MEMBER("first_id", thread, first_id, MEMBER_NUMBER),
    MEMBER("node_id", thread, node_id, MEMBER_TEXT),
    MEMBER("number", thread, number, MEMBER_NUMBER),
    MEMBER("url", thread, url, MEMBER_TEXT),
    MEMBER("author", thread, author, MEMBER_TEXT),
    MEMBER("creator", thread, creator, MEMBER_TEXT),
    MEMBER("bodies", thread, bodies, MEMBER_RECORDS, .shape = &version_shape),
    MEMBER("titles", thread, titles, MEMBER_RECORDS, .shape = &version_shape),
    MEMBER("title_hash", thread, title_hash, MEMBER_TEXT),
    MEMBER("title_at", thread, title_at, MEMBER_NUMBER),
    MEMBER("category", thread, category, MEMBER_TEXT),
    MEMBER("closed_at", thread, closed_at, MEMBER_NUMBER),
    MEMBER("reopened_at", thread, reopened_at, MEMBER_NUMBER),
    MEMBER("revived_at", thread, revived_at, MEMBER_NUMBER),
    MEMBER("lock_changed_at", thread, lock_changed_at, MEMBER_NUMBER),
    MEMBER("closed_by_stranger", thread, closed_by_stranger, MEMBER_FLAG),
    MEMBER("locked", thread, locked, MEMBER_FLAG),
    MEMBER("closing", thread, closing, MEMBER_FLAG),
    MEMBER("gone", thread, gone, MEMBER_FLAG),
    MEMBER("deleted", thread, deleted, MEMBER_FLAG),
    MEMBER("moved_to", thread, moved_to, MEMBER_TEXT),
    MEMBER("uncounted", thread, uncounted, MEMBER_NUMBER),
    MEMBER("stopped", thread, stopped, MEMBER_FLAG),
    MEMBER("severity", thread, severity, MEMBER_TEXT),
    MEMBER("severity_at", thread, severity_at, MEMBER_NUMBER),
    MEMBER("labels", thread, labels, MEMBER_TEXTS),
    MEMBER("close_confirmed", thread, close_confirmed, MEMBER_FLAG),
    MEMBER("reopening", thread, reopening, MEMBER_FLAG),
    MEMBER("seen", thread, seen, MEMBER_RECORD, .shape = &last_seen_shape),
    MEMBER("idle", thread, idle, MEMBER_RECORD, .shape = &idle_shape),
    MEMBER("label_changes", thread, label_changes, MEMBER_RECORDS, .shape = &label_change_shape),
    MEMBER("stranger_edited_at", thread, stranger_edited_at, MEMBER_NUMBER),
    MEMBER("arrived_at", thread, arrived_at, MEMBER_NUMBER),
    MEMBER("comments", thread, comments, MEMBER_RECORDS, .shape = &cited_comment_shape),
    MEMBER("comment_count", thread, comment_count, MEMBER_NUMBER),
    MEMBER("known_from_start", thread, is_known_from_start, MEMBER_FLAG),
    MEMBER("other_comments", thread, has_other_comments, MEMBER_FLAG),
    MEMBER("tallies", thread, tallies, MEMBER_RECORDS, .shape = &tally_shape),
    MEMBER("early_answers", thread, early_answers, MEMBER_RECORDS, .shape = &answer_shape),
    MEMBER("pull", thread, pull, MEMBER_RECORD, .shape = &pull_shape),
    MEMBER("pulls", thread, pulls, MEMBER_RECORDS, .shape = &pull_news_shape),
};
const struct shape thread_shape = SHAPE(thread, thread_members);

static const struct member post_memory_members[] = {
    MEMBER("edited_at", post_memory, edited_at, MEMBER_NUMBER),
    MEMBER("replaced", post_memory, replaced, MEMBER_TEXTS),
    MEMBER("deleted", post_memory, deleted, MEMBER_FLAG),
    MEMBER("done", post_memory, done, MEMBER_TEXTS),
    MEMBER("replies", post_memory, replies, MEMBER_TEXTS),
    MEMBER("review", post_memory, review, MEMBER_RECORD, .shape = &review_details_shape),
};
const struct shape post_memory_shape = SHAPE(post_memory, post_memory_members);

struct handoff *thread_handoff(const struct thread *thread, const char *id)
{
    ARRAY_EACH (handoff, &thread->handoffs)
        if (text_equal_nocase((*handoff)->id, id))
            return *handoff;
    return NULL;
}

void thread_lift_stop(struct thread *thread)
{
    if (thread->stopped)
        thread->uncounted = (int64_t)thread->handoffs.count;
    thread->stopped = false;
}

bool thread_has_work(const struct thread *thread)
{
    ARRAY_EACH (handoff, &thread->handoffs)
        if (handoff_is_pending(*handoff) || handoff_awaits_answer(*handoff))
            return true;
    return thread->detail == DETAIL_NONE && thread->idle.has_work;
}

int64_t thread_idle_since(const struct thread *thread)
{
    return MAX(thread->idle.active_at, thread->idle.acted_at);
}

bool thread_is_closed(const struct thread *thread)
{
    return thread->closed_at > thread->reopened_at;
}

struct thread thread_copy(struct arena *arena, const struct thread *thread)
{
    struct thread copy = *thread;
    copy.tallies.count = copy.tallies.capacity = 0;
    ARRAY_EACH (tally, &thread->tallies)
        *ARRAY_ADD(arena, &copy.tallies) = *tally;
    copy.early_answers.capacity = copy.pull.earlier_heads.capacity = copy.pull.reviewers.capacity =
        copy.pull.issues.capacity = 0;
    copy.pull.cleared.capacity = 0;
    copy.pulls = (struct pulls){0};
    ARRAY_EACH (pull, &thread->pulls)
        *ARRAY_ADD(arena, &copy.pulls) = *pull;
    copy.handoffs.count = copy.handoffs.capacity = 0;
    ARRAY_EACH (original, &thread->handoffs) {
        struct handoff *const handoff = arena_copy(arena, *original, sizeof **original);
        handoff->changed = handoff->findings_changed = handoff->is_new = false;
        handoff->agents.capacity = handoff->terms.reviews.capacity = handoff->retry.attempts.capacity = 0;
        *ARRAY_ADD(arena, &copy.handoffs) = handoff;
    }
    return copy;
}

bool thread_count(struct arena *arena, struct thread *thread, const char *name, int64_t limit)
{
    struct tally *found = NULL;
    ARRAY_EACH (tally, &thread->tallies)
        if (text_equal(tally->name, name))
            found = tally;
    if (!found)
        *(found = ARRAY_ADD(arena, &thread->tallies)) = (struct tally){.name = name};
    if (found->count >= limit)
        return false;
    found->count++;
    return true;
}

void versions_add(struct arena *arena, struct versions *versions, struct version version)
{
    ARRAY_EACH (known, versions)
        if (text_equal(known->hash, version.hash) && text_equal_nocase(known->editor, version.editor))
            return;
    if (versions->count >= MOST_VERSIONS)
        *versions = (struct versions){.items = versions->items + 1, .count = versions->count - 1};
    versions->capacity = 0;
    *ARRAY_ADD(arena, versions) = version;
}

bool versions_find_editors(struct arena *arena, const struct versions *versions, const char *hash,
                           struct texts *editors)
{
    bool found = false;
    ARRAY_EACH (known, versions)
        if (text_equal(known->hash, hash)) {
            found = true;
            texts_include(arena, editors, known->editor);
        }
    return found;
}
