#include "post/shown.h"

#include <string.h>

#include "post/outline.h"
#include "post/search.h"

const char *shown_title(struct arena *arena, const char *title)
{
    static struct fixed_pattern invisible = {.source = "[\\p{Cf}\\x{FE00}-\\x{FE0F}\\x{E0000}-\\x{E0FFF}]++"};
    return title ? search_replace(arena, &invisible, title, "") : NULL;
}

const char *shown_body(struct arena *arena, const char *body)
{
    struct outline *const outline = markdown_outline(arena, body);
    const char *const text = outline_text(outline);
    return shown_title(arena, outline_visible(outline, text, strchr(text, '\0')));
}
