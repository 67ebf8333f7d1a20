/* Adds to an offer what a progress report tells: people's comments, and further causes for the work. */
#pragma once

#include "base/json.h"

/* The comment or reply with that URL; or NULL. */
json_object *news_find_comment(json_object *comments, const char *url);
/* How many findings, reviews and failed checks the offer has. */
int64_t news_count_causes(json_object *offer);
/* Says whether the offer has changed. Comments that it did not have are also added to fresh, an array. */
bool news_merge(json_object *offer, json_object *report, json_object *fresh);
