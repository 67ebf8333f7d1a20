#include "config/source.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "config/checks.h"
#include "config/token.h"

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
    size_t depth;
    size_t outer_scopes; /* those that it must leave open */
};

struct preparation {
    struct loader *loader;
    struct source *source;
    struct scope scopes[MOST_DEPTH];
    size_t depth;
    struct token previous;
    const char *name; /* of the latest setting */
    const struct open_file *file;
    bool has_duplicates;
};

#define REFUSE(preparation, place, ...) (loader_error((preparation)->loader, place, __VA_ARGS__), false)

static bool is_mark(const struct token *token, const char *marks)
{
    return token->kind == TOKEN_MARK && strchr(marks, *token->text);
}

static const char *describe(struct preparation *preparation, const struct token *token)
{
    struct arena *const scratch = preparation->loader->scratch;
    if (token->kind == TOKEN_STRING)
        return "a string";
    return text_format(scratch, "\"%s\"", text_shorten(scratch, token->text, 30));
}

/* libconfig dates a string by the mark after it, so only names and values start a line. */
static void start_line(struct preparation *preparation, struct place place)
{
    buffer_add(&preparation->source->text, "\n");
    *ARRAY_ADD(preparation->loader->scratch, &preparation->source->lines) = place;
}

static void emit(struct preparation *preparation, const char *text)
{
    buffer_add(&preparation->source->text, text);
}

static bool take_name(struct preparation *preparation, struct scope *scope, const struct token *token)
{
    static struct fixed_pattern name = {.source = "^(?!(?i:true|false)$)[A-Za-z][\\w-]*$"};
    if (token->kind != TOKEN_WORD || !check_fits(&name, token->text))
        return REFUSE(preparation, token->place, "expected a setting's name, found %s%s",
                      describe(preparation, token),
                      token->kind == TOKEN_STRING ? "; names have no quotes, and several values go in [ ]"
                      : strchr(token->text, '.')  ? "; write group = { name = value; }"
                                                  : "");
    if (scope->names.count == MOST_MEMBERS)
        return REFUSE(preparation, token->place, "a group holds at most %d settings", MOST_MEMBERS);
    const struct place *const first = map_get(&scope->names, token->text);
    if (first) {
        loader_error(preparation->loader, token->place, "%s is set twice; the first is at %s:%d", token->text,
                     first->file, first->line);
        preparation->has_duplicates = true;
    } else {
        struct place *const place = ARENA_NEW(preparation->loader->scratch, struct place);
        *place = token->place;
        map_put(preparation->loader->scratch, &scope->names, token->text, place);
    }
    start_line(preparation, token->place);
    emit(preparation, preparation->name = token->text);
    scope->expects = EXPECT_ASSIGNMENT;
    return true;
}

/* Every whole number becomes a 64-bit decimal, which libconfig neither wraps nor takes for octal. */
static bool take_word(struct preparation *preparation, const struct token *token)
{
    static struct fixed_pattern whole = {.source = "^(?:[-+]?[0-9]+|0[xX][[:xdigit:]]+)L{0,2}$"};
    static struct fixed_pattern other = {.source = "^(?:(?i:true|false)|[-+]?[0-9]+\\.[0-9]+)$"};
    static struct fixed_pattern plain = {.source = "^[\\w.*/-]+$"};
    if (check_fits(&other, token->text)) {
        emit(preparation, token->text);
        return true;
    }
    if (check_fits(&whole, token->text)) {
        errno = 0;
        const long long number = strtoll(token->text, NULL, strpbrk(token->text, "xX") ? 16 : 10);
        if (errno)
            return REFUSE(preparation, token->place, "the number %s is too large",
                          describe(preparation, token));
        buffer_format(&preparation->source->text, "%lldL", number);
        return true;
    }
    /* The word is not repeated: it may be a secret. */
    loader_error(preparation->loader, token->place,
                 "the value of %s needs double quotes; only numbers, true and false go without",
                 preparation->name);
    buffer_format(&preparation->source->text, "\"%s\"", token->text);
    return check_fits(&plain, token->text);
}

