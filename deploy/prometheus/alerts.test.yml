# Run with: promtool test rules alerts.test.yml
# Each alert is silent shortly before its time, and fires shortly after.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - series: up{job="rj-router"}
        values: 1x9 0x60
    alert_rule_test:
      - {alertname: RjRouterDown, eval_time: 11m, exp_alerts: []}
      - alertname: RjRouterDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical, job: rj-router}
            exp_annotations:
              summary: The router does not answer scrapes.
  - interval: 1m
    input_series:
      - series: rj_router_store_writable{job="rj-router"}
        values: 1x9 0x60
      - series: rj_router_store_readable{job="rj-router"}
        values: 1x70
    alert_rule_test:
      - {alertname: RjRouterStoreFailing, eval_time: 11m, exp_alerts: []}
      - alertname: RjRouterStoreFailing
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical, job: rj-router}
            exp_annotations:
              summary: The store is failing. See store_failed in the log, and check the disk.
  - interval: 1m
    input_series:
      - series: rj_router_config_in_force{job="rj-router"}
        values: 1x9 0x60
    alert_rule_test:
      - {alertname: RjRouterConfigNotInForce, eval_time: 19m, exp_alerts: []}
      - alertname: RjRouterConfigNotInForce
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: warning, job: rj-router}
            exp_annotations:
              summary: The configuration on disk is not in force. Run rj-router status.
  - interval: 1m
    input_series:
      - series: rj_router_refusals_total{job="rj-router", reason="signature"}
        values: 0+1x70
      - series: rj_router_deliveries_total{job="rj-router", outcome="accepted"}
        values: 0+1x20 20x50
    alert_rule_test:
      - {alertname: RjRouterDeliveriesRefused, eval_time: 44m, exp_alerts: []}
      - alertname: RjRouterDeliveriesRefused
        eval_time: 46m
        exp_alerts:
          - exp_labels: {severity: warning, job: rj-router}
            exp_annotations:
              summary: Deliveries are refused and none is accepted. Run rj-router doctor.
  - interval: 1m
    input_series:
      - series: rj_router_agent_held{job="rj-router", agent="ironclaw"}
        values: 0x9 1x60
      - series: rj_router_agent_held{job="rj-router", agent="picoclaw"}
        values: 0x70
    alert_rule_test:
      - {alertname: RjRouterAgentHeld, eval_time: 14m, exp_alerts: []}
      - alertname: RjRouterAgentHeld
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, job: rj-router, agent: ironclaw}
            exp_annotations:
              summary: ironclaw is held at its hourly limit. Look for a loop across threads.
  - interval: 1m
    input_series:
      - series: rj_router_handoffs{job="rj-router", agent="ironclaw", state="escalated"}
        values: 0x9 1x60
      - series: rj_router_handoffs{job="rj-router", agent="ironclaw", state="open"}
        values: 4x70
    alert_rule_test:
      - {alertname: RjRouterHandoffsEscalated, eval_time: 24m, exp_alerts: []}
      - alertname: RjRouterHandoffsEscalated
        eval_time: 26m
        exp_alerts:
          - exp_labels: {severity: warning, job: rj-router}
            exp_annotations:
              summary: A person is needed. Run rj-router handoffs --state escalated.
  - interval: 1m
    input_series:
      - series: rj_router_outbox_effects{job="rj-router", state="parked"}
        values: 0x9 1x60
      - series: rj_router_events{job="rj-router", state="parked"}
        values: 0x70
    alert_rule_test:
      - {alertname: RjRouterWorkParked, eval_time: 14m, exp_alerts: []}
      - alertname: RjRouterWorkParked
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, job: rj-router, state: parked}
            exp_annotations:
              summary: Events or effects are parked. Run rj-router status.
  - interval: 1m
    input_series:
      - series: rj_router_outbox_oldest_age_seconds{job="rj-router"}
        values: 3030+60x70
    alert_rule_test:
      - {alertname: RjRouterOutboxStuck, eval_time: 14m, exp_alerts: []}
      - alertname: RjRouterOutboxStuck
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, job: rj-router}
            exp_annotations:
              summary: An effect has been pending for over an hour. Run rj-router outbox.
  - interval: 1m
    input_series:
      - series: rj_router_pushes_total{job="rj-router", agent="ironclaw", result="failed"}
        values: 0+1x70
      - series: rj_router_pushes_total{job="rj-router", agent="ironclaw", result="delivered"}
        values: 0+1x20 20x50
    alert_rule_test:
      - {alertname: RjRouterPushesFailing, eval_time: 49m, exp_alerts: []}
      - alertname: RjRouterPushesFailing
        eval_time: 51m
        exp_alerts:
          - exp_labels: {severity: warning, job: rj-router, agent: ironclaw}
            exp_annotations:
              summary: Pushes to ironclaw fail. Run rj-router status.
  - interval: 1m
    input_series:
      - series: rj_router_github_budget_remaining{job="rj-router", owner="acme", api="graphql"}
        values: 500x9 499x60
      - series: rj_router_github_budget_limit{job="rj-router", owner="acme", api="graphql"}
        values: 5000x70
    alert_rule_test:
      - {alertname: RjRouterBudgetLow, eval_time: 14m, exp_alerts: []}
      - alertname: RjRouterBudgetLow
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, job: rj-router, owner: acme, api: graphql}
            exp_annotations:
              summary: Less than a tenth of GitHub's hourly allowance is left.
  - interval: 1m
    input_series:
      - series: rj_router_recovery_failing{job="rj-router"}
        values: 0x9 1x60
    alert_rule_test:
      - {alertname: RjRouterRecoveryFailing, eval_time: 39m, exp_alerts: []}
      - alertname: RjRouterRecoveryFailing
        eval_time: 41m
        exp_alerts:
          - exp_labels: {severity: warning, job: rj-router}
            exp_annotations:
              summary: The search for missed deliveries fails. Run rj-router status.
