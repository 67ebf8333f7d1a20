/* Text and Markdown as man(7) source. */
#pragma once

#include "base/memory.h"

/* Plain text, escaped so that it may begin a line. */
const char *roff_text(struct arena *arena, const char *text);

/*
 * A page of docs/. Its title and second-level headings become sections, and each row of a table becomes a
 * tagged paragraph, which fits a terminal of any width. A title that is not NULL replaces the page's own.
 */
const char *roff_page(struct arena *arena, const char *markdown, const char *title);