/* An array is passed on as a list, which may hold anything. */
static bool open_scope(struct preparation *preparation, const struct token *token)
{
    if (preparation->depth == MOST_DEPTH)
        return REFUSE(preparation, token->place, "brackets are nested more than %d deep", MOST_DEPTH - 1);
    const bool is_list = !is_mark(token, "{");
    preparation->scopes[preparation->depth++] =
        (struct scope){.opener = *token,
                       .closer = strchr("{}()[]", *token->text)[1],
                       .is_list = is_list,
                       .expects = is_list ? EXPECT_VALUE : EXPECT_NAME};
    emit(preparation, is_list ? "(" : "{");
    return true;
}

static bool close_scope(struct preparation *preparation, const struct scope *scope, const struct token *token)
{
    if (preparation->depth == preparation->file->outer_scopes)
        return REFUSE(preparation, token->place, "this %s closes nothing", token->text);
    if (*token->text != scope->closer)
        return REFUSE(preparation, token->place, "this %s doesn't close the %s of line %d", token->text,
                      scope->opener.text, scope->opener.place.line);
    preparation->depth--;
    emit(preparation, scope->is_list ? ")" : "}");
    return true;
}

/* A comma is written only once a value follows, which mends a trailing one. */
static bool take_value(struct preparation *preparation, struct scope *scope, const struct token *token)
{
    if (token->kind == TOKEN_MARK && !is_mark(token, "{(["))
        return REFUSE(preparation, token->place, "expected a value, found %s", describe(preparation, token));
    if (scope->is_list) {
        emit(preparation, scope->has_items ? "," : "");
        start_line(preparation, token->place);
    }
    scope->has_items = true;
    scope->expects = EXPECT_SEPARATOR;
    if (token->kind == TOKEN_MARK)
        return open_scope(preparation, token);
    if (token->kind == TOKEN_WORD)
        return take_word(preparation, token);
    emit(preparation, token->text);
    return true;
}

static bool follow_list_item(struct preparation *preparation, struct scope *scope, const struct token *token)
{
    if (is_mark(token, ",")) {
        scope->expects = EXPECT_VALUE;
        return true;
    }
    if (token->kind != TOKEN_STRING && !is_mark(token, "{(["))
        return REFUSE(preparation, token->place, "expected a comma or the end of the %s of line %d, found %s",
                      scope->opener.text, scope->opener.place.line, describe(preparation, token));
    loader_error(preparation->loader, preparation->previous.place,
                 "a comma is missing between two items of a list");
    return take_value(preparation, scope, token);
}

/* A long string may go on in a new one on the next line. */
static bool follow_setting(struct preparation *preparation, struct scope *scope, const struct token *token)
{
    if (token->kind == TOKEN_STRING && preparation->previous.kind == TOKEN_STRING) {
        if (token->place.line == preparation->previous.place.line)
            return REFUSE(preparation, token->place,
                          "two strings side by side would be joined; write one, or [\"a\", \"b\"]");
        emit(preparation, token->text);
        return true;
    }
    emit(preparation, ";");
    scope->expects = EXPECT_NAME;
    return is_mark(token, ",;") || take_name(preparation, scope, token);
}

static bool take_token(struct preparation *preparation, const struct token *token)
{
    struct scope *const scope = &preparation->scopes[preparation->depth - 1];
    if (is_mark(token, "})]") &&
        (scope->is_list || scope->expects == EXPECT_NAME || scope->expects == EXPECT_SEPARATOR))
        return close_scope(preparation, scope, token);
    switch (scope->expects) {
    case EXPECT_NAME:
        return is_mark(token, ";") || take_name(preparation, scope, token);
    case EXPECT_ASSIGNMENT:
        scope->expects = EXPECT_VALUE;
        emit(preparation, "=");
        return is_mark(token, "=:") ||
               REFUSE(preparation, preparation->previous.place, "expected = after %s", preparation->name);
    case EXPECT_VALUE:
        return take_value(preparation, scope, token);
    default:
        return scope->is_list ? follow_list_item(preparation, scope, token)
                              : follow_setting(preparation, scope, token);
    }
}

static bool take_file(struct preparation *preparation, const char *path, struct place named_at);

