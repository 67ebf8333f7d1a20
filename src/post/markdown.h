/* The structure of a post's Markdown, by cmark, at a cost that grows no faster than the post. */
#pragma once

#include "base/texts.h"

struct outline;

/* The body must outlive the outline. cmark runs at most once, when first needed. */
struct outline *markdown_outline(struct arena *arena, const char *body);

/* The first line of prose, as typed, outside headings, code, quotations and comments; or NULL. */
const char *markdown_first_prose(struct outline *outline);
/* The words of the first heading outside quotations; or NULL. */
const char *markdown_first_heading(struct outline *outline);

/* Without blank lines at its start and spaces at its end. The first line's indentation may make it code. */
const char *markdown_trim(struct arena *arena, const char *text);

/* Someone's text, on one line, so that GitHub shows it as typed: no markup, comment, mention or reference. */
const char *markdown_escape(struct arena *arena, const char *text);
