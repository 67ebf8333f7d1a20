#include "base/pattern.h"

#include <string.h>

#include "../unit.h"
#include "base/text.h"

typedef const struct pattern *compiler(struct arena *arena, const char *source, struct error *error);

static enum pattern_result search(compiler *compile, const char *source, const char *text)
{
    struct error error;
    const struct pattern *const pattern = compile(test_arena, source, &error);
    REQUIRE(pattern);
    return pattern_find(pattern, text, strlen(text), 0, NULL, 0);
}

TEST(a_runaway_pattern_is_stopped)
{
    EXPECT_NUMBER(search(pattern_compile, "^(a+)+$", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!"),
                  PATTERN_TOO_COSTLY);
}

TEST(negated_classes_take_characters_beyond_ascii)
{
    static const char *const sources[] = {"^\\S$", "^\\W$", "^\\D$", "^\\S+$", "^\\W+$", "^\\D+$"};
    static const char *const characters[] = {"§", "—", "🙂"};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        for (size_t j = 0; j < COUNT_OF(characters); j++) {
            EXPECT_NUMBER(search(pattern_compile, sources[i], characters[j]), PATTERN_FOUND);
            EXPECT_NUMBER(search(pattern_compile_unicode, sources[i], characters[j]), PATTERN_FOUND);
        }
}

TEST(only_unicode_patterns_know_words_beyond_ascii)
{
    EXPECT_NUMBER(search(pattern_compile_unicode, "(?i)\\bsécurité\\b", "La SÉCURITÉ."), PATTERN_FOUND);
    EXPECT_NUMBER(search(pattern_compile_unicode, "\\bcaf\\b", "café"), PATTERN_ABSENT);
    EXPECT_NUMBER(search(pattern_compile, "\\w", "é"), PATTERN_ABSENT);
}

TEST(text_that_is_not_utf8_is_not_searched)
{
    EXPECT_NUMBER(search(pattern_compile, "ok", "ok\xF0"), PATTERN_TOO_COSTLY);
    EXPECT_NUMBER(search(pattern_compile, "ok", "\x80ok"), PATTERN_TOO_COSTLY);
    EXPECT_NUMBER(pattern_valid_utf8("ok\xC0\xAF", 4), 2);
    EXPECT_NUMBER(pattern_valid_utf8("\x80ok", 3), 0);
}

TEST(a_pattern_cannot_split_a_character)
{
    struct error error;
    EXPECT(!pattern_compile(test_arena, "\\C", &error));
}

/* So many that a check of the whole text at each match would take hours. */
TEST(all_matches_of_a_long_text_are_found)
{
    enum {
        WORDS = 1000000
    };
    static struct fixed_pattern word = {.source = "\\S+"};
    struct buffer text = {.arena = test_arena};
    for (int i = 0; i < WORDS; i++)
        buffer_add(&text, "été ");
    int found = 0;
    for (struct span at = {0};
         pattern_find(pattern_fixed(&word), text.bytes, text.length, at.end, &at, 1) == PATTERN_FOUND;)
        found++;
    EXPECT_NUMBER(found, WORDS);
}
