/* What follows from the answer to a batch: each effect is done, tried again at some time, or parked. */
#pragma once

#include "outbox/scheduler.h"

/* The two steps of a task whose context is the batch. The first does not wait for the store. */
task_step results_record, results_settle;
