#include "routing/pull.h"

static const struct member link_members[] = {
    MEMBER("issue", chain_link, issue, MEMBER_NUMBER),
    MEMBER("chain", chain_link, chain, MEMBER_TEXT),
    MEMBER("originator", chain_link, originator, MEMBER_TEXT),
    MEMBER("holder", chain_link, holder, MEMBER_TEXT),
    MEMBER("priority", chain_link, priority, MEMBER_TEXT),
    MEMBER("by_stranger", chain_link, by_stranger, MEMBER_FLAG),
    MEMBER("at_work", chain_link, is_at_work, MEMBER_FLAG),
    MEMBER("active", chain_link, is_active, MEMBER_FLAG),
};
const struct shape chain_link_shape = SHAPE(chain_link, link_members);

const char *const pull_stage_names[] = {"", "under_review", "draft", "checks", "failed", "review", NULL};

static const struct member pull_members[] = {
    MEMBER("first_handoff", pull, first_handoff, MEMBER_TEXT),
    MEMBER("stage", pull, stage, MEMBER_NAME, .names = pull_stage_names),
    MEMBER("merged_at", pull, merged_at, MEMBER_NUMBER),
    MEMBER("counted", pull, is_counted, MEMBER_FLAG),
    MEMBER("author", pull, author, MEMBER_TEXT),
    MEMBER("state", pull, state, MEMBER_RECORD, .shape = &pull_state_shape),
    MEMBER("seen_at", pull, seen_at, MEMBER_NUMBER),
    MEMBER("earlier_heads", pull, earlier_heads, MEMBER_TEXTS),
    MEMBER("closed", pull, is_closed, MEMBER_FLAG),
    MEMBER("closed_changed_at", pull, closed_changed_at, MEMBER_NUMBER),
    MEMBER("read", pull, is_read, MEMBER_FLAG),
    MEMBER("found_closed", pull, was_found_closed, MEMBER_FLAG),
    MEMBER("watched", pull, is_watched, MEMBER_FLAG),
    MEMBER("checks", pull, checks, MEMBER_NAME, .names = checks_result_names),
    MEMBER("files", pull, files, MEMBER_RECORD, .shape = &changed_files_shape),
    MEMBER("reviewers", pull, reviewers, MEMBER_TEXTS),
    MEMBER("approved", pull, is_approved, MEMBER_FLAG),
    MEMBER("cleared", pull, cleared, MEMBER_TEXTS),
    MEMBER("last_request", pull, last_request, MEMBER_NUMBER),
    MEMBER("guarded_event", pull, guarded_event, MEMBER_NUMBER),
    MEMBER("issues", pull, issues, MEMBER_TEXTS),
    MEMBER("chain", pull, chain, MEMBER_RECORD, .shape = &chain_link_shape),
    MEMBER("reported", pull, reported, MEMBER_TEXT),
    MEMBER("idle", pull, is_idle, MEMBER_FLAG),
};
const struct shape pull_shape = SHAPE(pull, pull_members);
