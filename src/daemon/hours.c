#include "daemon/hours.h"

#include "base/clock.h"

/* The tallies' kinds. Their names are the times at which the hours start. */
static const char *const kinds[] = {"events", "offered", "resolved", "escalated"};

static int64_t present_hour(const struct round *round)
{
    return round->now - round->now % HOUR;
}

void hours_count(struct round *round, enum hourly what)
{
    round_tally(round, kinds[what], text_number(round->arena, present_hour(round)), 1);
}

void hours_prune(struct round *round)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        db_change(round->db, "prune_tallies", VALUES(kinds[i], round->now - DAY));
}

void hours_to_json(struct round *round, json_object *list)
{
    for (int64_t start = present_hour(round) - DAY + HOUR; start <= round->now; start += HOUR) {
        json_object *const hour = json_put_object(list, NULL);
        const char *const name = text_number(round->arena, start);
        json_put_time(hour, "start", start);
        for (size_t i = 0; i < COUNT_OF(kinds); i++)
            json_put_number(hour, kinds[i], db_number(round->db, "tally_count", VALUES(kinds[i], name)));
    }
}
