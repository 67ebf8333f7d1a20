#!/bin/sh
# An agent under "rj-router work" that asks before it acts. Its next run has the answer in its prompt.
case $(cat) in
*'keep the old column'*) echo 'The schema has the new column, and keeps the old one.' ;;
*) "$RJ_ROUTER" tool handoff_escalate handoff_id="$RJ_HANDOFF_ID" body='May I change the schema?' ;;
esac
