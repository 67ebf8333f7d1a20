#include "protocol/form.h"

#include "samples.h"

static const char post[] =
    "Intro\n\n### Status\n\nAccepted\n\n### Areas\n\nAPI, Build, test and release\n\n"
    "### Checks\n\n- [X] Read, then agreed\n- [ ] Searched\n- [x] Tested\n\n"
    "### Unticked\n\n- [ ] One\n\n### Skipped\n\n_No response_\n\n### Blank\n"
    "### Log\n\n```sh\n### Inner\na, b\n```\n\n> ### Quoted\n\n#### Small\n\n"
    "### Status\n\nRejected\n\n### Uses C#? ###\n\n*yes* <!-- hint -->\n\n<!-- rj-meta\n{}\n-->\n";

static const char *choices(const struct form *form, const char *field)
{
    const struct texts list = form_choices(form, field);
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
    EXPECT_NUMBER(form_choices(form, "Log").count, 1);
}

TEST(no_answer_is_empty)
{
    static const char *const fields[] = {"Unticked", "Skipped", "Blank",  "Inner",
                                         "Quoted",   "Small",   "Missing"};
    const struct form *const form = form_read(test_arena, sample_outline(post));
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        EXPECT_TEXT(form_answer(form, fields[i]), "");
        EXPECT_NUMBER(form_choices(form, fields[i]).count, 0);
    }
    EXPECT_TEXT(form_answer(form_read(test_arena, sample_outline("")), "Status"), "");
}
