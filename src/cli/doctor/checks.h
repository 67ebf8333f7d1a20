/* The doctor's checks, a file for each prefix. Most only queue their work, which the loop then runs. */
#pragma once

#include "cli/doctor/doctor.h"

/* Credentials, clock and logins. If GitHub takes the credentials, all its other checks follow. */
void identity_check(struct doctor *doctor);

/* The App's installations, with their permissions and events. app is the answer to GET /app. */
void installations_check(struct doctor *doctor, json_object *app);
/* Whether each agent's dispatch repository can be reached and written to. */
void dispatch_check(struct doctor *doctor);
/* The App's webhook, and its recent deliveries. */
void hook_check(struct doctor *doctor);

/* Whether a pattern of "repositories" could fit a repository of that account. */
bool repositories_want(const struct doctor *doctor, const char *account, bool by_wildcard);
/* The names of the served kinds of thread that a repository, as REST gives it, has switched on. */
struct texts repositories_kinds_on(const struct doctor *doctor, json_object *repository);
/* Checks the repositories that are named without a wildcard. */
void repositories_check_named(struct doctor *doctor);
/* Checks what wildcards fit among the installation's repositories, or with 0 the personal token's. */
void repositories_check_listed(struct doctor *doctor, int64_t installation, const char *account);
/* After the loop has ended: what each wildcard reached. */
void repositories_conclude(struct doctor *doctor);

/* One repository's labels, and perhaps its categories. The name must last as long as the doctor. */
void contents_check(struct doctor *doctor, const char *name, int64_t installation, bool with_categories);
/* Whether the rule's criteria on the repository leave room for this one. */
bool contents_rule_may_apply(const struct rule *rule, const char *repository);

void endpoints_check(struct doctor *doctor);
void storage_check(struct doctor *doctor);
