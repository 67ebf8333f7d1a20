#include "config/parser.h"

#include <errno.h>
#include <libconfig.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "config/token.h"
#include "post/search.h"

enum {
    MOST_BYTES = 16 * 1024 * 1024,
    MOST_FILES = 10000,
    MOST_DEPTH = 16,    /* of brackets, and of includes */
    MOST_MEMBERS = 200, /* libconfig is quadratic in them */
};

enum expectation {
    EXPECT_NAME,
    EXPECT_ASSIGNMENT,
    EXPECT_VALUE,
    EXPECT_SEPARATOR,
};

/* An open bracket, or the top level. */
struct scope {
    struct token opener;
    char closer;
    bool is_list, has_items;
    enum expectation expects;
    struct map names; /* to their places */
};

struct open_file {
    struct stat identity;
    const struct open_file *includer;
    size_t outer_scopes; /* open at its start, and not its own to close */
};

struct parser {
    struct loader *loader;
    struct buffer text;        /* for libconfig */
    ARRAY(struct place) lines; /* where each line of that text comes from */
    struct scope scopes[MOST_DEPTH];
    size_t depth;
    struct token previous;
    const char *name; /* of the latest setting */
    const struct open_file *file;
    bool has_duplicates;
};

#define REFUSE(parser, place, ...) (LOADER_ERROR((parser)->loader, place, __VA_ARGS__), false)

static bool is_mark(const struct token *token, const char *marks)
{
    return token->kind == TOKEN_MARK && strchr(marks, *token->text);
}

static const char *describe(struct parser *parser, const struct token *token)
{
    struct arena *const scratch = parser->loader->scratch;
    if (token->kind == TOKEN_STRING)
        return "a string";
    return text_format(scratch, "\"%s\"", text_shorten(scratch, token->text, 30));
}

/* libconfig gives a string the line of the token after it, so only names and list items start a line. */
static void start_line(struct parser *parser, struct place place)
{
    buffer_add(&parser->text, "\n");
    *ARRAY_ADD(parser->loader->scratch, &parser->lines) = place;
}

static bool take_name(struct parser *parser, struct scope *scope, const struct token *token)
{
    static struct fixed_pattern name = {.source = "^(?!(?i:true|false)$)[A-Za-z][\\w-]*$"};
    if (token->kind != TOKEN_WORD || !PATTERN_FITS(&name, token->text))
        return REFUSE(parser, token->place, "expected a setting's name, found %s%s", describe(parser, token),
                      token->kind == TOKEN_STRING ? "; names have no quotes, and several values go in [ ]"
                      : strchr(token->text, '.')  ? "; write group = { name = value; }"
                                                  : "");
    if (scope->names.count == MOST_MEMBERS)
        return REFUSE(parser, token->place, "a group holds at most %d settings", MOST_MEMBERS);
    const struct place *const first = map_get(&scope->names, token->text);
    if (first) {
        LOADER_ERROR(parser->loader, token->place, "%s is set twice; the first is at %s:%d", token->text,
                     first->file, first->line);
        parser->has_duplicates = true;
    } else {
        map_put(parser->loader->scratch, &scope->names, token->text,
                arena_copy(parser->loader->scratch, &token->place, sizeof token->place));
    }
    start_line(parser, token->place);
    buffer_add(&parser->text, parser->name = token->text);
    scope->expects = EXPECT_ASSIGNMENT;
    return true;
}

