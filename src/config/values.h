/* Reads parsed values into structs, as a table of settings directs, and reports each that doesn't fit. */
#pragma once

#include "config/loader.h"

/* NULL if the table has no such row. */
const struct setting *settings_find(const struct setting *table, const char *name);
/* The keys that set a row: its name, or NAME_file and NAME_env. */
struct texts setting_keys(struct arena *arena, const struct setting *setting);
/* A number, duration or size as it would be written. */
const char *setting_format_amount(struct arena *arena, const struct setting *setting, int64_t amount);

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
