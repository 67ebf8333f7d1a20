#!/bin/sh
# aider agrees to its own questions, so it is told not to fetch the links in a post. It adds .aider* to .gitignore.
exec aider --yes-always --no-detect-urls --no-check-update --no-pretty --no-stream "$@" --message-file /dev/stdin
