/*
 * GitHub joins a form's answers as they were typed, so a fence or a comment that one leaves open would hide
 * all later questions from a Markdown parser. This cuts the post into sections that can be parsed one by one.
 */
#pragma once

#include "base/texts.h"

/*
 * The text has LF for each line end. Each section but the first starts with a "### " heading between blank
 * lines. Such a heading starts none if it is in a fence, comment or <pre> that is closed further on.
 */
struct texts questions_split(struct arena *arena, const char *text);
