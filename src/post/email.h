/* Comments by e-mail. Some mail programs repeat the earlier message under a header, with no ">" before its
 * lines. */
#pragma once

#include "post/markdown.h"

/* Where that header starts, or else the end of the text. */
const char *email_end_of_reply(const char *text);
/* The reply, and then the earlier message as a Markdown quotation. Either may be empty. */
const char *email_with_quotation(struct arena *arena, const char *reply, const char *earlier);