/* Every whole number becomes a 64-bit decimal, which libconfig neither wraps nor takes for octal. */
static bool take_word(struct parser *parser, const struct token *token)
{
    static struct fixed_pattern whole = {.source = "^(?:[-+]?[0-9]+|0[xX][[:xdigit:]]+)L{0,2}$"};
    static struct fixed_pattern other = {.source = "^(?:(?i:true|false)|[-+]?[0-9]+\\.[0-9]+)$"};
    static struct fixed_pattern plain = {.source = "^[\\w.*/-]+$"};
    if (PATTERN_FITS(&other, token->text)) {
        buffer_add(&parser->text, token->text);
        return true;
    }
    if (PATTERN_FITS(&whole, token->text)) {
        errno = 0;
        const long long number = strtoll(token->text, NULL, strpbrk(token->text, "xX") ? 16 : 10);
        if (errno)
            return REFUSE(parser, token->place, "the number %s is too large", describe(parser, token));
        buffer_format(&parser->text, "%lldL", number);
        return true;
    }
    /* The word is not repeated: it may be a secret. */
    LOADER_ERROR(parser->loader, token->place,
                 "the value of %s needs double quotes; only numbers, true and false go without",
                 parser->name);
    buffer_format(&parser->text, "\"%s\"", token->text);
    return PATTERN_FITS(&plain, token->text);
}

/* An array is passed on as a list, which may hold anything. */
static bool open_scope(struct parser *parser, const struct token *token)
{
    if (parser->depth == MOST_DEPTH)
        return REFUSE(parser, token->place, "brackets are nested more than %d deep", MOST_DEPTH - 1);
    const bool is_list = !is_mark(token, "{");
    parser->scopes[parser->depth++] = (struct scope){.opener = *token,
                                                     .closer = strchr("{}()[]", *token->text)[1],
                                                     .is_list = is_list,
                                                     .expects = is_list ? EXPECT_VALUE : EXPECT_NAME};
    buffer_add(&parser->text, is_list ? "(" : "{");
    return true;
}

static bool close_scope(struct parser *parser, const struct scope *scope, const struct token *token)
{
    if (parser->depth == parser->file->outer_scopes)
        return REFUSE(parser, token->place, "this %s closes nothing", token->text);
    if (*token->text != scope->closer)
        return REFUSE(parser, token->place, "this %s doesn't close the %s of line %d", token->text,
                      scope->opener.text, scope->opener.place.line);
    parser->depth--;
    buffer_add(&parser->text, scope->is_list ? ")" : "}");
    return true;
}

/* A comma is written only once a value follows, which mends a trailing one. */
static bool take_value(struct parser *parser, struct scope *scope, const struct token *token)
{
    if (token->kind == TOKEN_MARK && !is_mark(token, "{(["))
        return REFUSE(parser, token->place, "expected a value, found %s", describe(parser, token));
    if (scope->is_list) {
        buffer_add(&parser->text, scope->has_items ? "," : "");
        start_line(parser, token->place);
    }
    scope->has_items = true;
    scope->expects = EXPECT_SEPARATOR;
    if (token->kind == TOKEN_MARK)
        return open_scope(parser, token);
    if (token->kind == TOKEN_WORD)
        return take_word(parser, token);
    buffer_add(&parser->text, token->text);
    return true;
}

static bool follow_list_item(struct parser *parser, struct scope *scope, const struct token *token)
{
    if (is_mark(token, ",")) {
        scope->expects = EXPECT_VALUE;
        return true;
    }
    if (token->kind != TOKEN_STRING && !is_mark(token, "{(["))
        return REFUSE(parser, token->place, "expected a comma or the end of the %s of line %d, found %s",
                      scope->opener.text, scope->opener.place.line, describe(parser, token));
    LOADER_ERROR(parser->loader, parser->previous.place, "a comma is missing between two items of a list");
    return take_value(parser, scope, token);
}

/* A long string may go on in a new one on the next line. */
static bool follow_setting(struct parser *parser, struct scope *scope, const struct token *token)
{
    if (token->kind == TOKEN_STRING && parser->previous.kind == TOKEN_STRING) {
        if (token->place.line == parser->previous.place.line)
            return REFUSE(parser, token->place,
                          "two strings side by side would be joined; write one, or [\"a\", \"b\"]");
        buffer_add(&parser->text, token->text);
        return true;
    }
    buffer_add(&parser->text, ";");
    scope->expects = EXPECT_NAME;
    return is_mark(token, ",;") || take_name(parser, scope, token);
}

