/* Reads a call's input. Each of these that gives false has refused the call, naming what is wrong. */
#pragma once

#include "api/route.h"

enum {
    PAGE_USUAL = 50,
    PAGE_LARGEST = 200
};

struct page {
    int64_t cursor; /* 0 for the first page */
    int64_t limit;
};

/* From "cursor" and "limit". */
bool api_page(struct api_call *call, struct page *page);
/* Says where the next page starts. The last page has no "next". */
void api_put_next(struct api_call *call, int64_t cursor);
/* "true" or "false"; false if it is missing. */
bool api_flag(struct api_call *call, const char *name, bool *flag);

/* The row of threads with that name. */
bool api_thread(struct round *round, struct api_call *call, const char *name, struct row *thread);
/* The id of the thread that "thread" names; 0 if it is missing. */
bool api_thread_filter(struct round *round, struct api_call *call, int64_t *id);
/* One of the names, or of the others (joined by spaces, or NULL), in lower case; NULL if it is missing. */
bool api_choice(struct api_call *call, const char *name, const char *const *names, const char *others,
                const char **choice);
/* Whether "agent" is missing, configured, or has had a handoff. */
bool api_agent_is_known(struct round *round, struct api_call *call);
/* What the statement finds for the number in the path. The noun is for the refusal. */
bool api_row(struct round *round, struct api_call *call, const char *statement, const char *noun,
             struct row *row);
