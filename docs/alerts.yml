# Prometheus alert rules for Sluice. Add this file to rule_files.
groups:
  - name: sluice
    rules:
      - alert: SluiceFailureRateHigh
        expr: >
          sum by (job, name) (rate(resilience4j_circuitbreaker_calls_seconds_count{kind="failed"}[2m]))
          / sum by (job, name) (rate(resilience4j_circuitbreaker_calls_seconds_count{kind=~"failed|successful"}[2m]))
          > 0.8
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Over 80 % of the calls behind the breaker {{ $labels.name }} have failed for 5 minutes"

      # A breaker that keeps failing its probes is briefly half-open, which must not start the count again.
      - alert: SluiceBreakerOpen
        expr: sum by (job, name) (resilience4j_circuitbreaker_state{state=~"open|half_open|forced_open"}) > 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "The breaker {{ $labels.name }} is open on {{ $value }} instances"

      - alert: SluiceStoreDown
        expr: count by (job) (sluice_store_available == 0)
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} instances are deciding limits without Redis"

      # Over one a second, and five times the rate of the hour before.
      - alert: SluiceRefusalsSurging
        expr: >
          sum by (job, name) (rate(sluice_limit_calls_total{outcome="refused"}[5m])) > 1
          unless
          sum by (job, name) (rate(sluice_limit_calls_total{outcome="refused"}[5m]))
          <= 5 * sum by (job, name) (rate(sluice_limit_calls_total{outcome="refused"}[1h] offset 15m))
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "The limit {{ $labels.name }} refuses far more calls than usual"
