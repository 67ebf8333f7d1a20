#include "stage.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_THREADS = 10
};

struct seen seen;

static struct {
    struct simulation *simulation;
    int64_t now, comments;
    struct post discussions[MOST_THREADS];
    struct texts labels[MOST_THREADS];
    struct texts happened;
    bool relabelled;
} stage = {.now = START};

const char *quoted(const char *text)
{
    return replaced(text, "'", "\"");
}

const struct policy *load_policy(const char *settings)
{
    char *const path = text_format(test_arena, "%s/rj-routing-XXXXXX", text_or(getenv("TMPDIR"), "/tmp"));
    const int file = mkstemp(path);
    REQUIRE(file >= 0);
    dprintf(file, "%s%s\n", quoted("repositories = 'acme/*'; maintainers = 'octocat';\n"), quoted(settings));
    close(file);
    struct problems problems = {0};
    const struct config *const config = config_load(test_arena, path, CONFIG_RULES_ONLY, &problems);
    unlink(path);
    if (!config)
        problems_print(stderr, &problems);
    REQUIRE(config != NULL);
    return &config->policy;
}

void fold_labels(struct texts *labels, const struct effect *effect)
{
    *labels = texts_without(test_arena, labels, &effect->remove);
    ARRAY_EACH (label, &effect->add)
        texts_include(test_arena, labels, text_copy(test_arena, *label));
}

