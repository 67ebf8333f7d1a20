/* Reads rules, from the main file and from rules_files, and puts them in the order that they are tried. */
#pragma once

#include "config/node.h"
#include "config/settings.h"

/* One group of a meta or form criterion, as written. */
struct rules_probe {
    const char *path;
    struct texts is, matches;
};

setting_reader rules_read;
setting_reader rules_read_files;
setting_reader rules_read_criterion; /* into a struct criteria */
setting_reader rules_read_reply;     /* into a struct rule */

setting_check rules_check_event;
setting_check rules_check_severity;
setting_check rules_check_template;

/* By priority; equals keep their order. */
void rules_sort(struct loader *loader);
