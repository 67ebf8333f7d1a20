/* markdown_escape: as little escaping as GitHub's Markdown allows, since agents read the source. */
#include "post/markdown.h"

#include <string.h>

#include "post/search.h"

#define ZERO_WIDTH_SPACE "\xE2\x80\x8B"

static struct fixed_pattern odd_space = {.source = "\\r\\n|[\\t-\\r]"};

/* GitHub finds these after the Markdown is read, where a backslash is gone. */
static struct fixed_pattern needs_separator = {.source =
                                                   "@"                                       /* a mention */
                                                   "|(?:#|(?<=[gG][hH])-)(?=\\d|\\z)"        /* a reference */
                                                   "|(?<![[:alnum:]:]):(?=[a-z0-9_+-]++:)"}; /* an emoji */

static struct fixed_pattern needs_backslash = {
    .source = "[][\\\\`*~|$#]"                      /* markup anywhere */
              "|(?<![[:alnum:]])_|_(?![[:alnum:]])" /* emphasis, which needs a word's edge */
              "|^[-+=]|^\\d++\\K[.)](?= |\\z)"      /* a list's marker, or a heading's underline */
              "|^[:(]|!\\z"                         /* a link or an image, with the text around this one */
              "|(?<=[wW]{3})\\.|:(?=/)"             /* an address that would become a link */
              "|&(?! )"};                           /* an entity */

const char *markdown_escape(struct arena *arena, const char *text)
{
    /* The patterns would find nothing in a text that is not UTF-8, and so let all of it through. */
    text = text_or(text, "");
    text = text_trim(arena, text_slice(arena, text, pattern_valid_utf8(text, strlen(text))));
    text = text_printable(arena, search_replace(arena, &odd_space, text, " "), false);
    text = search_replace(arena, &needs_separator, text, "$0" ZERO_WIDTH_SPACE);
    text = search_replace(arena, &needs_backslash, text, "\\$0");
    return search_replace_literal(arena, ">", search_replace_literal(arena, "<", text, "&lt;"), "&gt;");
}
