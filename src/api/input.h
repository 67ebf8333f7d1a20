/* Reads a call's input. Each of these that gives false or 0 has refused the call, naming what is wrong. */
#pragma once

#include "api/route.h"
#include "store/lists.h"

enum {
    PAGE_USUAL = 50,
    PAGE_LARGEST = 200,
    BACKFILL_THREADS_PER_CALL = 5
};

/* Reads the parameters of a list. The state is given by its parameter's name, and its choices. */
bool api_filter(struct transaction *tx, struct api_call *call, const char *state, const struct texts *states,
                struct list_filter *filter);
/* The names, and then the others, which are joined by spaces. */
struct texts api_choices(struct arena *arena, const char *const *names, const char *others);
/* One of the choices, in lower case; NULL if it is missing. */
bool api_choice(struct api_call *call, const char *name, const struct texts *choices, const char **choice);
/* Reads "versions", which asks for the text of edited posts as it was at the time. */
bool api_versions(struct api_call *call, bool *all);
/* Says where the next page starts, unless that is 0. */
void api_put_next(struct api_call *call, int64_t cursor);
/* Its next, and its total if that is known. */
void api_put_page(struct api_call *call, const struct list_page *page);

/* The key of the thread with that name. */
int64_t api_thread(struct transaction *tx, struct api_call *call, const char *name);
/* The number in the path; 0 if it is none. */
int64_t api_id(const struct api_call *call);
/* Gives found. The noun names what the path did not find. */
bool api_found(struct api_call *call, bool found, const char *noun);
