#!/bin/sh
# Claude Code may edit files in its folder. Allow it commands with an argument: --allowedTools 'Bash(make test)'
exec claude --print --permission-mode acceptEdits "$@"
