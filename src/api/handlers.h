/* The functions behind the paths of routes.c. Each name starts with that of its file. */
#pragma once

#include "api/route.h"

void backfill_list(struct api_call *call);
void backfill_run(struct api_call *call);
void metrics_serve(struct api_call *call);
void overview_start(struct api_call *call);
api_step backfill_write, conversation_read, conversation_forget, overview_read, status_read,
    status_list_rules;
api_step agents_compare, chains_list, chains_show;
api_step explain_event, explain_playground;
/* These list a page or show one, after they have carried out the route's order, if it has one. */
api_step api_events_list, api_events_show, api_handoffs_list, api_handoffs_show, api_effects_list,
    api_effects_show;
