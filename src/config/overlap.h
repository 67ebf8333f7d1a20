/* What one rule's criteria prove about another's. Where there is no proof, the answer is no. */
#pragma once

#include "routing/rules/rule.h"

/* Whether all of the wide criteria hold whenever all of the narrow ones do. */
bool overlap_implies(const struct criteria *narrow, const struct criteria *wide);
/* Whether the earlier rule ends the search for each finding that the later one would take. */
bool overlap_shadows(const struct rule *earlier, const struct rule *later);
