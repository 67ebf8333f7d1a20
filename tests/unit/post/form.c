#include "post/form.h"

#include <inttypes.h>
#include <string.h>

#include "../fixtures.h"
#include "samples.h"

static const char post[] =
    "Intro\n\n### Status\n\nAccepted\n\n### Areas\n\nAPI, Build, test and release\n\n"
    "### Checks\n\n- [X] Read, then agreed\n- [ ] Searched\n- [x] Tested\n\n"
    "### Unticked\n\n- [ ] One\n\n### Skipped\n\n_No response_\n\n### Blank\n"
    "### Log\n\n```sh\n### Inner\na, b\n```\n\n> ### Quoted\n\n#### Small\n\n"
    "### Status\n\nRejected\n\n### Uses C#? ###\n\n*yes* <!-- hint -->\n\n<!-- rj-meta\n{}\n-->\n";

static const char *choices(const struct form *form, const char *field)
{
    const struct texts list = form_choices(form, field, &(struct texts){0});
    return texts_join(test_arena, &list, "|");
}

TEST(reads_answers_as_typed)
{
    const struct form *const form = form_read(test_arena, sample_outline(sample_crlf(post)));
    EXPECT_TEXT(form_answer(form, "status"), "Accepted");
    EXPECT_TEXT(form_answer(form, "Checks"), "Read, then agreed, Tested");
    EXPECT_TEXT(form_answer(form, "Log"), "```sh\n### Inner\na, b\n```\n\n> ### Quoted\n\n#### Small");
    EXPECT_TEXT(form_answer(form, "Uses C#?"), "*yes*");
}

TEST(offers_each_choice)
{
    const struct form *const form = form_read(test_arena, sample_outline(post));
    EXPECT_TEXT(choices(form, "Status"), "Accepted");
    EXPECT_TEXT(choices(form, "Areas"),
                "API, Build, test and release|API|Build|test and release|API, Build|Build, test and release");
    EXPECT_TEXT(choices(form, "Checks"), "Read, then agreed, Tested|Read, then agreed|Tested");
    EXPECT_NUMBER(form_choices(form, "Log", &(struct texts){0}).count, 1);
}

TEST(no_answer_is_empty)
{
    static const char *const fields[] = {"Unticked", "Skipped", "Blank",  "Inner",
                                         "Quoted",   "Small",   "Missing"};
    const struct form *const form = form_read(test_arena, sample_outline(post));
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        EXPECT_TEXT(form_answer(form, fields[i]), "");
        EXPECT_NUMBER(form_choices(form, fields[i], &(struct texts){0}).count, 0);
    }
    EXPECT_TEXT(form_answer(form_read(test_arena, sample_outline("")), "Status"), "");
}

static const struct form *form_of(const char *body)
{
    return form_read(test_arena, sample_outline(body));
}

/* Whether is = "word" would hold. */
static bool is(const struct form *form, const char *field, const char *word)
{
    const struct texts list = form_choices(form, field, &(struct texts){.items = &word, .count = 1});
    return list.count ? texts_has(&list, word) : !*word;
}

static const struct form *last_answer(const char *answer)
{
    return form_of(text_format(test_arena, "### First\n\nx\n\n### Q\n\n%s", answer));
}

TEST(a_blank_dropdown_is_empty_and_none)
{
    const struct form *const form = last_answer("None");
    EXPECT(is(form, "Q", "") && is(form, "Q", "none"));
    EXPECT_TEXT(choices(form, "Q"), "");
    EXPECT_TEXT(form_answer(form, "Q"), "None");
    EXPECT(!is(last_answer("None of these"), "Q", "") && !is(last_answer("```\nNone\n```"), "Q", ""));
}

