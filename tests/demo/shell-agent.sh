#!/bin/sh
# A whole agent. It has only $RJ_ROUTER_URL and $RJ_ROUTER_TOKEN.
while notice=$("$RJ_ROUTER" inbox --wait --field type,handoff_id); do
  case $notice in handoff.offered*) "$RJ_ROUTER" tool handoff_respond handoff_id="${notice#* }" body='The key is revoked.' ;; esac
done
