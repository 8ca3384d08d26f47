rule_files: [../../../../../docs/alerts.yml]
evaluation_interval: 30s
tests:
  - interval: 30s
    input_series:
      - { series: 'resilience4j_circuitbreaker_calls_seconds_count{job="a", name="bad", kind="failed"}', values: 0+9x30 }
      - { series: 'resilience4j_circuitbreaker_calls_seconds_count{job="a", name="bad", kind="successful"}', values: 0+1x30 }
      - { series: 'resilience4j_circuitbreaker_calls_seconds_count{job="a", name="poor", kind="failed"}', values: 0+7x30 }
      - { series: 'resilience4j_circuitbreaker_calls_seconds_count{job="a", name="poor", kind="successful"}', values: 0+3x30 }
    alert_rule_test:
      - { eval_time: 5m, alertname: SluiceFailureRateHigh, exp_alerts: [] }
      - eval_time: 6m
        alertname: SluiceFailureRateHigh
        exp_alerts:
          - exp_labels: { job: a, name: bad, severity: critical }
            exp_annotations: { summary: Over 80 % of the calls behind the breaker bad have failed for 5 minutes }

  - interval: 30s
    input_series:
      - { series: 'resilience4j_circuitbreaker_state{job="a", name="down", state="open"}', values: 1 0 1 1 }
      - { series: 'resilience4j_circuitbreaker_state{job="a", name="down", state="half_open"}', values: 0 1 0 0 }
      - { series: 'resilience4j_circuitbreaker_state{job="a", name="blip", state="open"}', values: 0 1 0 0 }
      - { series: 'resilience4j_circuitbreaker_state{job="a", name="fine", state="closed"}', values: 1 1 1 1 }
      - { series: 'sluice_store_available{job="a", instance="1"}', values: 1 0 0 0 1 }
      - { series: 'sluice_store_available{job="a", instance="2"}', values: 1 1 1 1 1 }
    alert_rule_test:
      - eval_time: 1m
        alertname: SluiceBreakerOpen
        exp_alerts:
          - exp_labels: { job: a, name: down, severity: warning }
            exp_annotations: { summary: The breaker down is open on 1 instances }
      - eval_time: 90s
        alertname: SluiceStoreDown
        exp_alerts:
          - exp_labels: { job: a, severity: critical }
            exp_annotations: { summary: 1 instances are deciding limits without Redis }
      - { eval_time: 2m, alertname: SluiceStoreDown, exp_alerts: [] }

  - interval: 1m
    input_series:
      - { series: 'sluice_limit_calls_total{job="a", name="surge", outcome="refused"}', values: 0+60x90 6000+600x20 }
      - { series: 'sluice_limit_calls_total{job="a", name="steady", outcome="refused"}', values: 0+600x111 }
      - { series: 'sluice_limit_calls_total{job="a", name="quiet", outcome="refused"}', values: 0+0x90 10+10x20 }
    alert_rule_test:
      - { eval_time: 85m, alertname: SluiceRefusalsSurging, exp_alerts: [] }
      - eval_time: 100m
        alertname: SluiceRefusalsSurging
        exp_alerts:
          - exp_labels: { job: a, name: surge, severity: warning }
            exp_annotations: { summary: The limit surge refuses far more calls than usual }
