/* What a heading in a report, or a line that serves as one, says about the list below it. */
#pragma once

#include "base/text.h"

#define SEVERITY_WORD "(critical|high|medium|low|info|informational|warning)"

/* Emoji and the like, which models put before a heading or an item. */
#define ORNAMENT "(?:[^\\x00-\\x7f\\pL\\pN]{1,8}+ ?)?"
#define STRESS "[*_`]{0,3}+"

enum heading_kind {
    HEADING_FINDINGS, /* "Key findings (2)" */
    HEADING_NONE,     /* "No findings", "Findings: none" */
    HEADING_SEVERITY, /* "High", "High findings" */
    HEADING_LOOSE,    /* "Dependency findings": it may also be the report's title */
    HEADING_UNCLEAR,  /* "Summary of findings", "Issues" */
    HEADING_SINGLE,   /* "Finding 1: Title" */
    HEADING_ASIDE,    /* "Resolved findings", "Next steps" */
    HEADING_OTHER,
};

struct heading {
    enum heading_kind kind;
    int64_t count;        /* the findings that it announces, or -1 */
    const char *severity; /* of HEADING_SEVERITY, in lower case */
    bool names_findings;
};

struct heading heading_read(struct arena *arena, const char *line);
/* Whether a line of prose is set off as headings are: stressed as a whole, or ending in a colon. */
bool heading_is_set_off(const char *line);
/* "None", "No issues found" and the like. */
bool heading_says_none(const char *line);
/* The asterisks that the stretch leaves open or closes, or "". They must stay if the stretch is cut out. */
const char *heading_unpaired_stress(struct arena *arena, const char *start, const char *end);
/* Without the emphasis that wraps it, or the asterisks that wrap its first words. */
const char *heading_unstressed(struct arena *arena, const char *title);
/* Without HTML tags and :emoji: codes, trimmed. */
const char *heading_plain(struct arena *arena, const char *line);
