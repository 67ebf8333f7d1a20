#include "config/scratch.h"

#include <libconfig.h>
#include <stdlib.h>
#include <string.h>

#include "config/parser.h"
#include "config/review.h"
#include "config/rules.h"
#include "config/table.h"
#include "config/values.h"

#define SCRATCH_NAME "scratch"
#define STAND_IN_MARK "<hidden "

enum {
    MOST_ADDED_RULES = 1000
};

struct writer {
    struct arena *arena;
    const struct config *config;
    struct map *hidden; /* the real texts, by hidden_key */
};

/* A stand-in holds only for its own setting, as another might print its text in a form that is not redacted.
 */
static const char *hidden_key(struct arena *arena, const char *setting, const char *stand_in)
{
    return text_format(arena, "%s %s", setting, stand_in);
}

/*
 * Redacted, a pattern would be another pattern, so it gets a mark by which the real one is found again. The
 * version keeps an old copy's mark from standing for a text of a newer configuration.
 */
static const char *shown_text(const struct writer *writer, const char *setting, const char *text)
{
    struct arena *const arena = writer->arena;
    const char *const redacted = redact_text(arena, writer->config->policy.redactor, text);
    if (redacted == text && !strstr(text, STAND_IN_MARK))
        return text;
    const char *const stand_in = text_format(arena, STAND_IN_MARK "%zu of %s> %s", writer->hidden->count + 1,
                                             writer->config->version, redacted);
    map_put(arena, writer->hidden, hidden_key(arena, setting, stand_in), text);
    return stand_in;
}

static void write_text(const struct writer *writer, config_setting_t *parent, const char *name,
                       const char *text)
{
    if (text)
        config_setting_set_string(config_setting_add(parent, name, CONFIG_TYPE_STRING),
                                  shown_text(writer, name ? name : config_setting_name(parent), text));
}

static void write_texts(const struct writer *writer, config_setting_t *group, const char *name,
                        const struct texts *texts)
{
    if (texts->count == 1) {
        write_text(writer, group, name, texts->items[0]);
    } else if (texts->count) {
        config_setting_t *const array = config_setting_add(group, name, CONFIG_TYPE_ARRAY);
        ARRAY_EACH (text, texts)
            write_text(writer, array, NULL, *text);
    }
}

static config_setting_t *member_or_new(config_setting_t *group, const char *name, int type)
{
    config_setting_t *const member = config_setting_get_member(group, name);
    return member ? member : config_setting_add(group, name, type);
}

/* Whether the rule would have the criterion without saying so. */
static bool is_default(const struct writer *writer, const struct rule *rule,
                       const struct criterion *criterion)
{
    struct arena *const arena = writer->arena;
    struct rule bare = {.handoff = rule->handoff, .escalate = rule->escalate};
    ARRAY_EACH (other, &rule->match)
        if (other != criterion)
            *ARRAY_ADD(arena, &bare.match) = *other;
    rule_complete(arena, &bare, &writer->config->policy.default_events);
    const struct criterion *const usual = criteria_find(&bare.match, criterion->field);
    return usual && !criterion->path &&
           text_equal(texts_join(arena, &usual->words, " "), texts_join(arena, &criterion->words, " "));
}

static void write_criterion(const struct writer *writer, config_setting_t *group, const struct setting *table,
                            const struct criterion *criterion)
{
    const struct setting *const row = settings_find(table, field_names[criterion->field]);
    if (row->type != SETTING_GROUPS) {
        write_texts(writer, group, row->name, &criterion->words);
        return;
    }
    config_setting_t *const test =
        config_setting_add(member_or_new(group, row->name, CONFIG_TYPE_LIST), NULL, CONFIG_TYPE_GROUP);
    write_text(writer, test, row->members[0].name, criterion->path);
    write_texts(writer, test, criterion->patterns.count ? "matches" : "is", &criterion->words);
}

static void write_criteria(const struct writer *writer, config_setting_t *group, const struct setting *row,
                           const struct rule *rule, const struct criteria *criteria)
{
    ARRAY_EACH (criterion, criteria)
        if (criteria != &rule->match || !is_default(writer, rule, criterion))
            write_criterion(writer, member_or_new(group, row->name, CONFIG_TYPE_GROUP), row->members,
                            criterion);
}

