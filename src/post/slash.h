/* Slash commands: lines of prose that start with "/" and a name. */
#pragma once

#include "post/markdown.h"

/* Places in the outline's text: the slash, what follows the name, and the line's end. */
struct slash_command {
    const char *start, *arguments, *end;
};

NAMED_ARRAY(slash_commands, struct slash_command);

/*
 * Those with that name, in any letter case. None is in code, a quotation, an HTML comment, or the earlier
 * message that an e-mail repeats.
 */
struct slash_commands slash_commands_find(struct arena *arena, struct outline *outline, const char *name);
