/* Checks of keys, tokens and secrets, which name the ways that each gets spoiled on its way to a file. */
#pragma once

#include "config/node.h"
#include "config/settings.h"

setting_check credentials_check_secret;
setting_check credentials_check_push_secret;
setting_check credentials_check_token;
setting_check credentials_check_app_id;
setting_check credentials_check_private_key;
setting_check credentials_check_database_url;
