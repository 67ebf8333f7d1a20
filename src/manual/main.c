/* Run by the build, and never installed: prints the file that its argument names. */
#include <stdio.h>

#include "cli/command.h"
#include "manual/pages.h"

static const struct product {
    const char *name;
    void (*print)(struct arena *arena);
} products[] = {
    {"rj-router.8", print_program_page},
    {"rj-router.conf.5", print_configuration_page},
    {"rj-meta.7", print_meta_page},
    {"rj-router", print_completion},
    {0},
};

int main(int argc, char **argv)
{
    SCOPED_ARENA(arena);
    for (const struct product *product = products; argc == 2 && product->name; product++) {
        if (!text_equal(product->name, argv[1]))
            continue;
        product->print(arena);
        return fflush(stdout) != 0 || ferror(stdout) ? STATUS_FAILED : STATUS_OK;
    }
    return (int)print_failure("name one manual page, or rj-router for the completion");
}
