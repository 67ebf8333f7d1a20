/* Prints the API's conversation in text or Markdown. No post can pass for the transcript's own lines. */
#pragma once

#include "cli/command.h"

/* The command must have --markdown and --echoes. */
call_printer transcript_print;
/* Parts of it. */
/* The template of the order that a handoff or a decision has. */
#define ORDER_WORDS                                                                                          \
    "{order.verb}< ({order.agent})> by {order.by|an operator}, via {order.via}, at {order.time}"

void transcript_print_event(json_object *event, bool markdown);
void transcript_print_quoted(const char *text, bool markdown);
