/* Prints a conversation, as the API gives it, in text or Markdown. No post can pass for the transcript's own
 * lines. */
#pragma once

#include "base/json.h"

void transcript_print(json_object *conversation, bool as_markdown, bool with_echoes);
/* Parts of it. */
void transcript_print_event(json_object *event, bool markdown);
void transcript_print_quoted(const char *text);
