#!/bin/sh
# The reviewer, under "rj-router work". It may print nothing, since its review on GitHub settles the handoff.
set -eu

# In place of gh.
github() { curl -sS --fail-with-body "$CONTROL/$1/$RJ_NUMBER" --data-binary "${2:-}"; }

case $(github diff) in
*'month <= 12'*) github approve ;;
*) github request-changes 'Off by one.' ;;
esac
