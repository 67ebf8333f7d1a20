#include "config/rule_tests.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/file.h"
#include "config/parser.h"
#include "config/values.h"
#include "event/kinds.h"
#include "event/pull.h"
#include "routing/effect.h"

enum {
    LARGEST_POST = 1024 * 1024,
    MOST_THREADS = 1000000,
};

/* A test or a step as it is written. A test without steps is its own one step. */
struct written {
    const char *name;
    const struct node *steps, *meta, *expect;
    struct texts post, comment, edit;
    const char *post_file, *comment_file, *edit_file, *label, *unlabel, *checks;
    bool close, reopen, lock, unlock, answer, push, ready, merge;
    int64_t thread;
    struct test_step step; /* the members that are kept as written */
};

/* One group of "expect". */
struct written_expect {
    int64_t thread;
    struct test_step *step;
};

struct written_file {
    const char *config;
    struct texts maintainers;
    const struct node *tests;
};

static void read_expectation(struct loader *loader, const struct setting *setting, const struct node *node,
                             void *written);

#define ROW(record, member, kind, ...) SETTING_ROW(#member, record, member, kind, __VA_ARGS__)
#define STEP(member, kind, ...) SETTING_ROW(#member, written, step.member, kind, __VA_ARGS__)
#define LINES(member) ROW(written, member, TEXTS, .may_be_blank = true), ROW(written, member##_file, TEXT, )
#define EXPECT(key, kind, ...)                                                                               \
    {                                                                                                        \
        .name = key, .type = SETTING_##kind, .read = read_expectation, __VA_ARGS__                           \
    }

static const char *const checks_choices[] = {"passed", "failed", NULL};
static const char *const result_choices[] = {"merged", "resolved", "escalated", "cancelled", NULL};

/* clang-format off */
static const struct setting expect_table[ASPECT_COUNT + 2] = {
    [ASPECT_RULE] = EXPECT("rule", TEXTS, ),
    [ASPECT_SHADOW_RULE] = EXPECT("shadow_rule", TEXTS, ),
    [ASPECT_TARGET] = EXPECT("target", TEXTS, ),
    [ASPECT_STATE] = EXPECT("state", TEXTS, .choices = handoff_state_names),
    [ASPECT_LABELS] = EXPECT("labels", TEXTS, .needs_items = true),
    [ASPECT_WITHOUT_LABELS] = EXPECT("without_labels", TEXTS, .needs_items = true),
    [ASPECT_REPLY] = EXPECT("reply", TEXTS, ),
    [ASPECT_CATEGORY] = EXPECT("category", TEXTS, .needs_items = true),
    [ASPECT_CLOSED] = EXPECT("closed", FLAG, ),
    [ASPECT_LOCKED] = EXPECT("locked", FLAG, ),
    [ASPECT_REACT] = EXPECT("react", TEXTS, .choices = reaction_names),
    [ASPECT_PRIORITY] = EXPECT("priority", TEXTS, .needs_items = true),
    [ASPECT_ACTION] = EXPECT("action_requested", TEXTS, .needs_items = true),
    [ASPECT_INSTRUCTIONS] = EXPECT("instructions", TEXTS, ),
    [ASPECT_RESULT] = EXPECT("result", TEXTS, .choices = result_choices),
    [ASPECT_NOTHING] = EXPECT("nothing", FLAG, ),
    [ASPECT_COUNT] = ROW(written_expect, thread, NUMBER, .least = 1, .most = MOST_THREADS),
};

static const struct setting test_table[] = {
    ROW(written, name, TEXT, .required = true),
    ROW(written, steps, GROUPS, ),
    /* From here on, the rows are those of a step. */
    LINES(post), LINES(comment), LINES(edit),
    ROW(written, meta, GROUPS, ),
    ROW(written, label, TEXT, ), ROW(written, unlabel, TEXT, ),
    ROW(written, close, FLAG, ), ROW(written, reopen, FLAG, ),
    ROW(written, lock, FLAG, ), ROW(written, unlock, FLAG, ), ROW(written, answer, FLAG, ),
    ROW(written, push, FLAG, ), ROW(written, ready, FLAG, ), ROW(written, merge, FLAG, ),
    ROW(written, checks, TEXT, .choices = checks_choices),
    STEP(review, TEXT, .choices = review_state_names),
    STEP(kind, TEXT, .choices = thread_kind_names), STEP(labels, TEXTS, ),
    STEP(branch, TEXT, ), STEP(base, TEXT, ), STEP(files, TEXTS, ),
    STEP(draft, FLAG, ), STEP(fork, FLAG, ),
    STEP(author, TEXT, ), STEP(title, TEXT, ),
    STEP(author_role, TEXT, .choices = author_role_names), STEP(state, TEXTS, .choices = thread_state_names),
    STEP(category, TEXT, ), STEP(repository, TEXT, ),
    STEP(after, DURATION, .most = 36500 * DAY),
    ROW(written, thread, NUMBER, .least = 1, .most = MOST_THREADS),
    ROW(written, expect, GROUPS, .members = expect_table),
    {0},
};
static const struct setting *const step_table = test_table + 2;

