#include "post/email.h"

#include <string.h>

#include "post/search.h"

const char *email_end_of_reply(const char *text)
{
    static struct fixed_pattern header = {
        .source = "(?im)^(?!\\h*+>)(?:\\h*+-{2,}+\\h*+(?:original|forwarded) message|.*?(?:\\bwrote:\\h*+$|"
                  "notifications@github\\.com|\\*\\*\\*@\\*\\*\\*)).*+(?!(?:\\n.{0,20}?wrote:)?\\s*+>)"};
    struct search found = {.text = text};
    return search_next(&found, &header) ? found.start[0] : strchr(text, '\0');
}

const char *email_with_quotation(struct arena *arena, const char *reply, const char *earlier)
{
    struct buffer text = {.arena = arena};
    buffer_add(&text, reply);
    while (*earlier) {
        size_t length = strcspn(earlier, "\r\n");
        length += text_starts(earlier + length, "\r\n") ? 2 : earlier[length] != '\0';
        buffer_add(&text, "> ");
        buffer_add_bytes(&text, earlier, length);
        earlier += length;
    }
    return buffer_text(&text);
}
