/* Reads rules, from the main file and from rules_files, and puts them in the order that they are tried. */
#pragma once

#include "config/loader.h"

/* One group of a meta or form criterion, as written. */
struct field_test {
    const char *path;
    struct texts is, matches;
};

setting_reader rules_read;
setting_reader rules_read_files;
setting_reader rules_read_criterion; /* into a struct criteria */
setting_reader rules_read_reply;     /* into a struct rule */

setting_check rules_check_event;
setting_check rules_check_handoff;
setting_check rules_check_glob;
setting_check rules_check_command;
setting_check rules_check_idle;
setting_check rules_check_label;
setting_check rules_check_severity;
setting_check rules_check_template;

/* Reads a top-level setting of a file that may hold only rules. An error calls the file by that name. */
void rules_read_alone(struct loader *loader, const struct node *member, const char *file_kind);
/* By priority; equals keep their order. */
void rules_sort(struct loader *loader);