static void write_member(const struct writer *writer, config_setting_t *group, const struct setting *row,
                         const struct rule *rule)
{
    const void *const value = (const char *)rule + row->offset;
    if (row->read == rules_read_reply && rule->no_reply)
        config_setting_set_bool(config_setting_add(group, row->name, CONFIG_TYPE_BOOL), false);
    else if (row->read == rules_read_reply)
        write_text(writer, group, row->name, rule->reply);
    else if (row->type == SETTING_GROUP)
        write_criteria(writer, group, row, rule, value);
    else if (row->type == SETTING_TEXT)
        write_text(writer, group, row->name, *(const char *const *)value);
    else if (row->type == SETTING_TEXTS)
        write_texts(writer, group, row->name, value);
    else if (row->type == SETTING_CHOICE && *(const unsigned *)value)
        write_text(writer, group, row->name, row->choices[*(const unsigned *)value]);
    else if (row->type == SETTING_FLAG && *(const bool *)value)
        config_setting_set_bool(config_setting_add(group, row->name, CONFIG_TYPE_BOOL), true);
    else if (row->type == SETTING_NUMBER &&
             !text_equal(text_number(writer->arena, *(const int64_t *)value), row->fallback))
        config_setting_set_int(config_setting_add(group, row->name, CONFIG_TYPE_INT),
                               (int)*(const int64_t *)value);
}

/* The text is in the writer's arena. */
static const char *write_rules(const struct writer *writer)
{
    const struct setting *const rules = settings_find(settings, "rules");
    config_t tree;
    config_init(&tree);
    config_set_options(&tree, CONFIG_OPTION_SEMICOLON_SEPARATORS);
    config_setting_t *const list =
        config_setting_add(config_root_setting(&tree), rules->name, CONFIG_TYPE_LIST);
    ARRAY_EACH (rule, &writer->config->policy.rules) {
        config_setting_t *const group = config_setting_add(list, NULL, CONFIG_TYPE_GROUP);
        for (const struct setting *row = rules->members; row->name; row++)
            write_member(writer, group, row, rule);
    }
    char *text = NULL;
    size_t length = 0;
    FILE *const stream = memory_checked(open_memstream(&text, &length));
    config_write(&tree, stream);
    fclose(stream);
    config_destroy(&tree);
    arena_defer(writer->arena, free, memory_checked(text));
    return text;
}

const char *scratch_write(struct arena *arena, const struct config *config)
{
    return write_rules(&(struct writer){arena, config, &(struct map){0}});
}

/* A copy of the node with the real text in place of each stand-in. */
static struct node with_real_texts(struct loader *loader, const struct map *hidden, struct node node)
{
    if (node.type == NODE_STRING && strstr(node.text, STAND_IN_MARK)) {
        const char *const real = map_get(hidden, hidden_key(loader->scratch, node.name, node.text));
        if (real)
            node.text = real;
        else
            node_error(
                loader, &node,
                "has a hidden text that was edited, moved to another setting or copied from an earlier "
                "configuration; take it from the running rules again, or write it out in full");
    }
    struct node *const children = arena_alloc(loader->scratch, node.children.count * sizeof *children);
    for (size_t i = 0; i < node.children.count; i++)
        children[i] = with_real_texts(loader, hidden, node.children.items[i]);
    node.children.items = children;
    return node;
}

/* What "check" would warn of. A warning about an agent is at no line of the copy. */
static void add_review(struct arena *arena, const struct config *copy, struct problems *problems)
{
    review_routing(arena, copy, problems);
    ARRAY_EACH (problem, problems)
        if (!text_equal(problem->file, SCRATCH_NAME))
            problem->line = 0;
}

const struct policy *scratch_read(struct arena *arena, const struct config *config, const char *text,
                                  struct problems *problems)
{
    SCOPED_ARENA(scratch);
    struct config *const copy = ARENA_MAKE(arena, struct config, .path = SCRATCH_NAME,
                                           .policy = config->policy, .agent_places = config->agent_places);
    copy->policy.rules = (__typeof__(copy->policy.rules)){0};
    copy->policy.has_idle_rules = false;
    struct loader loader = {
        .arena = arena, .scratch = scratch, .config = copy, .top_level = settings, .given_text = text};
    const struct node *const root = parser_read_file(&loader, SCRATCH_NAME, (struct place){SCRATCH_NAME, 0});
    if (root) {
        struct map hidden = {0};
        write_rules(&(struct writer){scratch, config, &hidden});
        const struct node real = with_real_texts(&loader, &hidden, *root);
        ARRAY_EACH (member, &real.children)
            if (member->children.count > config->policy.rules.count + MOST_ADDED_RULES)
                LOADER_ERROR(&loader, member->place,
                             "a scratch copy holds at most %d rules more than the configuration",
                             MOST_ADDED_RULES);
            else
                rules_read_alone(&loader, member, "a scratch copy");
        if (!root->children.count)
            LOADER_ERROR(&loader, root->place, "there is no rules = ( ... )");
    }
    if (!loader_report(&loader, arena, problems))
        return NULL;
    rules_sort(&loader);
    add_review(arena, copy, problems);
    return &copy->policy;
}
