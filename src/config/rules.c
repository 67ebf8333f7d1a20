#include "config/rules.h"

#include <ctype.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "config/agents.h"
#include "config/checks.h"
#include "config/parser.h"
#include "config/rule_kinds.h"
#include "config/values.h"
#include "event/event.h"
#include "routing/rules/template.h"

const char *rules_check_event(struct loader *loader, const struct node *node)
{
    struct texts choices = {0};
    for (const struct event_type *type = event_types; type->name; type++)
        if (type->thread && type->action != EVENT_LOOKED_UP && type->action != EVENT_IDLE) {
            texts_include(loader->scratch, &choices, event_type_webhook(type));
            texts_include(loader->scratch, &choices, type->name);
        }
    return values_read_word(loader, &choices, node);
}

const char *rules_check_handoff(struct loader *loader, const struct node *node)
{
    return text_equal_nocase(node->text, HANDOFF_TO_AUTHOR) ? HANDOFF_TO_AUTHOR
                                                            : agents_check_agent(loader, node);
}

const char *rules_check_command(struct loader *loader, const struct node *node)
{
    static struct fixed_pattern word = {.source = "^[A-Za-z0-9_][A-Za-z0-9_-]*\\z"};
    const char *const name = text_or(text_after(node->text, "/"), node->text);
    if (text_equal_nocase(name, "rj"))
        return node_error(loader, node, "can't be \"rj\", which is the router's own");
    return PATTERN_FITS(&word, name) ? text_copy(loader->arena, name)
                                     : node_refuse(loader, node, "one word, such as \"close\"");
}

const char *rules_check_idle(struct loader *loader, const struct node *node)
{
    int64_t duration;
    /* A number alone could be meant as days, and be taken for far less. */
    return duration_parse(node->text, &duration) && duration > 0 && duration <= 36500 * DAY &&
                   strpbrk(node->text, "smhd")
               ? node->text
               : node_refuse(loader, node, "a time with its unit, such as \"60d\"");
}

const char *rules_check_label(struct loader *loader, const struct node *node)
{
    if (!template_has_fields(node->text))
        return check_label(loader, node);
    const char *const label = text_trim(loader->arena, rules_check_template(loader, node));
    const char *const fault = template_label_fault(label);
    return fault ? node_error(loader, node, "%s", fault) : label;
}

const char *rules_check_glob(struct loader *loader, const struct node *node)
{
    if (*node->text == '!')
        return node_error(loader, node, "can't start with \"!\"; put what is to be left out in unless");
    if (strchr(node->text, '{') && strchr(node->text, ','))
        return node_error(loader, node, "knows only *, ** and ?; give a list in place of {a,b}");
    return node->text;
}

/* As in a workflow's paths, * stays within a folder and ** does not. A folder's name stands for all in it. */
static const struct pattern *compile_glob(struct loader *loader, const char *glob)
{
    struct buffer source = {.arena = loader->scratch};
    buffer_add(&source, "(?s)^");
    for (const char *at = text_or(text_after(glob, "./"), glob + (*glob == '/')); *at && !text_equal(at, "/");
         at++) {
        if (text_after(at, "**")) {
            buffer_add(&source, at[2] == '/' ? "(?:.*/)?" : ".*");
            at += at[2] == '/' ? 2 : 1;
        } else if (*at == '*' || *at == '?') {
            buffer_add(&source, *at == '*' ? "[^/]*" : "[^/]");
        } else {
            buffer_format(&source, "%s%c", ispunct((unsigned char)*at) ? "\\" : "", *at);
        }
    }
    buffer_add(&source, "(?:/|\\z)");
    return pattern_compile(loader->arena, buffer_text(&source), &(struct error){0});
}

const char *rules_check_severity(struct loader *loader, const struct node *node)
{
    const char *const word = text_lower(loader->arena, text_trim(loader->scratch, node->text));
    const struct texts usual = texts_of_names(severity_names);
    if (!texts_has(&usual, word) && texts_nearest(&usual, word))
        LOADER_WARN(loader, node->place, "\"%s\" is not one of the four severities%s", word,
                    loader_suggest(loader, &usual, word));
    return word;
}

static void compile_patterns(struct loader *loader, const struct node *node, struct criterion *criterion)
{
    const struct nodes items = node_items(node);
    ARRAY_EACH (item, &items) {
        if (item->type != NODE_STRING)
            continue;
        struct error error;
        const struct pattern *const pattern = pattern_compile_unicode(loader->arena, item->text, &error);
        if (pattern)
            *ARRAY_ADD(loader->arena, &criterion->patterns) = pattern;
        else
            node_error(loader, item, "is not a valid regular expression: %s", error.message);
    }
}