static bool take_token(struct parser *parser, const struct token *token)
{
    struct scope *const scope = &parser->scopes[parser->depth - 1];
    if (is_mark(token, "})]") &&
        (scope->is_list || scope->expects == EXPECT_NAME || scope->expects == EXPECT_SEPARATOR))
        return close_scope(parser, scope, token);
    switch (scope->expects) {
    case EXPECT_NAME:
        return is_mark(token, ";") || take_name(parser, scope, token);
    case EXPECT_ASSIGNMENT:
        scope->expects = EXPECT_VALUE;
        buffer_add(&parser->text, "=");
        return is_mark(token, "=:") ||
               REFUSE(parser, parser->previous.place, "expected = after %s", parser->name);
    case EXPECT_VALUE:
        return take_value(parser, scope, token);
    default:
        return scope->is_list ? follow_list_item(parser, scope, token) : follow_setting(parser, scope, token);
    }
}

static bool take_file(struct parser *parser, const char *path, struct place named_at);

static bool take_include(struct parser *parser, struct token_reader *reader, struct place place)
{
    if (parser->loader->given_text)
        return REFUSE(parser, place, "@include is not allowed here: no file is read");
    const struct token name = token_next(reader);
    if (name.kind == TOKEN_BROKEN)
        return false;
    if (name.kind != TOKEN_STRING || strchr(name.text, '\\') || text_equal(name.text, "\"\""))
        return REFUSE(parser, place,
                      "@include takes a file's name, in double quotes and without backslashes");
    if (strchr(name.text, '*'))
        return REFUSE(parser, place, "@include takes no wildcard; rules_files does");
    const char *const path = text_slice(parser->loader->scratch, name.text + 1, strlen(name.text) - 2);
    return take_file(parser, loader_path(parser->loader, place.file, path), place);
}

static bool end_file(struct parser *parser)
{
    const struct scope *const scope = &parser->scopes[parser->depth - 1];
    if (parser->depth > parser->file->outer_scopes)
        return REFUSE(parser, scope->opener.place, "this %s is never closed", scope->opener.text);
    if (!scope->is_list && (scope->expects == EXPECT_ASSIGNMENT || scope->expects == EXPECT_VALUE))
        return REFUSE(parser, parser->previous.place, "the file ends before the value of %s", parser->name);
    return true;
}

static bool take_text(struct parser *parser, const char *path, const char *text)
{
    struct token_reader reader = {parser->loader, text, {path, 1}};
    for (struct token token; (token = token_next(&reader)).kind != TOKEN_END;) {
        if (token.kind == TOKEN_WORD && text_equal(token.text, "@include")) {
            if (!take_include(parser, &reader, token.place))
                return false;
            continue;
        }
        if (token.kind == TOKEN_BROKEN || !take_token(parser, &token))
            return false;
        parser->previous = token;
    }
    return end_file(parser);
}

static bool may_open(const struct loader *loader, const char *path, struct open_file *file,
                     struct error *error)
{
    if (stat(path, &file->identity) != 0)
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    if (S_ISDIR(file->identity.st_mode))
        return FAIL(error, "%s is a directory, not a file", path);
    /* Only the main file may be a pipe: on any other, a reload would wait for ever. */
    if (loader->files_parsed && !S_ISREG(file->identity.st_mode))
        return FAIL(error, "%s is not a regular file", path);
    size_t depth = 0;
    for (const struct open_file *outer = file->includer; outer; outer = outer->includer, depth++)
        if (outer->identity.st_dev == file->identity.st_dev &&
            outer->identity.st_ino == file->identity.st_ino)
            return FAIL(error, "%s would include itself", path);
    if (depth > MOST_DEPTH)
        return FAIL(error, "includes are nested more than %d deep", MOST_DEPTH);
    if (loader->files_parsed == MOST_FILES)
        return FAIL(error, "a configuration is made of at most %d files", MOST_FILES);
    return true;
}

