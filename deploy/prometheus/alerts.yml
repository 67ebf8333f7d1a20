# Alert rules for Prometheus. docs/metrics.md explains them.
groups:
  - name: rj-router
    rules:
      - alert: RjRouterDown
        expr: up{job="rj-router"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The router does not answer scrapes.
      - alert: RjRouterStoreFailing
        expr: rj_router_store_writable == 0 or rj_router_store_readable == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The store is failing. See store_failed in the log, and check the disk.
      - alert: RjRouterConfigNotInForce
        expr: rj_router_config_in_force == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The configuration on disk is not in force. Run rj-router status.
      - alert: RjRouterDeliveriesRefused
        expr: >-
          sum without (reason) (increase(rj_router_refusals_total{reason=~"signature|wrong_path"}[10m])) > 0
          unless sum without (outcome) (increase(rj_router_deliveries_total{outcome="accepted"}[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Deliveries are refused and none is accepted. Run rj-router doctor.
      - alert: RjRouterAgentHeld
        expr: rj_router_agent_held == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.agent }} is held at its hourly limit. Look for a loop across threads."
      - alert: RjRouterHandoffsEscalated
        expr: sum without (agent, state) (rj_router_handoffs{state="escalated"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A person is needed. Run rj-router handoffs --state escalated.
      - alert: RjRouterWorkParked
        expr: rj_router_outbox_effects{state="parked"} + rj_router_events{state="parked"} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Events or effects are parked. Run rj-router status.
      - alert: RjRouterOutboxStuck
        expr: rj_router_outbox_oldest_age_seconds > 3600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: An effect has been pending for over an hour. Run rj-router outbox.
      - alert: RjRouterPushesFailing
        expr: >-
          sum without (result) (increase(rj_router_pushes_total{result!="delivered"}[15m])) > 0
          unless sum without (result) (increase(rj_router_pushes_total{result="delivered"}[15m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Pushes to {{ or $labels.agent "escalation.push" }} fail. Run rj-router status.
      - alert: RjRouterBudgetLow
        expr: rj_router_github_budget_remaining / rj_router_github_budget_limit < 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Less than a tenth of GitHub's hourly allowance is left.
      - alert: RjRouterRecoveryFailing
        expr: rj_router_recovery_failing == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The search for missed deliveries fails. Run rj-router status.
