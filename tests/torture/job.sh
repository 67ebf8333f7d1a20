#!/bin/sh
# Usage: job.sh URL
# A job that lasts until the torture answers its grandchild. Each of its processes has the URL among its arguments.
set -eu

(
    curl -fsS "$1" || exit
    echo "Job $RJ_HANDOFF_ID is done."
) | cat