static void read_field_test(struct loader *loader, const struct setting *setting, const struct node *group,
                            struct criterion *criterion)
{
    struct field_test test = {0};
    if (!values_read_group(loader, setting->members, group, &test))
        return;
    const struct node *const matches = node_member(group, "matches");
    if (!matches == !node_member(group, "is"))
        LOADER_ERROR(loader, group->place, "each test in %s takes either \"is\" or \"matches\"", group->name);
    criterion->path = text_trim(loader->arena, test.path);
    criterion->words = matches ? test.matches : test.is;
    compile_patterns(loader, matches, criterion);
}

static struct criterion *add_criterion(struct loader *loader, const struct setting *setting,
                                       struct criteria *criteria)
{
    struct criterion *const criterion = ARRAY_ADD(loader->arena, criteria);
    criterion->field = (enum field)names_find(field_names, setting->name);
    return criterion;
}

void rules_read_criterion(struct loader *loader, const struct setting *setting, const struct node *node,
                          void *value)
{
    if (setting->type == SETTING_GROUPS) {
        const struct nodes groups = values_read_items(loader, setting, node);
        ARRAY_EACH (group, &groups)
            read_field_test(loader, setting, group, add_criterion(loader, setting, value));
        return;
    }
    struct criterion *const criterion = add_criterion(loader, setting, value);
    criterion->words = values_read_texts(loader, setting, node);
    if (criterion->field == FIELD_IDLE_FOR && criterion->words.count > 1)
        node_error(loader, node, "takes one time");
    if (criterion->field == FIELD_IDLE_FOR && criterion->words.count)
        duration_parse(criterion->words.items[0], &criterion->duration);
    if (setting->type == SETTING_PATTERNS)
        compile_patterns(loader, node, criterion);
    for (size_t i = 0; criterion->field == FIELD_PATHS && i < criterion->words.count; i++)
        if (!(*ARRAY_ADD(loader->arena, &criterion->patterns) =
                  compile_glob(loader, criterion->words.items[i])))
            node_error(loader, node, "has a glob that is too long");
}

const char *rules_check_template(struct loader *loader, const struct node *node)
{
    const struct texts unknown = template_unknown_fields(loader->scratch, node->text);
    const struct texts fields = template_field_names(loader->scratch);
    ARRAY_EACH (name, &unknown) {
        const char *const advice = strchr(*name, '.') ? "; only meta and form take a name after a dot"
                                   : texts_has(&fields, *name)
                                       ? text_format(loader->scratch, "; write {{%s.NAME}}", *name)
                                       : loader_suggest(loader, &fields, *name);
        LOADER_ERROR(loader, node->place, "%s: {{%s}} is no field%s", node->name, *name, advice);
    }
    return node->text;
}

void rules_read_reply(struct loader *loader, const struct setting *setting, const struct node *node,
                      void *value)
{
    struct rule *const rule = value;
    if (text_equal_nocase(node->text, "false"))
        rule->no_reply = true;
    else if (node->type == NODE_STRING)
        rule->reply = values_read_text(loader, setting, node);
    else
        node_refuse(loader, node, "a template in double quotes, or false");
}

static void claim_name(struct loader *loader, const struct rule *rule, const struct node *group)
{
    const char *const key = text_lower(loader->scratch, rule->name);
    const char *const first = map_get(&loader->rule_places, key);
    if (first)
        LOADER_ERROR(loader, node_place_of(group, "name"), "a rule named \"%s\" is already at %s", rule->name,
                     first);
    else
        map_put(loader->scratch, &loader->rule_places, key, rule->place);
}

/* Before the defaults are added. */
static void check_idle_rule(struct loader *loader, const struct rule *rule, const struct node *group)
{
    if (criteria_find(&rule->unless, FIELD_IDLE_FOR))
        LOADER_ERROR(loader, node_place_of(group, "unless"), "idle_for belongs in match");
    ARRAY_EACH (criterion, &rule->match) {
        const enum field field = criterion->field;
        if (rule_idle_for(rule) &&
            (field == FIELD_ON || field == FIELD_LABEL_ADDED || field == FIELD_LABEL_REMOVED ||
             field == FIELD_COMMAND || field == FIELD_REVIEW))
            LOADER_ERROR(loader, node_place_of(group, "match"),
                         "idle_for is an event of its own, so it can't stand beside %s", field_names[field]);
    }
}

/* Nobody sends an idle event, and "anyone" would let the rule hand a stranger's post on unasked. */
static void drop_senders(struct criteria *criteria)
{
    size_t kept = 0;
    ARRAY_EACH (criterion, criteria)
        if (criterion->field != FIELD_SENDERS)
            criteria->items[kept++] = *criterion;
    criteria->count = kept;
}

