/* The doctor's checks, a file for each prefix. Most only start their work; exam_wait sees it through. */
#pragma once

#include "cli/doctor/exam.h"

/* Credentials, clock and logins. If GitHub takes the credentials, all its other checks follow. */
void identity_check(struct exam *exam);

/* With permissions and events. app is the answer to GET /app. */
void installations_check(struct exam *exam, json_object *app);
/* Whether each agent's dispatch repository can be reached and written to. */
void dispatch_check(struct exam *exam);
/* The App's webhook, and its recent deliveries. */
void hook_check(struct exam *exam);

/* Whether a pattern of "repositories" could fit a repository of that account. */
bool repositories_want(const struct exam *exam, const char *account, bool by_wildcard);
/* Looks at those that are named in full. */
void repositories_check_named(struct exam *exam);
/* Seeks those that wildcards fit: an installation's or, with 0, the personal token's. */
void repositories_check_listed(struct exam *exam, int64_t installation, const char *account);
/* After exam_wait: what became of each wildcard. */
void repositories_conclude(struct exam *exam);

/* One repository's categories and labels. The name must last as long as the exam. */
void contents_check(struct exam *exam, const char *repository, int64_t installation);

void endpoints_check(struct exam *exam);
void storage_check(struct exam *exam);