static const struct setting file_table[] = {
    ROW(written_file, config, TEXT, ),
    ROW(written_file, maintainers, TEXTS, ),
    ROW(written_file, tests, GROUPS, .required = true),
    {0},
};
/* clang-format on */

static void read_expectation(struct loader *loader, const struct setting *setting, const struct node *node,
                             void *written)
{
    struct expectation expectation = {(enum aspect)(setting - expect_table), setting->name,
                                      .place = node->place};
    if (setting->type != SETTING_FLAG)
        expectation.wanted = values_read_texts(loader, setting, node);
    else if (node->type == NODE_FLAG)
        texts_add(loader->arena, &expectation.wanted, node->text);
    else
        node_refuse(loader, node, "true or false");
    *ARRAY_ADD(loader->arena, &((struct written_expect *)written)->step->expectations) = expectation;
}

static void put_node(json_object *parent, const char *key, const struct node *node)
{
    if (node->type == NODE_GROUP || node->type == NODE_LIST) {
        const bool is_group = node->type == NODE_GROUP;
        json_object *const value = is_group ? json_put_object(parent, key) : json_put_array(parent, key);
        ARRAY_EACH (child, &node->children)
            put_node(value, is_group ? child->name : NULL, child);
    } else if (node->type == NODE_NUMBER) {
        json_put_number(parent, key, strtoll(node->text, NULL, 10));
    } else if (node->type == NODE_FLAG) {
        json_put_bool(parent, key, text_equal(node->text, "true"));
    } else {
        json_put_string(parent, key, node->text);
    }
}

static const char *with_block(struct loader *loader, const char *markdown, const struct node *meta)
{
    if (meta->type != NODE_GROUP)
        node_refuse(loader, meta, "a group of fields in { }");
    SCOPED_ARENA(arena);
    json_object *const block = json_new_object(arena);
    ARRAY_EACH (field, &meta->children)
        put_node(block, field->name, field);
    return text_format(loader->arena, "%s\n\n<!-- rj-meta\n%s\n-->", markdown, json_print(arena, block));
}

static const char *read_markdown(struct loader *loader, const struct node *node)
{
    struct error error;
    const char *const path = loader_path(loader, node->place.file, text_or(node->text, ""));
    const char *const markdown = file_read_text(loader->arena, path, LARGEST_POST, &error);
    if (!markdown)
        LOADER_ERROR(loader, node->place, "%s", error.message);
    return text_or(markdown, "");
}

static void read_action(struct loader *loader, const struct node *node, const struct written *written,
                        struct test_step *step)
{
    struct arena *const arena = loader->arena;
    const struct {
        const char *key;
        enum step_action action;
        bool given;
        const char *text; /* NULL if it is in a file */
    } actions[] = {
        {"post", STEP_POST, node_member(node, "post"), texts_join(arena, &written->post, "\n")},
        {"comment", STEP_COMMENT, node_member(node, "comment") && !step->review,
         texts_join(arena, &written->comment, "\n")},
        {"edit", STEP_EDIT, node_member(node, "edit"), texts_join(arena, &written->edit, "\n")},
        {"post_file", STEP_POST, written->post_file, NULL},
        {"comment_file", STEP_COMMENT, written->comment_file, NULL},
        {"edit_file", STEP_EDIT, written->edit_file, NULL},
        {"label", STEP_LABEL, written->label, written->label},
        {"unlabel", STEP_UNLABEL, written->unlabel, written->unlabel},
        {"close", STEP_CLOSE, written->close, ""},
        {"reopen", STEP_REOPEN, written->reopen, ""},
        {"lock", STEP_LOCK, written->lock, ""},
        {"unlock", STEP_UNLOCK, written->unlock, ""},
        {"answer", STEP_ANSWER, written->answer, ""},
        {"push", STEP_PUSH, written->push, ""},
        {"checks", STEP_CHECKS, written->checks, written->checks},
        {"review", STEP_REVIEW, step->review, texts_join(arena, &written->comment, "\n")},
        {"ready", STEP_READY, written->ready, ""},
        {"merge", STEP_MERGE, written->merge, ""},
    };
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (!actions[i].given)
            continue;
        const struct node *const member = node_member(node, actions[i].key);
        if (step->action != STEP_WAIT)
            LOADER_ERROR(loader, member->place, "a step does one thing; give %s a step of its own",
                         member->name);
        step->action = actions[i].action;
        step->text = actions[i].text ? actions[i].text : read_markdown(loader, member);
    }
    if (written->meta && step->action <= STEP_EDIT)
        step->text = with_block(loader, step->text, written->meta);
}

