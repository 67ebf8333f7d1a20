#include "daemon/writes.h"

#include "daemon/state.h"
#include "routing/labels.h"

static struct write_part part_for(const struct stored_effect *stored)
{
    const struct effect *const effect = &stored->effect;
    switch (effect->kind) {
    case EFFECT_LABELS:
        return (struct write_part){.kind = PART_LABELS, .add = effect->add, .remove = effect->remove};
    case EFFECT_MOVE:
        return (struct write_part){.kind = PART_MOVE, .category = effect->text};
    case EFFECT_CLOSE:
        return (struct write_part){.kind = PART_CLOSE, .reason = effect->text};
    case EFFECT_DELETE_COMMENT:
        return (struct write_part){.kind = PART_DELETE_COMMENT, .comment_node_id = effect->text};
    default:
        return (struct write_part){.kind = PART_COMMENT,
                                   .body = effect->text,
                                   .effect = effect->key,
                                   .uncertain = stored->uncertain,
                                   .not_before = effect->not_before};
    }
}

static struct label_look look_of(struct arena *arena, const char *name, void *context)
{
    const struct parcel *const parcel = context;
    const struct label_style style = labels_style(arena, &parcel->config->policy, name);
    return (struct label_look){style.color, style.description};
}

static void written(struct thread_write *write, void *context)
{
    ARRAY_EACH (part, &write->parts) {
        struct item *const item = part->context;
        item->verdict = part->verdict;
        item->comment = part->comment;
    }
    parcel_return(context);
}

void writes_send(struct parcel *parcel)
{
    struct thread_write *const write = &parcel->write;
    write->label_look = look_of;
    ARRAY_EACH (item, &parcel->items) {
        struct write_part *const part = ARRAY_ADD(parcel->arena, &write->parts);
        *part = part_for(&item->stored);
        part->context = item;
    }
    github_write(parcel->daemon->github, write, written, parcel);
}
