/* What the fuzz targets share. Each links with libFuzzer, or with replay.c under any compiler. */
#pragma once

#include "post/meta.h"

/* NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

/* Each target defines this. The bytes do not end in a NUL. */
void fuzz_one(struct arena *arena, const char *bytes, size_t length);

/* Aborts unless the condition holds, whatever NDEBUG says. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* The bytes up to the first that intake would not let into a post: a NUL, or one that is not UTF-8. */
char *fuzz_text(struct arena *arena, const char *bytes, size_t length);
/* Takes NULL. */
bool fuzz_is_utf8(const char *text);
bool fuzz_all_utf8(const struct texts *texts);
/* Whether an error has words that can be shown. */
bool fuzz_is_explained(const struct error *error);
enum meta_result fuzz_read_meta(struct arena *arena, const char *body, struct meta *meta);
