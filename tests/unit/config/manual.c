/* Holds the manual to the code. With UPDATE_DOCS set, the reference is rewritten instead. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "config/table.h"
#include "config/values.h"
#include "event/event.h"
#include "folder.h"
#include "routing/rules/template.h"

#define REFERENCE_MARK "<!-- \"make update-docs\" writes the rest of this page from src/config/table.c. -->\n"

static const char *const setting_type_names[] = {
    "true or false", "number",   "duration", "size",    "word",  "string",
    "strings",       "patterns", "secret",   "secrets", "group", "groups",
};

static const char *read_page(const char *name)
{
    struct error error;
    const char *const page = file_read_text(test_arena, in_sources(name), 1 << 20, &error);
    EXPECT_TEXT(page ? NULL : error.message, NULL);
    REQUIRE(page);
    return page;
}

static const char *type_of(const struct setting *row)
{
    if (row->choices) {
        const struct texts choices = texts_of_names(row->choices + !*row->choices[0]);
        return text_format(test_arena, "%s of `%s`", row->type == SETTING_TEXTS ? "any" : "one",
                           texts_join(test_arena, &choices, "`, `"));
    }
    if (!row->most)
        return setting_type_names[row->type];
    return text_format(test_arena, "%s, %s to %s%s", setting_type_names[row->type],
                       setting_format_amount(test_arena, row, row->least),
                       setting_format_amount(test_arena, row, row->most),
                       row->may_lift ? ", or `unlimited`" : "");
}

static const char *default_of(const struct setting *row)
{
    if (text_empty(row->fallback))
        return row->required ? "required" : "";
    return text_format(test_arena, "`%s`", replaced(row->fallback, ", ", "`, `"));
}

/* An earlier row of the table that has the same members. */
static const struct setting *twin_of(const struct setting *table, const struct setting *row)
{
    for (; row->members && table < row; table++)
        if (table->members == row->members)
            return table;
    return NULL;
}

static void add_row(struct buffer *page, const char *prefix, const struct setting *row, const char *remark)
{
    const struct texts keys = setting_keys(test_arena, row);
    buffer_format(page, "| `%s%s` | %s | %s | %s%s |\n", prefix,
                  texts_join(test_arena, &keys, text_format(test_arena, "`, `%s", prefix)), type_of(row),
                  default_of(row), replaced(row->help, "*", "`*`"), remark);
}

static void add_rows(struct buffer *page, const char *prefix, const struct setting *table)
{
    for (const struct setting *row = table; row->name; row++) {
        const struct setting *const twin = twin_of(table, row);
        add_row(page, prefix, row,
                twin                 ? text_format(test_arena, " Takes what `%s` takes.", twin->name)
                : row->needs_restart ? " Needs a restart."
                                     : "");
        if (row->members && !twin)
            add_rows(page, text_format(test_arena, "%s%s.", prefix, row->name), row->members);
    }
}

static const char *reference(void)
{
    static const char head[] = "| setting | type | default | meaning |\n|---|---|---|---|\n";
    struct buffer page = {.arena = test_arena};
    buffer_format(&page, "\n### Top level\n\n%s", head);
    for (const struct setting *row = settings; row->name; row++)
        if (!row->members)
            add_row(&page, "", row, row->needs_restart ? " Needs a restart." : "");
    for (const struct setting *row = settings; row->name; row++)
        if (row->members) {
            buffer_format(&page, "\n### `%s`\n\n%s%s\n\n%s", row->name, row->help,
                          row->type == SETTING_GROUPS ? " A list of groups." : "", head);
            add_rows(&page, "", row->members);
        }
    return buffer_text(&page);
}

TEST(the_reference_is_the_settings_table)
{
    static const char name[] = "docs/configuration.md";
    const char *const page = read_page(name);
    const char *const mark = strstr(page, REFERENCE_MARK);
    REQUIRE(mark);
    const char *const wanted =
        text_format(test_arena, "%.*s" REFERENCE_MARK "%s", (int)(mark - page), page, reference());
    if (getenv("UPDATE_DOCS")) {
        FILE *const file = fopen(in_sources(name), "w");
        REQUIRE(file);
        EXPECT(fputs(wanted, file) >= 0);
        EXPECT(fclose(file) == 0);
    }
    unit_check(text_equal(read_page(name), wanted), "an outdated reference; run: make update-docs", name,
               __FILE__, __LINE__);
}

static void expect_mention(const char *page, const char *name)
{
    unit_check(strstr(page, text_format(test_arena, "`%s`", name)), "no mention", name, __FILE__, __LINE__);
}

TEST(the_page_on_rules_names_every_key_field_and_action_of_an_event)
{
    const char *const page = read_page("docs/rules.md");
    for (const struct setting *row = settings_find(settings, "rules")->members; row->name; row++)
        expect_mention(page, row->name);
    const struct texts fields = template_field_names(test_arena);
    ARRAY_EACH (field, &fields)
        expect_mention(page, *field);
    for (const struct event_type *type = event_types; type->thread; type++)
        expect_mention(page, strchr(type->name, '.') + 1);
}

TEST(the_examples_load)
{
    static const char *const pages[][2] = {
        {"docs/configuration.md", "%s"},
        {"docs/rules.md", LEAST "agents = ({ name = \"ironclaw\"; }, { name = \"picoclaw\"; }); %s"},
    };
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        const struct texts pieces = texts_split(test_arena, read_page(pages[i][0]), "```libconfig\n");
        EXPECT(pieces.count > 1);
        for (size_t j = 1; j < pieces.count; j++) {
            const char *const example = pieces.items[j], *const end = strstr(example, "```");
            REQUIRE(end);
            load_clean(replaced(pages[i][1], "%s", text_slice(test_arena, example, (size_t)(end - example))));
        }
    }
}
