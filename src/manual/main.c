/* Run by the build, and never installed: prints the manual page or the completion that its argument names. */
#include "cli/commands.h"
#include "cli/help.h"
#include "manual/completion.h"
#include "manual/roff.h"

static const char configuration_markdown[] = {
#include "docs/configuration.md.inc"
};
static const char rules_markdown[] = {
#include "docs/rules.md.inc"
};
static const char meta_markdown[] = {
#include "docs/rj-meta.md.inc"
};

static const struct page {
    const char *name;
    int section;
    const char *purpose;
    const char *markdown, *more_markdown; /* NULL for the page that is made from the commands */
} pages[] = {
    {PACKAGE_NAME ".conf", 5, "settings and rules of " PACKAGE_NAME, configuration_markdown, rules_markdown},
    {"rj-meta", 7, "the block that tells " PACKAGE_NAME " what a post means", meta_markdown, NULL},
    {PACKAGE_NAME, 8, "route GitHub discussions, issues and pull requests by rules", NULL, NULL},
};

static void print_option(struct arena *arena, const struct command_option *option)
{
    puts(".TP");
    if (option->letter)
        printf("\\fB\\-%c\\fR, ", option->letter);
    printf("\\fB\\-\\-%s\\fR", roff_text(arena, option->name));
    if (option->value)
        printf(" \\fI%s\\fR", roff_text(arena, option->value));
    printf("\n%s\n", roff_text(arena, option->help));
}

static void print_command(struct arena *arena, const struct command *command)
{
    const char *const name = roff_text(arena, text_format(arena, PACKAGE_NAME " %s", command->name));
    printf(".SS %s [OPTION...] %s\n", name, roff_text(arena, text_or(command->usage, "")));
    printf("%s\n.PP\n%s\n", roff_text(arena, command->summary), roff_text(arena, command->description));
    for (const struct command_option *option = command->options; option->name; option++)
        if (!text_equal(option->name, "help"))
            print_option(arena, option);
    for (const struct example *example = command->examples; example->arguments; example++)
        printf(".PP\n.nf\n# %s\n\\fB%s %s\\fR\n.fi\n", roff_text(arena, example->purpose), name,
               roff_text(arena, example->arguments));
}

static void print_program(struct arena *arena)
{
    puts(".SH SYNOPSIS\n.nf");
    for (const char *const *form = help_forms; *form; form++)
        printf("\\fB%s\\fR %s\n", roff_text(arena, PACKAGE_NAME), roff_text(arena, *form));
    printf(".fi\n.SH DESCRIPTION\n%s\n.PP\nEvery command takes:\n", roff_text(arena, help_purpose));
    print_option(arena, &(const struct command_option)OPTION_HELP);
    for (const struct command_group *group = command_groups; group->title; group++) {
        fputs(roff_page(arena, text_format(arena, "# Commands: %s", group->title), NULL), stdout);
        for (const struct command *const *command = group->commands; *command; command++)
            print_command(arena, *command);
    }
    printf(".SH EXIT STATUS\n%s\n", roff_text(arena, help_exit_status));
}

static void print_page(struct arena *arena, const struct page *page)
{
    const char *const name = roff_text(arena, page->name);
    printf(".\\\" -*- coding: utf-8 -*-\n.TH %s %d \"\" \"" PACKAGE_STRING "\"\n", name, page->section);
    /* Names must not be hyphenated, and lines that hold long ones cannot be justified. */
    printf(".nr HY 0\n.nh\n.ds AD l\n.ad l\n.SH NAME\n%s \\- %s\n", name, roff_text(arena, page->purpose));
    if (page->markdown)
        fputs(roff_page(arena, page->markdown, "Description"), stdout);
    else
        print_program(arena);
    if (page->more_markdown)
        fputs(roff_page(arena, page->more_markdown, NULL), stdout);
    puts(".SH SEE ALSO");
    for (const struct page *other = pages; other < pages + COUNT_OF(pages); other++)
        if (other != page)
            printf(".BR %s (%d),\n", roff_text(arena, other->name), other->section);
    printf("and the whole manual, which starts at\n.IR %s .\n", roff_text(arena, DOCDIR "/README.md"));
}

int main(int argc, char **argv)
{
    SCOPED_ARENA(arena);
    const char *const name = argc == 2 ? argv[1] : NULL;
    const struct page *page = NULL;
    for (size_t i = 0; i < COUNT_OF(pages); i++)
        if (text_equal(name, text_format(arena, "%s.%d", pages[i].name, pages[i].section)))
            page = &pages[i];
    if (page)
        print_page(arena, page);
    else if (text_equal(name, "rj-router"))
        completion_print(arena);
    else
        return (int)print_failure("name one manual page, or rj-router for the completion");
    return (int)print_flush(STATUS_OK);
}
