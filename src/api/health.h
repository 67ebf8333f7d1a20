/* /healthz and /readyz, which both listeners serve. */
#pragma once

#include "engine/tasks.h"
#include "net/server.h"

/* Whether the request was for one of them, and so has its answer. */
bool health_answer(const struct workers *workers, struct request *request);