static void refuse_unused_keys(struct loader *loader, const struct node *node, enum step_action action)
{
    const struct {
        const char *key;
        bool counts;
    } keys[] = {
        {"meta", action <= STEP_EDIT},
        {"title", action == STEP_POST},
        {"category", action == STEP_POST},
        {"repository", action == STEP_POST},
        {"author", action != STEP_WAIT && action != STEP_CHECKS},
        {"author_role", action == STEP_POST || action == STEP_COMMENT || action == STEP_REVIEW},
        {"state", action == STEP_POST},
        {"thread", action != STEP_POST},
        {"kind", action == STEP_POST},
        {"labels", action == STEP_POST},
        {"branch", action == STEP_POST},
        {"base", action == STEP_POST},
        {"draft", action == STEP_POST},
        {"fork", action == STEP_POST},
        {"files", action == STEP_POST || action == STEP_PUSH},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!keys[i].counts && node_member(node, keys[i].key))
            node_error(loader, node_member(node, keys[i].key), "means nothing in this kind of step");
}

/* The index of the post that a group's "thread" names, or else the usual one. */
static size_t thread_index(struct loader *loader, const struct node *node, int64_t number, size_t usual,
                           size_t posts)
{
    if ((size_t)number > posts)
        LOADER_ERROR(loader, node_place_of(node, "thread"), "the test has made only %zu so far", posts);
    return number ? (size_t)number - 1 : usual;
}

static void add_expectations(struct loader *loader, const struct node *expect, struct test_step *step,
                             size_t posts)
{
    const struct nodes groups = node_items(expect);
    ARRAY_EACH (group, &groups) {
        struct written_expect written = {.step = step};
        const size_t first = step->expectations.count;
        values_read_group(loader, expect_table, group, &written);
        const size_t thread = thread_index(loader, group, written.thread, step->thread, posts);
        for (size_t i = first; i < step->expectations.count; i++)
            step->expectations.items[i].thread = thread;
    }
}

/* posts counts those of the test so far. */
static void add_step(struct loader *loader, const struct node *node, const struct written *written,
                     struct rule_test *test, size_t *posts)
{
    struct test_step *const step = ARRAY_ADD(loader->arena, &test->steps);
    *step = written->step;
    step->action = STEP_WAIT;
    step->place = node->place;
    read_action(loader, node, written, step);
    refuse_unused_keys(loader, node, step->action);
    *posts += step->action == STEP_POST;
    step->thread = thread_index(loader, node, written->thread, *posts - 1, *posts);
    if (test->steps.count == 1 && !*posts)
        LOADER_ERROR(loader, node->place, "a test starts with post or post_file");
    else if (step->action == STEP_WAIT && !node_member(node, "after"))
        LOADER_ERROR(loader, node->place,
                     "this step does nothing; give it post, comment, edit, label, unlabel, close, reopen, "
                     "lock, unlock, answer, push, checks, review, ready, merge or after");
    add_expectations(loader, written->expect, step, *posts);
}

static void add_steps(struct loader *loader, const struct node *node, const struct node *list,
                      struct rule_test *test)
{
    ARRAY_EACH (member, &node->children)
        if (settings_find(step_table, member->name))
            node_error(loader, member, "belongs in one of the steps");
    const struct nodes steps = node_items(list);
    size_t posts = 0;
    ARRAY_EACH (step, &steps) {
        struct written written = {0};
        if (values_read_group(loader, step_table, step, &written))
            add_step(loader, step, &written, test, &posts);
    }
}

static void add_test(struct loader *loader, const struct node *node, struct rule_tests *tests)
{
    const size_t problems = loader->problems.count;
    struct written written = {0};
    if (!values_read_group(loader, test_table, node, &written))
        return;
    struct rule_test *const test = ARRAY_ADD(loader->arena, &tests->tests);
    *test = (struct rule_test){.name = written.name, .place = node->place};
    if (written.steps)
        add_steps(loader, node, written.steps, test);
    else
        add_step(loader, node, &written, test, &(size_t){0});

    size_t expectations = 0;
    ARRAY_EACH (step, &test->steps)
        expectations += step->expectations.count;
    if (!expectations && loader->problems.count == problems)
        LOADER_ERROR(loader, node->place,
                     "the test \"%s\" expects nothing, so it can't fail; for no reaction, write "
                     "expect = { nothing = true; }",
                     test->name);
}

bool rule_tests_load(struct arena *arena, const char *path, struct rule_tests *tests,
                     struct problems *problems)
{
    SCOPED_ARENA(scratch);
    struct loader loader = {.arena = arena, .scratch = scratch, .config = &(struct config){0}};
    struct written_file file = {0};
    const struct node *const root = parser_read_file(&loader, path, (struct place){path, 0});
    if (root)
        values_read_group(&loader, file_table, root, &file);
    *tests = (struct rule_tests){.config = file.config ? loader_path(&loader, path, file.config) : NULL,
                                 .maintainers = file.maintainers};
    const struct nodes items = node_items(file.tests);
    if (file.tests && !items.count)
        node_error(&loader, file.tests, "is an empty list");
    ARRAY_EACH (item, &items)
        add_test(&loader, item, tests);
    return loader_report(&loader, arena, problems);
}
