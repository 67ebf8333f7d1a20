/* Checks of single texts: addresses, URLs, paths and GitHub's names. */
#pragma once

#include "config/node.h"
#include "config/settings.h"

enum {
    LONGEST_LABEL = 50 /* GitHub's limit, in characters */
};

bool check_fits(struct fixed_pattern *form, const char *text);
/* The node's text if it has the form; else says what was wanted, and gives NULL. */
const char *check_form(struct loader *loader, const struct node *node, struct fixed_pattern *form,
                       const char *wanted);

setting_check check_path;
setting_check check_store_path;
setting_check check_subnet;
setting_check check_listen;
setting_check check_url_path;
setting_check check_url;
setting_check check_api_url;
setting_check check_host_suffix;
setting_check check_login;
setting_check check_repository;
setting_check check_repository_wildcard;
setting_check check_label;
setting_check check_label_prefix;