TEST(an_answer_that_is_one_fence_is_what_it_holds)
{
    static const char *const rows[][2] = {
        {"```shell\n1.2.3\n```", "1.2.3"},
        {"```shell\n\n```", ""},
        {"```\n```", ""},
        {"~~~\na\n\n### Inner\n\nb\n~~~", "a\n\n### Inner\n\nb"},
        {"````md\n```js\n\n### Inner\n\n````", "```js\n\n### Inner"},
        {"```shell\n```\npasted\n```\n```", "pasted"},
        {"```shell\n```js\npasted\n```\n```", "pasted"},
        {"```\n<!-- kept -->\n```", "<!-- kept -->"},
        {"```\na\n```\nand\n```\nb\n```", "```\na\n```\nand\n```\nb\n```"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct form *const form =
            form_of(text_format(test_arena, "### Q\n\n%s\n\n### Next\n\nok", rows[i][0]));
        EXPECT_TEXT(form_answer(form, "Q"), rows[i][1]);
        EXPECT_TEXT(form_answer(form, "Next"), "ok");
    }
    EXPECT_TEXT(choices(last_answer("```\na, b\n```"), "Q"), "a, b");
}

TEST(what_one_answer_leaves_open_hides_no_other)
{
    static const char *const open[] = {"```\nlog",  "```js\nlog```", "~~~",
                                       "<!-- hint", "<pre>\nlog",    "<script>"};
    static const char *const later[] = {"x", "```shell\nx\n```", "```\nx\n```", "x <!-- hint -->"};
    for (size_t i = 0; i < COUNT_OF(open); i++)
        for (size_t j = 0; j < COUNT_OF(later); j++) {
            const struct form *const form = form_of(text_format(
                test_arena, "### A\n\n%s\n\n### B\n\nok\n\n### C\n\n%s\n\n### D\n\nend", open[i], later[j]));
            EXPECT_TEXT(form_answer(form, "A"), open[i]);
            EXPECT_TEXT(form_answer(form, "B"), "ok");
            EXPECT_TEXT(form_answer(form, "C"), "x");
            EXPECT_TEXT(form_answer(form, "D"), "end");
        }
    EXPECT_TEXT(form_answer(form_of("### A\n\n<!--\n\n### Hidden\n\nx\n-->"), "Hidden"), "");
}

TEST(a_note_below_an_answer_is_no_part_of_the_choice)
{
    static const char *const notes[] = {"\n\nEdit: solved.", "\nEDIT 2: solved.", "\n\n**Update:** a, b",
                                        "\n\nThanks!"};
    for (size_t i = 0; i < COUNT_OF(notes); i++) {
        EXPECT(is(last_answer(text_format(test_arena, "Docs, Build%s", notes[i])), "Q", "Build"));
        EXPECT(is(last_answer(text_format(test_arena, "None%s", notes[i])), "Q", ""));
        const struct form *const boxes = last_answer(text_format(test_arena, "- [ ] A\n- [x] B%s", notes[i]));
        EXPECT(is(boxes, "Q", "B") && !is(boxes, "Q", "A") && !is(boxes, "Q", ""));
    }
    EXPECT_TEXT(form_answer(last_answer("- [ ] A\n- [x] B\n\nEdit: solved."), "Q"), "B");
    EXPECT_TEXT(form_answer(last_answer("It fails.\n\nEdit: twice."), "Q"), "It fails.\n\nEdit: twice.");
    EXPECT(is(form_of("### Q\n\nYes\n\nEdit: sure.\n\n### Last\n\nx"), "Q", "Yes"));
    EXPECT(!is(form_of("### Q\n\nYes\n\nand no\n\n### Last\n\nx"), "Q", "Yes"));
    EXPECT(!is(last_answer("Yes\nand no"), "Q", "Yes"));
}

TEST(a_comma_within_a_choice_splits_nothing)
{
    static const char *const single[] = {"Yes, with guidance", "No, I cannot", "yes, later",
                                         "Often, but not always", "Cloud (AWS, GCP, Azure)"};
    for (size_t i = 0; i < COUNT_OF(single); i++)
        EXPECT_TEXT(choices(last_answer(single[i]), "Q"), single[i]);
    EXPECT_TEXT(choices(last_answer("Linux, macOS"), "Q"), "Linux, macOS|Linux|macOS");
    EXPECT(is(last_answer("linux, not sure"), "Q", "linux"));
    EXPECT(is(last_answer("Docs, A, B, C, D, E, Build"), "Q", "A, B, C, D, E"));
}

TEST(a_field_may_leave_out_a_headings_ornaments)
{
    const struct form *const form =
        form_of("### 🏷️ Type\n\na\n\n### :bug: **Area:**\n\nb\n\n### 1️⃣ Step 2 👩‍💻\n\nc\n\n"
                "### C#\n\nd\n\n### 🐛\n\ne\n\n### ✅ Done\n\nf\n\n### Done\n\ng");
    static const char *const rows[][2] = {{"Type", "a"},   {"🏷 Type", "a"}, {"area", "b"},
                                          {"Step 2", "c"}, {"Step", ""},       {"C", ""},
                                          {"🐛", "e"},      {"🎉", ""},          {"Done", "g"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        EXPECT_TEXT(form_answer(form, rows[i][0]), rows[i][1]);
}

TEST(reads_past_answers_that_are_slow_to_read)
{
    static const char *const pieces[] = {
        "```\n\n### a\n\n", "```a\n\n### a\n\n", "<!--\n\n### a\n\n", "(, ", "`", " "};
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        const char *const filler = sample_repeat(pieces[i], 100000 / strlen(pieces[i]));
        const struct form *const form =
            form_of(text_format(test_arena, "### Q\n\nx\n%s\n\n### x%sx\n\nx\n\n### Z\n\nok", filler,
                                sample_repeat("🐛 ", 20000)));
        EXPECT(is(form, "Z", "ok") && !is(form, "Q", "ok"));
    }
}

/* Random forms, written as GitHub writes them. */

enum {
    RANDOM_FORMS = 3000,
    MOST_QUESTIONS = 8
};

static const char *const options[] = {"Linux",
                                      "macOS",
                                      "C++",
                                      "1.0.2 (Default)",
                                      "Café ☕",
                                      "Yes",
                                      "Yes, with guidance",
                                      "Often",
                                      "Often, but not always",
                                      "Cloud (AWS, GCP)",
                                      "Build, test, lint, pack, sign, ship"};

struct question {
    const char *label, *written;
    const char *answer;
    struct texts chosen;
    bool has_options, is_blank;
};

struct submission {
    uint64_t random;
    /* Two bare fences in different answers cannot be told from one that holds a heading. */
    bool has_odd_fence;
};

#define PICK(submission, items) ((items)[random_below(&(submission)->random, COUNT_OF(items))])

static bool one_in(struct submission *submission, size_t count)
{
    return !random_below(&submission->random, count);
}

static void fill_dropdown(struct submission *submission, struct question *question)
{
    const bool multiple = one_in(submission, 2);
    if (!multiple && !one_in(submission, 4))
        texts_add(test_arena, &question->chosen, PICK(submission, options));
    /* Nobody offers a bare "Yes" as one of several choices. */
    for (size_t i = 0; multiple && i < COUNT_OF(options); i++)
        if (!text_equal(options[i], "Yes") && one_in(submission, 4))
            texts_add(test_arena, &question->chosen, options[i]);
    question->has_options = true;
    question->is_blank = !question->chosen.count;
    question->written = question->answer = text_or(texts_join(test_arena, &question->chosen, ", "), "None");
}

static void fill_boxes(struct submission *submission, struct question *question)
{
    struct texts lines = {0};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const char *const mark = PICK(submission, ((const char *[]){"x", "X", " ", " ", " ", " ", " ", " "}));
        texts_add(test_arena, &lines, text_format(test_arena, "- [%s] %s", mark, options[i]));
        if (*mark != ' ')
            texts_add(test_arena, &question->chosen, options[i]);
    }
    question->has_options = true;
    question->written = texts_join(test_arena, &lines, "\n");
    question->answer = texts_join(test_arena, &question->chosen, ", ");
    question->is_blank = !question->chosen.count;
}

static void fill_text(struct submission *submission, struct question *question)
{
    static const char *const plain[] = {"",
                                        "1.2.3",
                                        "It fails, twice.\n\n1. Start\n2. Stop",
                                        "See:\n```js\nx\n```",
                                        "See:\n```\nx\n```",
                                        "#### Steps\n\n> ### Quoted",
                                        "<!-- hint",
                                        "<pre>\nlog",
                                        "Run `a` or ```b```",
                                        "~~~text\nlog"};
    static const char *const odd[] = {"```\nlog", "See:\n```js\nlog```", "See:\n```\n\n### Inner\n\n```"};
    const bool is_odd = !submission->has_odd_fence && one_in(submission, 4);
    submission->has_odd_fence |= is_odd;
    question->answer = is_odd ? PICK(submission, odd) : PICK(submission, plain);
    question->written = text_or(question->answer, "_No response_");
    question->is_blank = !*question->answer;
}

static void fill_rendered(struct submission *submission, struct question *question)
{
    static const char *const logs[] = {"", "1.2.3", "a, b\n\n  c", "### Inner\nNone", "- [x] A"};
    question->answer = PICK(submission, logs);
    question->written = text_format(test_arena, "```shell\n%s\n```", question->answer);
    question->is_blank = !*question->answer;
}

static bool reads_back(const struct form *form, const struct question *question, bool has_note)
{
    if (!has_note && !text_equal(form_answer(form, question->label), question->answer))
        return false;
    for (size_t i = 0; question->has_options && i < COUNT_OF(options); i++)
        if (is(form, question->label, options[i]) != texts_has(&question->chosen, options[i]))
            return false;
    return is(form, question->label, "") == question->is_blank;
}

TEST(each_answer_of_a_random_form_is_read_back)
{
    static void (*const fillers[])(struct submission *, struct question *) = {fill_dropdown, fill_boxes,
                                                                              fill_text, fill_rendered};
    static const char *const ornaments[] = {"", "", "🏷️ ", "⚙️ ", ":bug: "};
    static const char *const notes[] = {"", "\n", "\n\nEdit: solved.", "\nUpdate: gone", "\n\nThanks, all!"};
    const char *misread = NULL;
    for (uint64_t seed = 1; seed <= RANDOM_FORMS && !misread; seed++) {
        struct submission submission = {.random = seed};
        struct question questions[MOST_QUESTIONS] = {0};
        const size_t count = 1 + random_below(&submission.random, MOST_QUESTIONS);
        struct buffer body = {.arena = test_arena};
        for (size_t i = 0; i < count; i++) {
            questions[i].label = text_format(test_arena, "Question %zu", i);
            PICK(&submission, fillers)(&submission, &questions[i]);
            buffer_format(&body, "%s### %s%s\n\n%s", i ? "\n\n" : "", PICK(&submission, ornaments),
                          questions[i].label, questions[i].written);
        }
        const char *const note = questions[count - 1].has_options ? PICK(&submission, notes) : "";
        buffer_add(&body, note);
        const char *const text = buffer_text(&body);
        const struct form *const form = form_of(one_in(&submission, 3) ? sample_crlf(text) : text);
        for (size_t i = 0; i < count && !misread; i++)
            if (!reads_back(form, &questions[i], i + 1 == count && strlen(note) > 1))
                misread = text_format(test_arena, "seed %" PRIu64 ", question %zu of:\n%s", seed, i, text);
    }
    EXPECT_TEXT(misread, NULL);
}
