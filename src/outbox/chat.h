/* The wording of a message to escalation.chat, which reads the same in Slack, Mattermost and Google Chat. */
#pragma once

#include "outbox/scheduler.h"

/* The request's body, for all of the batch's escalations. */
const char *chat_payload(const struct send_batch *batch);
