server.address: 127.0.0.1
management.endpoint.health.show-details: always

sluice:
  # A busy machine must not be taken for an outage.
  redis.timeout: 1s
  limits:
    visits: { rate: 2/1h }
    client: { rate: 2/1h }
