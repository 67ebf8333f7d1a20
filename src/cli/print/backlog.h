/* A backtest's list of idle threads. Each function shows at most so many of them. */
#pragma once

#include "simulate/backlog.h"

void backlog_print(const struct backlog *backlog, const struct policy *policy, size_t most);
void backlog_to_json(const struct backlog *backlog, size_t most, json_object *object);
