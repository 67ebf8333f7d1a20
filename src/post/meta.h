/* rj-meta, version 1: the hidden block that says what a post means. Read generously. */
#pragma once

#include "base/json.h"
#include "post/markdown.h"

enum message_type {
    MESSAGE_PLAIN = 0, /* a post without a block */
    MESSAGE_REPORT,
    MESSAGE_HANDOFF,
    MESSAGE_ACKNOWLEDGE,
    MESSAGE_RESPONSE,
    MESSAGE_ESCALATE,
};
extern const char *const message_type_names[];
/* Whether it is acknowledge, response or escalate: what an agent says about a handoff. */
bool meta_is_answer(enum message_type type);

enum action {
    ACTION_UNSAID = 0, /* its name is "" */
    ACTION_SCAN,
    ACTION_REVIEW,
    ACTION_FIX,
    ACTION_CONFIRM,
    ACTION_IMPLEMENT,
    ACTION_NONE,
};
extern const char *const action_names[];

enum outcome {
    OUTCOME_DONE = 0,
    OUTCOME_CONFIRMED,
    OUTCOME_FAILED,
    OUTCOME_LATER,
};
extern const char *const outcome_names[];
/* "done" for "success" and the like; NULL for a word that is no synonym. */
const char *meta_outcome_of_synonym(const char *word);

/* "critical", "high", "medium", "low". */
extern const char *const severity_names[];
enum {
    SEVERITY_UNRANKED = 4
};
/* 0 for critical, up to SEVERITY_UNRANKED for any other word, or none. */
int severity_rank(const char *severity);

/* Strings are trimmed, and NULL when absent or empty. */
struct meta {
    json_object *json; /* the whole block, unknown fields too */
    enum message_type type;
    const char *from, *to;     /* as written: not yet known to be agents */
    const char *severity;      /* context.severity, else priority, else severity, in lower case */
    struct texts fingerprints; /* finding_fingerprint, then those of finding_fingerprints */
    struct texts labels;       /* context.finding_type, then context.labels */
    const char *campaign_id, *run_id, *handoff_id;
    enum action action;
    enum outcome outcome;
    int64_t attempt; /* that it answers; 0 if it does not say */
    bool via_router;
};

enum meta_result {
    META_ABSENT,
    META_QUOTED,  /* only in code, in a quotation, or mentioned in a sentence */
    META_IN_CODE, /* none counts, but code displays an answer; meta has only its sender and type */
    META_COPIED,  /* only an unchanged copy of a block that the router wrote */
    META_FOUND,
    META_BROKEN, /* the error names the fault and may repeat a little of the post; from is set if readable */
};

/* Reads the last block that counts. Unless one is found, in code or broken, meta is zeroed. */
enum meta_result meta_read(struct arena *arena, struct outline *outline, struct meta *meta,
                           struct error *error);

/* The fields as a block of several lines, without a last line end. No value can close it. */
const char *meta_write(struct arena *arena, json_object *fields);
/* Ends the router's own fields with "via" and a "checksum", by which meta_read knows an unchanged copy. */
void meta_seal(json_object *fields);
