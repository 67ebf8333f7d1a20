#include "event/pull.h"

const char *const review_state_names[] = {REVIEW_APPROVED, REVIEW_CHANGES_REQUESTED, "commented", NULL};
const char *const checks_result_names[] = {"", "passed", "failed", NULL};
static const char *const pull_status_names[] = {"draft", "open", "merged", "closed", "unlinked", NULL};

static const struct member state_members[] = {
    MEMBER("branch", pull_state, branch, MEMBER_TEXT),
    MEMBER("base_branch", pull_state, base_branch, MEMBER_TEXT),
    MEMBER("head", pull_state, head, MEMBER_TEXT),
    MEMBER("earlier_head", pull_state, earlier_head, MEMBER_TEXT),
    MEMBER("draft", pull_state, is_draft, MEMBER_FLAG),
    MEMBER("fork", pull_state, is_fork, MEMBER_FLAG),
    MEMBER("merged", pull_state, is_merged, MEMBER_FLAG),
};
const struct shape pull_state_shape = SHAPE(pull_state, state_members);

static const struct member review_members[] = {
    MEMBER("id", review_details, id, MEMBER_NUMBER),
    MEMBER("state", review_details, state, MEMBER_TEXT),
    MEMBER("commit", review_details, commit, MEMBER_TEXT),
    MEMBER("path", review_details, path, MEMBER_TEXT),
    MEMBER("line", review_details, line, MEMBER_NUMBER),
};
const struct shape review_details_shape = SHAPE(review_details, review_members);

static const struct member check_members[] = {
    MEMBER("name", check_link, name, MEMBER_TEXT),
    MEMBER("url", check_link, url, MEMBER_TEXT),
};
const struct shape check_link_shape = SHAPE(check_link, check_members);

static const struct member files_members[] = {
    MEMBER("commit", changed_files, commit, MEMBER_TEXT),
    MEMBER("paths", changed_files, paths, MEMBER_TEXTS),
    MEMBER("partial", changed_files, is_partial, MEMBER_FLAG),
};
const struct shape changed_files_shape = SHAPE(changed_files, files_members);

static const struct member news_members[] = {
    MEMBER("number", pull_news, number, MEMBER_NUMBER),
    MEMBER("status", pull_news, status, MEMBER_NAME, .names = pull_status_names),
    MEMBER("escalated", pull_news, is_escalated, MEMBER_FLAG),
    MEMBER("author", pull_news, author, MEMBER_TEXT),
    MEMBER("url", pull_news, url, MEMBER_TEXT),
    MEMBER("chain", pull_news, chain, MEMBER_TEXT),
};
const struct shape pull_news_shape = SHAPE(pull_news, news_members);
