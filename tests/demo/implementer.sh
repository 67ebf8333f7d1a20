#!/bin/sh
# The implementer, under "rj-router work": the prompt is on standard input, and what it prints is its answer.
set -eu

# In place of git and gh.
github() { curl -sS --fail-with-body "$CONTROL/$1/$RJ_NUMBER" --data-binary "$2"; }

case $(cat) in
*'Off by one.'*) github push 'return month <= 12;' && echo 'December is a month now.' ;;
*'Make the failed checks pass'*) github push 'return month < 12;' && echo 'It checks the month now.' ;;
*'It should read dates.'*) github propose 'return false;' && echo 'Here is a first try.' ;;
*) exit 1 ;;
esac
