#include "mcp/tools/reads.h"

#include "base/clock.h"

bool reads_can_ask(struct tool_call *call)
{
    if (call->api->sender->github)
        return true;
    tool_fail(call, "%s",
              call->api->dry_run ? "a dry run does not talk to GitHub" : "the router is stopping");
    return false;
}

bool reads_went_well(struct tool_call *call, struct github_verdict verdict)
{
    if (verdict.kind == GITHUB_DONE)
        return true;
    tool_fail(call, "%s cannot be read: %s%s%s", call->repository, verdict.cause,
              verdict.wait ? "; GitHub asks to wait " : "",
              verdict.wait ? duration_format(call->arena, verdict.wait) : "");
    return false;
}

bool reads_stayed_home(struct tool_call *call, const char *present_name)
{
    if (policy_covers(&call->config->policy, present_name))
        return true;
    tool_fail(call, "%s has moved out of the router's repositories", call->repository);
    return false;
}
