/* Fetches and checks the secrets in the files and variables that the config names. No message repeats one. */
#pragma once

#include "config/loader.h"

/* Reads the group's NAME_file or NAME_env into a text or texts, as far as the load needs it. */
setting_reader secrets_read;
/* The group's NAME_file or NAME_env, or NULL. Takes NULL. */
const struct node *secrets_source(struct loader *loader, const struct node *group, const char *name);
void secrets_refuse_inline(struct loader *loader, const struct setting *setting, const struct node *node);

/* Each names the usual ways in which its kind of secret gets damaged on the way to a file. */
setting_check secrets_check_plain;
setting_check secrets_check_push;
setting_check secrets_check_token;
setting_check secrets_check_private_key;
setting_check secrets_check_database_url;
setting_check secrets_check_chat_url;
