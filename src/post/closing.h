/* The issues that a pull request closes by one of GitHub's keywords, such as "Fixes #12". */
#pragma once

#include "post/markdown.h"

enum {
    CLOSING_MOST_ISSUES = 20
};

/* Adds the numbers of those in the repository, which has any of these names. Code and comments close nothing.
 */
void closing_add_issues(struct arena *arena, struct outline *outline, const struct texts *repository,
                        struct texts *numbers);