static bool take_include(struct preparation *preparation, struct token_reader *reader, struct place place)
{
    if (preparation->loader->given_text)
        return REFUSE(preparation, place, "@include is not allowed here: no file is read");
    const struct token name = token_next(reader);
    if (name.kind == TOKEN_BROKEN)
        return false;
    if (name.kind != TOKEN_STRING || strchr(name.text, '\\') || text_equal(name.text, "\"\""))
        return REFUSE(preparation, place,
                      "@include takes a file's name, in double quotes and without backslashes");
    if (strchr(name.text, '*'))
        return REFUSE(preparation, place, "@include takes no wildcard; rules_files does");
    const char *const path = text_slice(preparation->loader->scratch, name.text + 1, strlen(name.text) - 2);
    return take_file(preparation, loader_path(preparation->loader, place.file, path), place);
}

static bool end_file(struct preparation *preparation)
{
    const struct scope *const scope = &preparation->scopes[preparation->depth - 1];
    if (preparation->depth > preparation->file->outer_scopes)
        return REFUSE(preparation, scope->opener.place, "this %s is never closed", scope->opener.text);
    if (!scope->is_list && (scope->expects == EXPECT_ASSIGNMENT || scope->expects == EXPECT_VALUE))
        return REFUSE(preparation, preparation->previous.place, "the file ends before the value of %s",
                      preparation->name);
    return true;
}

static bool take_text(struct preparation *preparation, const char *path, const char *text)
{
    struct token_reader reader = {preparation->loader, text, {path, 1}};
    for (struct token token; (token = token_next(&reader)).kind != TOKEN_END;) {
        if (token.kind == TOKEN_WORD && text_equal(token.text, "@include")) {
            if (!take_include(preparation, &reader, token.place))
                return false;
            continue;
        }
        if (token.kind == TOKEN_BROKEN || !take_token(preparation, &token))
            return false;
        preparation->previous = token;
    }
    return end_file(preparation);
}

/* In place. A lone CR ends a line too, or a comment would swallow all that follows. */
static void unify_line_ends(char *text)
{
    char *out = text;
    for (const char *at = text; *at; at++)
        if (*at != '\r')
            *out++ = *at;
        else if (at[1] != '\n')
            *out++ = '\n';
    *out = '\0';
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
    for (const struct open_file *outer = file->includer; outer; outer = outer->includer)
        if (outer->identity.st_dev == file->identity.st_dev &&
            outer->identity.st_ino == file->identity.st_ino)
            return FAIL(error, "%s would include itself", path);
    if (file->depth > MOST_DEPTH)
        return FAIL(error, "includes are nested more than %d deep", MOST_DEPTH);
    if (loader->files_parsed == MOST_FILES)
        return FAIL(error, "a configuration is made of at most %d files", MOST_FILES);
    return true;
}

static bool read_text(struct loader *loader, const char *path, char **text, struct error *error)
{
    loader->files_parsed++;
    *text = loader->given_text ? text_copy(loader->scratch, loader->given_text)
                               : file_read_text(loader->scratch, path, MOST_BYTES, error);
    if (!*text)
        return false;
    unify_line_ends(*text);
    if (!(*text)[strspn(*text, " \t\n")])
        return FAIL(error, "%s is empty; if that is meant, put a comment in it", path);
    buffer_add(&loader->text, *text);
    return loader->text.length <= MOST_BYTES ||
           FAIL(error, "all files together hold at most %d bytes", MOST_BYTES);
}

static bool take_file(struct preparation *preparation, const char *path, struct place named_at)
{
    struct open_file file = {.includer = preparation->file, .outer_scopes = preparation->depth};
    file.depth = file.includer ? file.includer->depth + 1 : 0;
    struct error error;
    char *text;
    loader_note_file(preparation->loader, path);
    if ((!preparation->loader->given_text && !may_open(preparation->loader, path, &file, &error)) ||
        !read_text(preparation->loader, path, &text, &error))
        return REFUSE(preparation, named_at, "%s", error.message);
    preparation->file = &file;
    const bool taken = take_text(preparation, path, text);
    preparation->file = file.includer;
    return taken;
}

bool source_prepare(struct loader *loader, const char *path, struct place named_at, struct source *source)
{
    *source = (struct source){.text.arena = loader->scratch};
    *ARRAY_ADD(loader->scratch, &source->lines) = (struct place){path, 0};
    struct preparation preparation = {.loader = loader, .source = source, .depth = 1};
    return take_file(&preparation, path, named_at) && !preparation.has_duplicates;
}

struct place source_place(const struct source *source, size_t line)
{
    return source->lines.items[line && line <= source->lines.count ? line - 1 : 0];
}
