#include "routing/effect.h"

#include "post/search.h"

#define ON_THREAD .uses_github = true, .changes_thread = true
#define THREAD_FIX "that the KIND exists and is unlocked, and the permission PERMISSION"
#define RECEIVER_FIX "that the receiver is up at the configured URL and answers 2xx"

const struct effect_type effect_types[] = {
    [EFFECT_LABELS] = {"labels", ON_THREAD, .folds = true,
                       .fix = "the permissions PERMISSION and, to create labels, Issues: write"},
    [EFFECT_MOVE] = {"move", ON_THREAD, .folds = true,
                     .fix = "that the category exists, and the permission Discussions: write"},
    [EFFECT_EDIT] = {"edit", ON_THREAD, .folds = true, .fix = THREAD_FIX},
    [EFFECT_ANSWER] = {"answer", ON_THREAD, .folds = true, .fix = THREAD_FIX},
    [EFFECT_CLOSE] = {"close", ON_THREAD, .folds = true, .fix = THREAD_FIX},
    [EFFECT_REOPEN] = {"reopen", ON_THREAD, .folds = true, .fix = THREAD_FIX},
    [EFFECT_LOCK] = {"lock", ON_THREAD, .folds = true, .fix = THREAD_FIX},
    [EFFECT_REACT] = {"react", ON_THREAD, .fix = THREAD_FIX},
    [EFFECT_COMMENT] = {"comment", ON_THREAD, .is_post = true, .fix = THREAD_FIX},
    [EFFECT_EDIT_COMMENT] = {"edit_comment", ON_THREAD, .folds = true, .fix = THREAD_FIX},
    [EFFECT_DELETE_COMMENT] = {"delete_comment", ON_THREAD, .fix = THREAD_FIX},
    [EFFECT_DISCARD] = {"discard", ON_THREAD,
                        .fix = "that the App may delete or close the second thread, or do that yourself"},
    [EFFECT_CREATE] = {"create", .uses_github = true, .is_post = true, .fix = THREAD_FIX},
    [EFFECT_LOOK_UP] =
        {"look_up", .uses_github = true,
         .fix =
             "that the thread exists, and the permissions to read Pull requests, Checks and Commit statuses"},
    [EFFECT_DISPATCH] = {"dispatch", .is_notice = true, .uses_github = true,
                         .fix =
                             "the agent's \"dispatch\" repository, and the permission Contents: write on it"},
    [EFFECT_PUSH] = {"push", .is_notice = true, .fix = RECEIVER_FIX},
    [EFFECT_TRIGGER] = {"trigger", .is_notice = true, .fix = RECEIVER_FIX},
    [EFFECT_INBOX] = {"inbox", .is_notice = true, .fix = "that the agent confirms the notices that it takes"},
    [EFFECT_CHAT] = {"chat", .is_notice = true,
                     .fix = "that the chat's webhook and its channel still exist, or put a new URL in "
                            "escalation.chat and reload"},
};

enum effect_kind effect_kind_named(const char *name)
{
    enum effect_kind kind = 0;
    while (kind < EFFECT_KIND_COUNT && !text_equal(effect_types[kind].name, name))
        kind++;
    return kind;
}

const char *effect_fix(struct arena *arena, enum effect_kind kind, const struct thread_kind *thread)
{
    const char *const fix = search_replace_literal(arena, "KIND", effect_types[kind].fix, thread->noun);
    return search_replace_literal(arena, "PERMISSION", fix, thread->permission);
}

const char *effect_failure(struct arena *arena, enum effect_kind kind, const char *cause)
{
    if (kind == EFFECT_INBOX)
        return "it was not taken from the inbox";
    if (kind == EFFECT_DISPATCH)
        return "GitHub did not take the dispatch";
    const char *const status = cause ? text_after(cause, CAUSE_ANSWERED) : NULL;
    return status ? text_format(arena, "its address answered %.3s", status) : "its address did not answer";
}

struct effect effect_folding(enum effect_kind kind, const char *text)
{
    return (struct effect){.kind = kind, .key = effect_types[kind].name, .text = text};
}

void effect_fold(struct arena *arena, struct effect *later, const struct effect *earlier)
{
    struct texts add = texts_without(arena, &earlier->add, &later->remove);
    struct texts remove = texts_without(arena, &earlier->remove, &later->add);
    struct texts certain = texts_without(arena, &earlier->add, &earlier->if_known);
    const struct texts also_certain = texts_without(arena, &later->add, &later->if_known);
    texts_include_all(arena, &certain, &also_certain);
    texts_include_all(arena, &add, &later->add);
    later->if_known = texts_without(arena, &add, &certain);
    texts_include_all(arena, &remove, &later->remove);
    later->add = add;
    later->remove = remove;
    later->priority = MIN(later->priority, earlier->priority);
}

const char *const reaction_names[] = {"+1",    "-1",     "laugh", "hooray", "confused",
                                      "heart", "rocket", "eyes",  NULL};
const char *const reaction_contents[] = {"THUMBS_UP", "THUMBS_DOWN", "LAUGH", "HOORAY", "CONFUSED",
                                         "HEART",     "ROCKET",      "EYES",  NULL};

const char *effect_reaction(const struct effect *effect)
{
    SCOPED_ARENA(arena);
    const char *const content =
        json_string_at(json_parse_or_null(arena, text_or(effect->text, "")), "content");
    for (size_t i = 0; reaction_contents[i]; i++)
        if (text_equal(content, reaction_contents[i]))
            return reaction_names[i];
    return NULL;
}

void effect_to_json(const struct effect *effect, json_object *object)
{
    json_put_string(object, "kind", effect_types[effect->kind].name);
    json_put_string(object, "agent", effect->agent);
    json_put_string(object, "offer", effect->offer);
    if (effect->kind == EFFECT_REACT)
        json_put_string(object, "reaction", effect_reaction(effect));
    if (effect->kind == EFFECT_LABELS) {
        json_put_texts(object, "add", &effect->add);
        json_put_texts(object, "remove", &effect->remove);
        if (effect->if_known.count)
            json_put_texts(object, "only_if_known", &effect->if_known);
    }
}
