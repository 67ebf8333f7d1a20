/* The dashboard's files, which dashboard/files.am lists. They hold no data, so anyone may have them. */
#pragma once

#include "api/route.h"

/* The file that the path's operand names, or without one the page itself. */
void assets_serve(struct api_call *call);
/* Adds what every answer of the admin listener tells a browser. */
void assets_add_policy(struct request *request);
