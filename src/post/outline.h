/*
 * What this layer's readers see of an outline: a post's blocks and HTML comments, as places in its text.
 * cmark is quadratic on some inline markup, so it gets a copy with only block structure and code spans left.
 */
#pragma once

#include "post/markdown.h"

/* Pieces of patterns, for a block as editors, shells and models mangle it. They need (?i). */
#define ENTITY "&#?\\w{1,8};"
#define INVISIBLE "[\\p{Z}\\p{Cf}]"
#define LOOSE_NAME "rj\\\\?[\\p{Pd}\\p{Z}\\p{Cf}_.−]{0,3}+meta(?:-?data)?"
/* An object that is no placeholder, or a field without one. */
#define FIELDS_FOLLOW                                                                                        \
    "(?:" ENTITY                                                                                             \
    "|\\\\n|json\\w?|[^\\w{>]|>(?<!->)){0,64}+(?:\\{(?! ?[.…}])|(?:version|from|message_type)\\W{0,2}[:=])"

enum part_kind {
    PART_PARAGRAPH,
    PART_HEADING,
    PART_CODE,
    PART_HTML,
    PART_RULE,
};

/* A block that holds no other. It starts after any list or quotation marker, and ends without spaces. */
struct part {
    enum part_kind kind;
    const char *start, *end;
    int level;       /* of a heading */
    int depth;       /* how many list items it is in */
    bool opens_item; /* it is the first block of a list item */
    bool quoted;
    bool open_fence; /* it is fenced code without a closer of its own; unreliable in a quotation */
};

NAMED_ARRAY(parts, struct part);

/* Where an HTML comment opens, or nearly does. */
struct opener {
    const char *start, *end; /* from "<" through the dashes */
    const char *after_name;  /* what follows "rj-meta"; NULL in any other comment */
    bool in_code, quoted;
    bool mentioned; /* it stands in a sentence, and no fields follow */
    bool displayed; /* in a code block, or in a code span on a line of its own */
};

NAMED_ARRAY(openers, struct opener);

/* All places point into this: the body without a byte-order mark, and with LF for each line end. */
const char *outline_text(const struct outline *outline);
/* Whether "rj-meta" opens a comment anywhere, code included. This does not run cmark. */
bool outline_names_block(struct outline *outline);
/* Whether only blanks stand before the place, on its line and from start on. */
bool outline_opens_line(const char *start, const char *at);
const struct parts *outline_parts(struct outline *outline);
const struct openers *outline_openers(struct outline *outline);

/* A stretch of the text without its comments, trimmed. */
char *outline_visible(struct outline *outline, const char *start, const char *end);
/* A part as typed, up to any rj-meta block in it, trimmed. */
char *outline_typed(struct outline *outline, const struct part *part);
/* A heading's first line, without its # signs. */
char *outline_heading(struct outline *outline, const struct part *heading);