static void read_rule(struct loader *loader, const struct setting *table, const struct node *group)
{
    struct policy *const policy = &loader->config->policy;
    struct rule *const rule = ARRAY_ADD(loader->arena, &policy->rules);
    rule->ordinal = loader->config->policy.rules.count;
    rule->place = text_format(loader->arena, "%s:%d", group->place.file, group->place.line);
    values_read_group(loader, table, group, rule);
    if (rule->name)
        claim_name(loader, rule, group);
    ARRAY_EACH (label, &rule->remove_labels)
        if (texts_has(&rule->labels, *label))
            LOADER_ERROR(loader, node_place_of(group, "remove_labels"),
                         "the rule both adds and removes \"%s\"", *label);
    if (rule->close && rule->reopen)
        LOADER_ERROR(loader, node_place_of(group, "reopen"), "the rule both closes and reopens");
    check_idle_rule(loader, rule, group);
    if (rule_idle_for(rule))
        drop_senders(&rule->match);
    policy->has_idle_rules |= rule_idle_for(rule) > 0;
    if (!policy->default_events.new_thread.count)
        policy->default_events = rule_default_events(loader->arena, &policy->threads);
    rule_complete(loader->arena, rule, &policy->default_events);
    rule_kinds_check(loader, rule, group);
    const struct texts gaps = template_gaps(loader->scratch, rule);
    ARRAY_EACH (gap, &gaps)
        LOADER_ERROR(loader, node_place_of(group, "reply"), "reply: %s", *gap);
}

void rules_read(struct loader *loader, const struct setting *setting, const struct node *node,
                UNUSED void *value)
{
    const struct nodes groups = node_items(node);
    ARRAY_EACH (group, &groups)
        read_rule(loader, setting->members, group);
}

void rules_read_alone(struct loader *loader, const struct node *member, const char *file_kind)
{
    if (text_equal(member->name, "rules"))
        rules_read(loader, settings_find(loader->top_level, "rules"), member, NULL);
    else
        LOADER_ERROR(loader, member->place, "%s holds only rules = ( ... ), not \"%s\"", file_kind,
                     member->name);
}

static void read_file(struct loader *loader, const char *path, struct place named_at)
{
    const struct node *const root = parser_read_file(loader, text_copy(loader->arena, path), named_at);
    if (root)
        ARRAY_EACH (member, &root->children)
            rules_read_alone(loader, member, "a file in rules_files");
}

/* Escapes the config's folder, whose name may hold characters that glob would act on. */
static const char *wildcard_path(struct loader *loader, const char *wildcard)
{
    struct buffer beside = {.arena = loader->scratch};
    for (const char *at = loader->config->path; *at; at++)
        buffer_format(&beside, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    return loader_path(loader, buffer_text(&beside), wildcard);
}

static void read_matching_files(struct loader *loader, const struct node *item, const char *wildcard)
{
    glob_t found = {0};
    const int failure = glob(wildcard, GLOB_ERR, NULL, &found);
    if (failure == GLOB_NOMATCH && !strpbrk(item->text, "*?["))
        read_file(loader, loader_path(loader, loader->config->path, item->text), item->place);
    else if (failure == GLOB_NOMATCH)
        LOADER_WARN(loader, item->place, "no file fits \"%s\"", item->text);
    else if (failure)
        LOADER_ERROR(loader, item->place, "cannot read the folder of \"%s\"", item->text);
    /* Wildcards may overlap, or take in the main file. */
    for (size_t i = 0; !failure && i < found.gl_pathc; i++)
        if (!map_get(&loader->files, found.gl_pathv[i]))
            read_file(loader, found.gl_pathv[i], item->place);
    globfree(&found);
}

void rules_read_files(struct loader *loader, const struct setting *setting, const struct node *node,
                      void *value)
{
    const struct nodes items = node_items(node);
    ARRAY_EACH (item, &items) {
        if (!values_read_text(loader, setting, item))
            continue;
        const char *const wildcard = wildcard_path(loader, item->text);
        texts_add(loader->arena, value, wildcard);
        read_matching_files(loader, item, wildcard);
    }
}

static int by_priority(const void *left, const void *right)
{
    const struct rule *const a = left, *const b = right;
    return a->priority != b->priority ? COMPARE(a->priority, b->priority) : COMPARE(a->ordinal, b->ordinal);
}

void rules_sort(struct loader *loader)
{
    ARRAY_SORT(&loader->config->policy.rules, by_priority);
}
