/* Prints a conversation, as the API gives it, in text or Markdown. No post can pass for the transcript's own
 * lines. */
#pragma once

#include "base/json.h"

void transcript_print(json_object *conversation, bool as_markdown);
