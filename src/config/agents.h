/* Reads the agents and their campaigns, and resolves names that refer to agents. */
#pragma once

#include "config/loader.h"

setting_reader agents_read;
setting_reader agents_read_campaigns;

/* For a name that is being defined. */
setting_check agents_check_name;
setting_check agents_check_alias;
/* For a reference, once all agents are read. Each gives the proper name; a party may be a maintainer. */
setting_check agents_check_agent;
setting_check agents_check_party;
