#include "routing/effect.h"

const char *const effect_kind_names[] = {"labels",  "move",           "edit",   "answer",   "close",
                                         "comment", "delete_comment", "create", "dispatch", "push",
                                         "trigger", "inbox",          NULL};

bool effect_folds(enum effect_kind kind)
{
    return kind <= EFFECT_CLOSE;
}

void effect_fold(struct arena *arena, struct effect *later, const struct effect *earlier)
{
    struct texts add = texts_without(arena, &earlier->add, &later->remove);
    struct texts remove = texts_without(arena, &earlier->remove, &later->add);
    texts_include_all(arena, &add, &later->add);
    texts_include_all(arena, &remove, &later->remove);
    later->add = add;
    later->remove = remove;
    later->priority = MIN(later->priority, earlier->priority);
}

void effect_to_json(const struct effect *effect, json_object *object)
{
    json_put_string(object, "kind", effect_kind_names[effect->kind]);
    json_put_string(object, "agent", effect->agent);
    json_put_string(object, "offer", effect->offer);
    if (effect->kind == EFFECT_LABELS) {
        json_put_texts(object, "add", &effect->add);
        json_put_texts(object, "remove", &effect->remove);
    }
}
