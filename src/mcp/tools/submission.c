#include "mcp/tools/submission.h"

#include <string.h>

#include "post/block.h"
#include "post/comment.h"
#include "post/outline.h"

enum {
    /* The rest is for the marker, and for closing an open code fence. */
    MOST_CHARACTERS = COMMENT_MAX_CHARACTERS - 256
};

static bool fits(const char *text, struct error *error)
{
    const size_t length = text_characters(text);
    return length <= MOST_CHARACTERS ||
           FAIL(error, "the body has %zu characters, and GitHub leaves room for %d", length, MOST_CHARACTERS);
}

static bool lacks_marker(struct outline *outline, struct error *error)
{
    const struct openers *const openers = outline_openers(outline);
    ARRAY_EACH (opener, openers)
        if (!opener->in_code && !opener->quoted &&
            text_starts(opener->end + strspn(opener->end, " \t\n"), "rj-router "))
            return FAIL(
                error,
                "the body holds a marker that only the router may write: leave out <!-- rj-router ... -->");
    return true;
}

/* Judges one block as if it stood alone. An unchanged copy of the router's gives no fields. */
static bool read_block(const struct tool_call *call, const struct block *block, json_object **fields,
                       struct error *error)
{
    struct arena *const arena = call->arena;
    struct meta meta;
    json_object *const json = block_parse(arena, block, error);
    if (!json ||
        meta_read(arena, markdown_outline(arena, meta_write(arena, json)), &meta, error) == META_BROKEN)
        return FAIL(error, "the rj-meta block is broken: %s", error->message);
    *fields = meta.json;
    return !meta.json || policy_agent(&call->config->policy, meta.from) == call->agent ||
           FAIL(error, "a block says that it is from \"%s\", but you are %s",
                text_shorten(arena, meta.from, 60), call->agent->name);
}

bool submission_read(const struct tool_call *call, const char *body, struct submission *submission,
                     struct error *error)
{
    struct arena *const arena = call->arena;
    const struct redactor *const redactor = call->config->policy.redactor;
    if (!fits(body, error))
        return false;
    struct outline *const outline = markdown_outline(arena, redact_text(arena, redactor, body));
    const char *const text = outline_text(outline);
    if (!lacks_marker(outline, error))
        return false;
    const struct blocks blocks = block_find_all(arena, outline);
    const struct block *last = NULL;
    *submission = (struct submission){text, NULL};
    ARRAY_EACH (block, &blocks) {
        json_object *fields;
        if (!read_block(call, block, &fields, error))
            return false;
        last = fields ? block : last;
        submission->fields = fields ? fields : submission->fields;
    }
    if (last) {
        const char *const opener = memrchr(text, '<', (size_t)(last->start - text));
        submission->text =
            text_format(arena, "%.*s%s", (int)(opener - text), text, last->end + strlen("-->"));
        /* Escapes may have hidden a credential from the first pass. */
        submission->fields = redact_json(arena, redactor, submission->fields);
    }
    submission->text = policy_defuse(arena, &call->config->policy, markdown_trim(arena, submission->text));
    return true;
}

static const char *block_of(struct arena *arena, const struct submission *submission)
{
    return submission->fields ? meta_write(arena, submission->fields) : "";
}

const char *submission_content(struct arena *arena, const struct submission *submission)
{
    return text_format(arena, "%s%s", submission->text, block_of(arena, submission));
}

const char *submission_compose(struct arena *arena, const struct submission *submission, const char *speaker,
                               int64_t thread_id, const char *effect, struct error *error)
{
    /* Composing closes an open fence, and would hide that it swallowed the block. */
    struct meta meta;
    if (!submission->fields &&
        meta_read(arena, markdown_outline(arena, submission->text), &meta, error) == META_BROKEN)
        return FAIL_NULL(error, "the rj-meta block is broken: %s", error->message);
    const char *const content = submission_content(arena, submission);
    if (!*content)
        return FAIL_NULL(error, "the body is empty");
    return fits(content, error)
               ? comment_compose(arena, thread_id, effect,
                                 speaker ? comment_sign(arena, speaker, submission->text) : submission->text,
                                 block_of(arena, submission))
               : NULL;
}
