/* What events say of pull requests, their checks and their reviews. */
#pragma once

#include "base/record.h"

/* A pull request as one event shows it. Zeroed if it does not, as a comment's does not. */
struct pull_state {
    const char *branch, *base_branch;
    const char *head, *earlier_head; /* commits; the second only for a push */
    bool is_draft, is_fork, is_merged;
};
extern const struct shape pull_state_shape;

#define REVIEW_APPROVED "approved"
#define REVIEW_CHANGES_REQUESTED "changes_requested"
extern const char *const review_state_names[];

/* Of a review, or of one of its inline comments. */
struct review_details {
    int64_t id;
    const char *state, *commit; /* of a review */
    const char *path;           /* of a comment */
    int64_t line;
};
extern const struct shape review_details_shape;

enum checks_result {
    CHECKS_NONE, /* its name is "" */
    CHECKS_PASSED,
    CHECKS_FAILED,
};
extern const char *const checks_result_names[];

struct check_link {
    const char *name, *url;
};
NAMED_ARRAY(checks, struct check_link);
extern const struct shape check_link_shape;

/* The paths that a commit's pull request changes. */
struct changed_files {
    const char *commit; /* NULL if they are not known */
    struct texts paths;
    bool is_partial; /* GitHub has cut the list short */
};
extern const struct shape changed_files_shape;

enum pull_status {
    PULL_DRAFT,
    PULL_OPEN,
    PULL_MERGED,
    PULL_CLOSED,
    PULL_UNLINKED, /* an edit has taken out its keyword */
};

/* A pull request as the issue that it closes hears of it. */
struct pull_news {
    int64_t number;
    enum pull_status status;
    bool is_escalated;
    const char *author, *url;
    const char *chain; /* that it has joined; only the issue knows this */
};
NAMED_ARRAY(pulls, struct pull_news);
extern const struct shape pull_news_shape;
