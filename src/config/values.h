/* Reads parsed values into structs, as rows of the settings table direct, and reports each that doesn't fit.
 */
#pragma once

#include "config/node.h"
#include "config/settings.h"

/* Fills the record from a group and from the defaults. False if the node is no group at all. */
bool values_read_group(struct loader *loader, const struct setting *table, const struct node *group,
                       void *record);
/* NULL if it was refused. */
const char *values_read_text(struct loader *loader, const struct setting *setting, const struct node *node);
/* Those that were not refused. */
struct texts values_read_texts(struct loader *loader, const struct setting *setting, const struct node *node);
/* The items of a list, which must have some if the setting says so. */
struct nodes values_read_items(struct loader *loader, const struct setting *setting, const struct node *node);
/* The word as the choices spell it, or NULL. */
const char *values_read_word(struct loader *loader, const struct texts *choices, const struct node *node);
