#include "config/node.h"

#include <libconfig.h>

#include "config/source.h"

static void convert_value(struct arena *arena, const config_setting_t *setting, struct node *node)
{
    switch (config_setting_type(setting)) {
    case CONFIG_TYPE_STRING:
        node->type = NODE_STRING;
        node->text = text_copy(arena, text_or(config_setting_get_string(setting), ""));
        break;
    case CONFIG_TYPE_BOOL:
        node->type = NODE_FLAG;
        node->text = config_setting_get_bool(setting) ? "true" : "false";
        break;
    case CONFIG_TYPE_FLOAT:
        node->type = NODE_FRACTION;
        node->text = text_format(arena, "%g", config_setting_get_float(setting));
        break;
    case CONFIG_TYPE_INT64:
        node->type = NODE_NUMBER;
        node->text = text_number(arena, config_setting_get_int64(setting));
        break;
    default:
        node->type = config_setting_is_group(setting) ? NODE_GROUP : NODE_LIST;
    }
}

static void convert(struct loader *loader, const struct source *source, const config_setting_t *setting,
                    const char *outer_name, struct node *node)
{
    node->name = text_or(text_copy(loader->scratch, config_setting_name(setting)), outer_name);
    node->place = source_place(source, config_setting_source_line(setting));
    convert_value(loader->arena, setting, node);
    const unsigned count = (unsigned)config_setting_length(setting);
    struct node *const children = arena_alloc(loader->scratch, count * sizeof *children);
    for (unsigned i = 0; i < count; i++)
        convert(loader, source, config_setting_get_elem(setting, i), node->name, &children[i]);
    node->children = (struct nodes){children, count};
}

const struct node *node_parse_file(struct loader *loader, const char *path, struct place named_at)
{
    struct source source;
    if (!source_prepare(loader, path, named_at, &source))
        return NULL;
    struct node *root = NULL;
    config_t parsed;
    config_init(&parsed);
    if (config_read_string(&parsed, buffer_text(&source.text))) {
        root = ARENA_NEW(loader->scratch, struct node);
        convert(loader, &source, config_root_setting(&parsed), "the file", root);
    } else {
        loader_error(loader, source_place(&source, (size_t)config_error_line(&parsed)), "%s",
                     config_error_text(&parsed));
    }
    config_destroy(&parsed);
    return root;
}

const struct node *node_member(const struct node *group, const char *name)
{
    if (group && group->type == NODE_GROUP)
        ARRAY_EACH (member, &group->children)
            if (text_equal(member->name, name))
                return member;
    return NULL;
}

struct place node_place_of(const struct node *group, const char *name)
{
    const struct node *const member = node_member(group, name);
    return member ? member->place : group->place;
}

struct nodes node_items(const struct node *node)
{
    return node && node->type == NODE_LIST ? node->children : (struct nodes){node, node != NULL};
}

void node_refuse(struct loader *loader, const struct node *node, const char *wanted)
{
    const char *found = node->text;
    if (node->type == NODE_STRING)
        found = text_format(loader->scratch, "\"%s\"", text_shorten(loader->scratch, node->text, 60));
    else if (!found)
        found = node->type == NODE_GROUP ? "a group" : "a list";
    loader_error(loader, node->place, "%s must be %s, not %s", node->name, wanted, found);
}
