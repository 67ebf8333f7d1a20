/* A thread as people name it: OWNER/REPO#N, or its URL. */
#pragma once

#include "base/error.h"

struct thread_name {
    const char *repository;
    int64_t number;
};

bool thread_name_parse(struct arena *arena, const char *text, struct thread_name *name, struct error *error);
bool thread_name_is_repository(const char *text);
