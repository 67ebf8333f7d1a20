#include "post/rj_command.h"
#include "samples.h"

static const char *commands_in(const char *body)
{
    const struct rj_commands commands = rj_commands_read(test_arena, sample_outline(body));
    struct texts found = {0};
    ARRAY_EACH (command, &commands)
        texts_add(test_arena, &found,
                  text_format(test_arena, "%s,%s,%s", command->verb ? verb_names[command->verb] : "?",
                              text_or(command->agent, ""), text_or(command->handoff_id, "")));
    return texts_join(test_arena, &found, " ");
}

TEST(reads_a_command_however_it_is_typed)
{
    static const char *const cases[][2] = {
        {"/rj retry", "retry,,"},
        {"\xEF\xBB\xBF   /RJ  Retry.\r\nYes.\r\n", "retry,,"},
        {"Yes, go ahead.\r/rj\tcancel ho_1", "cancel,,ho_1"},
        {"Yes.\n        /rj resolve", "resolve,,"},
        {"\xC2\xA0/rj\xC2\xA0"
         "assign @Bob, please",
         "assign,Bob,"},
        {"/rj assign to `my-agent` ho_1", "assign,my-agent,ho_1"},
        {"/rj assign ho_1 **bob**", "assign,bob,ho_1"},
        {"/rj retry bob was right", "retry,,"},
        {"/rj cancel ho_1\n/rj assign bob", "cancel,,ho_1 assign,bob,"},
        {"> Asked\n\n/rj retry\n--\nA signature", "retry,,"},
        {"- item\n/rj retry", "retry,,"},
        {"<!-- note -->\n/rj retry", "retry,,"},
        {"On Monday, A <notifications@github.com>\nwrote:\n\n> /rj cancel\n\n/rj retry", "retry,,"},
        {"/rj retry\n\nOn Monday, A wrote:\n/rj cancel", "retry,,"},
        {"/rj", "?,,"},
        {"/rj retyr", "?,,"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXPECT_TEXT(commands_in(cases[i][0]), cases[i][1]);
}

TEST(only_a_line_of_prose_is_a_command)
{
    static const char *const cases[] = {
        "Type /rj retry",
        "`/rj retry`",
        "See `this\n/rj retry\nspan`",
        "```\n/rj retry\n```",
        "~~~\n/rj retry",
        "    /rj retry",
        "> /rj retry",
        "> Quoted\n/rj retry",
        "- /rj retry",
        "# /rj retry",
        "<!--\n/rj retry\n-->",
        "<!--\n\n/rj retry\n\n-->",
        "Text <!--\n/rj retry\n-->",
        "<pre>\n\n/rj retry\n\n</pre>",
        "<blockquote>\n\n/rj retry\n\n</blockquote>",
        "/rj-router retry",
        "/rj/retry",
        "/rjx retry",
        "Thanks\n\n-----Original Message-----\n/rj retry",
        "Thanks\n\nVon: A <***@***.***>\nGesendet: Montag\n\n/rj retry",
        "Thanks\r\n\r\nOn Monday, A wrote:\r\n\r\n> /rj retry\r\n",
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXPECT_TEXT(text_format(test_arena, "%s%s", cases[i], commands_in(cases[i])), cases[i]);
}

TEST(the_rest_of_a_comment_is_kept)
{
    EXPECT_TEXT(rj_commands_remove(test_arena, "/rj retry\r\n"), "");
    EXPECT_TEXT(rj_commands_remove(test_arena, "/rj retry, but keep the key"), "but keep the key");
    EXPECT_TEXT(rj_commands_remove(test_arena, "Yes.\n/rj assign bob ho_1\nUse `/rj`."), "Yes.\nUse `/rj`.");
}
