#!/bin/sh
# Codex may edit files and run commands in its sandbox. It needs a git repository, and "-" has it read the prompt.
exec codex exec --sandbox workspace-write "$@" -
