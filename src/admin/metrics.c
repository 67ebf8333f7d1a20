#include "admin/metrics.h"

#include <inttypes.h>

void metrics_serve(struct api_call *call)
{
    const struct reload_status reload = daemon_reload_status(call->daemon);
    struct buffer text = {.arena = call->arena};
    buffer_format(&text,
                  "# HELP rj_router_config_in_force Whether all of the configuration on disk is in force.\n"
                  "# TYPE rj_router_config_in_force gauge\n"
                  "rj_router_config_in_force %d\n"
                  "# HELP rj_router_config_reloads_total Reloads of the configuration.\n"
                  "# TYPE rj_router_config_reloads_total counter\n"
                  "rj_router_config_reloads_total{result=\"applied\"} %" PRId64 "\n"
                  "rj_router_config_reloads_total{result=\"refused\"} %" PRId64 "\n",
                  reload.in_force, reload.applied, reload.refused);
    request_reply(call->request, 200, "text/plain; version=0.0.4; charset=utf-8", text.bytes, text.length);
    api_forget(call);
}