static const char *read_text(struct loader *loader, const char *path, struct open_file *file,
                             struct error *error)
{
    struct arena *const scratch = loader->scratch;
    const char *text = loader->given_text;
    if (!text && !may_open(loader, path, file, error))
        return NULL;
    loader->files_parsed++;
    if (!text && !(text = file_read_text(scratch, path, MOST_BYTES, error)))
        return NULL;
    /* A lone CR ends a line too, or a comment would swallow all that follows. */
    text = search_replace_literal(scratch, "\r", search_replace_literal(scratch, "\r\n", text, "\n"), "\n");
    if (!text[strspn(text, " \t\n")])
        return FAIL_NULL(error, "%s is empty; if that is meant, put a comment in it", path);
    buffer_add(&loader->text, text);
    if (loader->text.length > MOST_BYTES)
        return FAIL_NULL(error, "all files together hold at most %d bytes", MOST_BYTES);
    return text;
}

static bool take_file(struct parser *parser, const char *path, struct place named_at)
{
    struct open_file file = {.includer = parser->file, .outer_scopes = parser->depth};
    struct error error;
    loader_note_file(parser->loader, path);
    const char *const text = read_text(parser->loader, path, &file, &error);
    if (!text)
        return REFUSE(parser, named_at, "%s", error.message);
    parser->file = &file;
    const bool taken = take_text(parser, path, text);
    parser->file = file.includer;
    return taken;
}

/* libconfig counts lines from 1. */
static struct place place_of_line(const struct parser *parser, size_t line)
{
    return parser->lines.items[line && line <= parser->lines.count ? line - 1 : 0];
}

static struct node convert(const struct parser *parser, const config_setting_t *setting,
                           const char *outer_name)
{
    struct arena *const arena = parser->loader->arena, *const scratch = parser->loader->scratch;
    const unsigned count = (unsigned)config_setting_length(setting);
    struct node *const children = arena_alloc(scratch, count * sizeof *children);
    struct node node = {.name = text_or(text_copy(scratch, config_setting_name(setting)), outer_name),
                        .place = place_of_line(parser, config_setting_source_line(setting)),
                        .children = {children, count}};
    for (unsigned i = 0; i < count; i++)
        children[i] = convert(parser, config_setting_get_elem(setting, i), node.name);
    switch (config_setting_type(setting)) {
    case CONFIG_TYPE_STRING:
        node.type = NODE_STRING;
        node.text = text_copy(arena, text_or(config_setting_get_string(setting), ""));
        break;
    case CONFIG_TYPE_BOOL:
        node.type = NODE_FLAG;
        node.text = config_setting_get_bool(setting) ? "true" : "false";
        break;
    case CONFIG_TYPE_FLOAT:
        node.type = NODE_FRACTION;
        node.text = text_format(arena, "%g", config_setting_get_float(setting));
        break;
    case CONFIG_TYPE_INT64:
        node.type = NODE_NUMBER;
        node.text = text_number(arena, config_setting_get_int64(setting));
        break;
    default:
        node.type = config_setting_is_group(setting) ? NODE_GROUP : NODE_LIST;
    }
    return node;
}

const struct node *parser_read_file(struct loader *loader, const char *path, struct place named_at)
{
    struct parser parser = {.loader = loader, .text.arena = loader->scratch, .depth = 1};
    loader->text.arena = loader->scratch;
    *ARRAY_ADD(loader->scratch, &parser.lines) = (struct place){path, 0};
    if (!take_file(&parser, path, named_at) || parser.has_duplicates)
        return NULL;
    struct node *root = NULL;
    config_t parsed;
    config_init(&parsed);
    if (config_read_string(&parsed, buffer_text(&parser.text))) {
        root = ARENA_NEW(loader->scratch, struct node);
        *root = convert(&parser, config_root_setting(&parsed), "the file");
    } else {
        LOADER_ERROR(loader, place_of_line(&parser, (size_t)config_error_line(&parsed)), "%s",
                     config_error_text(&parsed));
    }
    config_destroy(&parsed);
    return root;
}
