/* What one line of a report says, in the ways that people and models word a heading, item or rating. */
#pragma once

#include "base/text.h"

/* Emoji and the like, which models put before a heading or an item. */
#define ORNAMENT "(?:[^\\x00-\\x7f\\pL\\pN]{1,8}+ ?)?"
#define EMPHASIS "[*_`]{0,3}+"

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

/* A list item, read as a finding. */
struct item {
    const char *title;
    const char *typed_title; /* with its emphasis and rating, as the fingerprint takes it */
    const char *severity;    /* in lower case, or NULL */
    bool tagged;             /* it has a tag such as "**[high]**", which may be empty */
};

/* A severity after a finding's title or among its details. */
struct rating {
    const char *severity; /* in lower case; NULL if there is no rating */
    const char *rest;     /* the text without it; NULL if it opens the text */
    bool is_explicit;     /* "Severity: high", unlike "Priority: high", "Risk: high" or only "High" */
    bool alone;           /* the text has no other words */
};

struct item wording_item(struct arena *arena, const char *text);
/* The first of the most certain ratings in the text, which may have several lines. */
struct rating wording_rating(struct arena *arena, const char *text);
struct heading wording_heading(struct arena *arena, const char *line);
/* Whether a line of prose is set off as headings are: emphasised as a whole, or ending in a colon. */
bool wording_is_set_off(const char *line);
/* "None", "No issues found" and the like. */
bool wording_says_none(const char *line);
/* Without the emphasis that wraps it, or the asterisks that wrap its first words. */
const char *wording_without_emphasis(struct arena *arena, const char *title);
/* Without HTML tags and :emoji: codes, trimmed. */
const char *wording_plain(struct arena *arena, const char *line);