static int alphabetically(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *sorted(const struct texts *texts)
{
    const struct texts copy = texts_copy(test_arena, texts);
    if (copy.count)
        qsort(copy.items, copy.count, sizeof *copy.items, alphabetically);
    return texts_join(test_arena, &copy, " ");
}

const char *notice_at(const char *path)
{
    REQUIRE(seen.notice != NULL);
    return json_object_get_string(json_at(json_of(seen.notice), path));
}

/* As it would be sent now. */
static const char *text_of(const struct step *step, const struct effect *effect)
{
    return text_copy(test_arena, effect_types[effect->kind].is_notice
                                     ? simulation_notice(test_arena, stage.simulation, step, effect)
                                     : effect->text);
}

static const char *describe(const struct step *step, const struct effect *effect)
{
    const char *const kind = effect_types[effect->kind].name;
    const char *const text = text_of(step, effect);
    if (effect->kind == EFFECT_REACT || effect->kind == EFFECT_LOCK || effect->kind == EFFECT_REOPEN)
        return kind;
    if (effect->kind == EFFECT_COMMENT) {
        seen.comment = text;
        return kind;
    }
    if (effect->kind == EFFECT_EDIT_COMMENT || effect->kind == EFFECT_DELETE_COMMENT) {
        seen.comment = text;
        return kind;
    }
    if (!effect_types[effect->kind].is_notice)
        return text_format(test_arena, "%s %s", kind, text);
    seen.notice = text_or(text, seen.notice);
    return text_format(test_arena, "%s>%s",
                       effect->kind == EFFECT_INBOX ? strchr(notice_at("type"), '.') + 1 : kind,
                       text_or(effect->agent, "people"));
}

static const char *print_trace(const struct trace *trace)
{
    struct buffer text = {.arena = test_arena};
    ARRAY_EACH (step, trace) {
        buffer_format(&text, "%s %s", step->rule->name, trace_result_names[step->result]);
        if (step->criterion)
            buffer_format(&text, ": %s is %s, not %s", step->criterion, sorted(&step->found),
                          sorted(&step->wanted));
        buffer_format(&text, "%s%s\n", step->why ? ": " : "", text_or(step->why, ""));
    }
    return buffer_text(&text);
}

static void note_ruling(const struct step *step)
{
    const struct ruling *const ruling = &step->decision->ruling;
    seen.verdict = ruling_outcome_names[ruling->outcome];
    seen.reason = text_copy(test_arena, ruling->reason);
    seen.rules = texts_join(test_arena, &ruling->rules, " ");
    seen.shadow_rules = texts_join(test_arena, &ruling->shadow_rules, " ");
    seen.notes = texts_join(test_arena, &ruling->notes, "\n");
    seen.unrouted = ruling->unrouted;
    seen.trace = print_trace(step->trace);
    seen.written = record_print(test_arena, &ruling_shape, ruling);
}

static void observe(UNUSED void *context, const struct step *step)
{
    const struct decision *const decision = step->decision;
    if (!seen.verdict)
        note_ruling(step);
    ARRAY_EACH (change, &decision->ruling.handoffs)
        texts_add(test_arena, &stage.happened,
                  text_format(test_arena, "%s %s", text_or(change->agent, "nobody"),
                              handoff_state_names[change->state]));
    ARRAY_EACH (id, &decision->withdrawn)
        texts_add(test_arena, &seen.withdrawn, text_copy(test_arena, *id));
    ARRAY_EACH (effect, &decision->effects) {
        seen.written = text_format(test_arena, "%s\n%s", seen.written, text_or(text_of(step, effect), ""));
        stage.relabelled |= effect->kind == EFFECT_LABELS;
        if (effect->kind == EFFECT_LABELS)
            fold_labels(&stage.labels[decision->thread.id], effect);
        else
            texts_add(test_arena, &stage.happened, describe(step, effect));
    }
}

void start_policy(const struct policy *policy)
{
    memset(&stage, 0, sizeof stage);
    stage.now = START;
    stage.simulation = simulation_new(test_arena, policy, ROUTER);
    stage.simulation->engine.traced = true;
    stage.simulation->engine.observe = observe;
}

void change_policy(const struct policy *policy)
{
    stage.simulation->config.policy = *policy;
}

void start_with(const char *settings_of_bob, const char *other_settings)
{
    start_policy(load_policy(text_format(
        test_arena,
        "agents = ({ name = 'ann'; logins = ['ann-bot', '" ROUTER "']; token_file = 'a'; },\n"
        "{ name = 'bob'; aliases = 'robert'; logins = ['bob-bot', '" ROUTER "']; token_file = 'b'; %s },\n"
        "{ name = 'cyd'; logins = 'cyd-bot'; token_file = 'c'; attempts = 1; });\n%s",
        settings_of_bob, other_settings)));
}

void start_rules(const char *rules)
{
    start_with("", text_format(test_arena, "rules = (%s);", rules));
}

void start(void)
{
    start_with("", "");
}

const char *says(const char *from, const char *type, const char *fields)
{
    return quoted(text_format(test_arena,
                              "Words.\n\n<!-- rj-meta\n{'from': '%s', 'message_type': '%s'%s%s}\n-->", from,
                              type, *fields ? ", " : "", fields));
}

struct event befalls(int64_t thread, const char *action, const char *sender)
{
    stage.now += SECOND;
    struct event event = {
        .type = event_type_named(test_arena, NULL, text_format(test_arena, "discussion.%s", action)),
        .repository = "acme/plane",
        .repository_id = 1,
        .sender = sender,
        .number = thread,
        .title = "Loose bolt",
        .category = "Q&A",
        .category_slug = "q-a",
        .labels = texts_copy(test_arena, &stage.labels[thread]),
        .closed = text_equal(action, "closed"),
        .opening = stage.discussions[thread],
    };
    if (!event.opening.id)
        event.opening = (struct post){.id = thread, .author = "ann-bot", .created_at = START};
    event.opening.updated_at = stage.now;
    return event;
}

static struct post new_post(int64_t id, const char *author, const char *body)
{
    return (struct post){
        .id = id,
        .node_id = text_format(test_arena, "N_%" PRId64, id),
        .author = author,
        .url = text_format(test_arena, "https://github.example/%" PRId64, id),
        .body = body,
        .created_at = stage.now,
        .updated_at = stage.now,
    };
}

struct event opening(int64_t thread, const char *author, const char *body)
{
    struct event event = befalls(thread, "created", author);
    event.opening = stage.discussions[thread] = new_post(thread, author, body);
    return event;
}

struct event comment(int64_t thread, const char *author, const char *body)
{
    struct event event = befalls(thread, "created", author);
    event_retype(&event, POST_COMMENT, EVENT_CREATED);
    event.comment = new_post(100 + stage.comments++, author, body);
    event.opening.body = event_may_assign(&event) ? text_or(event.opening.body, "") : NULL;
    return event;
}

struct event edit(struct event post, const char *editor, const char *body)
{
    struct post *const edited = post.comment.id ? &post.comment : &post.opening;
    edited->body = body;
    edited->updated_at = stage.now += SECOND;
    if (!post.comment.id)
        stage.discussions[post.number] = *edited;
    event_retype(&post, post.type->post, EVENT_EDITED);
    post.sender = editor;
    post.body_edited = true;
    return post;
}

struct event labelled(int64_t thread, const char *sender, const char *label)
{
    struct event event = befalls(thread, "labeled", sender);
    event.label = label;
    return event;
}

struct event message(int64_t thread, const char *from, const char *type, const char *fields)
{
    return comment(thread, text_format(test_arena, "%s-bot", from), says(from, type, fields));
}

struct event order(enum event_action action, int64_t thread, size_t index, const char *agent)
{
    return (struct event){
        .type = INTERNAL_EVENT(action),
        .handoff = {.id = text_copy(test_arena, handoff_in(thread, index)->id), .agent = agent}};
}

static const char *play(const struct event *event)
{
    seen = (struct seen){0};
    stage.happened = (struct texts){0};
    stage.relabelled = false;
    if (event)
        simulation_feed(stage.simulation, event, stage.now);
    else
        simulation_advance(stage.simulation, stage.now);
    return text_or(texts_join(test_arena, &stage.happened, ", "), stage.relabelled ? "labels" : "");
}

const char *feed(struct event event)
{
    return play(&event);
}

const char *pass(int64_t duration)
{
    stage.now += duration;
    return play(NULL);
}

const char *ask_bob(int64_t thread, const char *fingerprint, const char *priority)
{
    return feed(
        opening(thread, "ann-bot",
                says("ann", "handoff",
                     text_format(test_arena, "'to': 'bob', 'finding_fingerprint': '%s', 'priority': '%s'",
                                 fingerprint, priority))));
}

const char *labels_on(int64_t thread)
{
    return sorted(&stage.labels[thread]);
}

const char *set_label(int64_t thread, const char *sender, const char *label)
{
    texts_include(test_arena, &stage.labels[thread], label);
    return feed(labelled(thread, sender, label));
}

struct event unlabelled(int64_t thread, const char *sender, const char *label)
{
    stage.labels[thread] = texts_without(test_arena, &stage.labels[thread], &(struct texts){&label, 1, 0});
    struct event event = befalls(thread, "unlabeled", sender);
    event.label = label;
    return event;
}

void add_handoffs(struct arena *arena, const struct simulation *simulation, int64_t thread,
                  struct handoffs *handoffs)
{
    struct db *const db = simulation->engine.db;
    REQUIRE(handoffs_load(db, arena, threads_find_by_name(db, "acme/plane", thread), "", handoffs,
                          &(struct error){0}));
}

const struct handoff *handoff_in(int64_t thread, size_t index)
{
    struct handoffs handoffs = {0};
    add_handoffs(test_arena, stage.simulation, thread, &handoffs);
    REQUIRE(index < handoffs.count);
    return handoffs.items[index];
}

int64_t number_from_environment(const char *name, int64_t usual)
{
    int64_t value = usual;
    REQUIRE(!getenv(name) || text_to_number(getenv(name), &value));
    return value;
}
