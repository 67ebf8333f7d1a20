/* Checks of single texts: addresses, URLs, paths and GitHub's names. */
#pragma once

#include "config/loader.h"

enum {
    LONGEST_LABEL = 50 /* GitHub's limit, in characters */
};

setting_check check_path;
setting_check check_store_path;
setting_check check_subnet;
setting_check check_listen;
setting_check check_url_path;
setting_check check_url;
setting_check check_api_url;
setting_check check_label;
setting_check check_label_prefix;
setting_check check_app_id;
setting_check check_redact_pattern;
