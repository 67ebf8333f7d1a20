#include "daemon/writes.h"

#include <string.h>

#include "daemon/state.h"
#include "routing/handoff/labels.h"

static struct write_part part_for(struct arena *arena, const struct stored_effect *stored)
{
    const struct effect *const effect = &stored->effect;
    switch (effect->kind) {
    case EFFECT_LABELS:
        return (struct write_part){.kind = PART_LABELS, .add = effect->add, .remove = effect->remove};
    case EFFECT_MOVE:
        return (struct write_part){.kind = PART_MOVE, .category = effect->text};
    case EFFECT_EDIT: {
        json_object *const fields = json_parse_or_null(arena, effect->text);
        return (struct write_part){.kind = PART_EDIT,
                                   .title = json_string_at(fields, "title"),
                                   .body = json_string_at(fields, "body")};
    }
    case EFFECT_ANSWER:
        return (struct write_part){.kind = PART_ANSWER, .comment_node_id = effect->text};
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

static void created(struct github_verdict verdict, void *context)
{
    struct parcel *const parcel = context;
    const struct event *const thread = &parcel->creation.made.thread;
    struct item *const item = parcel->items.items;
    item->verdict = verdict;
    item->comment = (struct posted_comment){.id = thread->opening.id, .node_id = thread->opening.node_id};
    parcel->write.number = thread->number;
    parcel->write.mutated = parcel->creation.mutated;
    parcel->write.comments_sent = parcel->creation.mutated;
    parcel->write.limit =
        verdict.kind == GITHUB_WAIT ? verdict : (struct github_verdict){GITHUB_DONE, NULL, verdict.wait};
    parcel_return(parcel);
}

static void create(struct parcel *parcel)
{
    const struct stored_effect *const stored = &parcel->items.items->stored;
    json_object *const fields = json_parse_or_null(parcel->arena, stored->effect.text);
    parcel->creation = (struct creation){
        .arena = parcel->arena,
        .repository = text_or(json_string_at(fields, "repository"), "/"),
        .category = text_or(json_string_at(fields, "category"), ""),
        .title = json_string_at(fields, "title"),
        .body = json_string_at(fields, "body"),
        .effect = stored->effect.key,
        .uncertain = stored->uncertain,
        .not_before = stored->effect.not_before,
    };
    parcel->write.place.repository = parcel->creation.repository;
    creation_start(parcel->daemon->github, &parcel->creation, created, parcel);
}

void writes_send(struct parcel *parcel)
{
    if (parcel->items.items->stored.effect.kind == EFFECT_CREATE) {
        create(parcel);
        return;
    }
    struct thread_write *const write = &parcel->write;
    write->label_look = look_of;
    ARRAY_EACH (item, &parcel->items) {
        struct write_part *const part = ARRAY_ADD(parcel->arena, &write->parts);
        *part = part_for(parcel->arena, &item->stored);
        part->context = item;
    }
    github_write(parcel->daemon->github, write, written, parcel);
}
