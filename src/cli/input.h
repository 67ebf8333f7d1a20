/* A command's FILE as a delivery: a webhook's payload as it is, or Markdown as a new thread. */
#pragma once

#include "cli/command.h"

/* The rows that a command needs for input_read. */
/* clang-format off */
#define INPUT_OPTIONS \
    OPTION("event", "NAME", "For a payload: its X-GitHub-Event. By default what its fields show."), \
    OPTION("kind", "KIND", \
        "For Markdown: discussion, issue or pull_request. By default the first of the configuration's " \
        "threads."), \
    OPTION("author", "LOGIN", \
        "For Markdown: who posts. By default a login that may speak as the block's sender, else the " \
        "first maintainer."), \
    OPTION("author-role", "ROLE", \
        "For Markdown: the author's role, as a rule names it. By default member for a maintainer, else " \
        "none."), \
    OPTION("state", "STATE", "For Markdown: the thread is closed, locked or answered. Repeatable."), \
    OPTION("repository", "OWNER/NAME", \
        "For Markdown: where. By default the first of the configuration's repositories, with \"example\" " \
        "for each *."), \
    OPTION("category", "NAME", "For Markdown: a discussion's category. By default General."), \
    OPTION("title", "TEXT", \
        "For Markdown: the title. By default the first heading, else the first line."), \
    OPTION("number", "N", \
        "For Markdown: the thread's number. By default one that no real thread has."), \
    OPTION("branch", "NAME", "For Markdown: a pull request's branch. By default topic."), \
    OPTION("base", "NAME", "For Markdown: a pull request's base branch. By default main."), \
    FLAG("draft", "For Markdown: the pull request is a draft."), \
    FLAG("fork", "For Markdown: the pull request is from a fork.")
/* clang-format on */

struct input {
    const char *event; /* the X-GitHub-Event */
    const char *json;
    const char *description; /* a few words on what it is */
    struct texts sequels;    /* for Markdown: the payloads that tell of its labels */
};

/* "-" is standard input. Markdown is opened with each --label. Exits if the file or an option is unusable. */
struct input input_read(const struct call *call, const char *path, const struct policy *policy);
