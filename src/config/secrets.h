/* Fetches secrets from the files and variables that the config names. No message ever repeats one. */
#pragma once

#include "config/node.h"
#include "config/settings.h"

/* Reads the group's NAME_file or NAME_env into a text or texts, as far as the load needs it. */
void secrets_read(struct loader *loader, const struct setting *setting, const struct node *group,
                  void *value);
/* The group's NAME_file or NAME_env, or NULL. Takes NULL. */
const struct node *secrets_source(struct loader *loader, const struct node *group, const char *name);
void secrets_refuse_inline(struct loader *loader, const struct setting *setting, const struct node *node);
/* A regular expression for secrets in posts. */
const char *secrets_check_pattern(struct loader *loader, const struct node *node);
