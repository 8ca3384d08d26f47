spring:
  application:
    name: feed

server:
  address: 127.0.0.1
  port: 8082

sluice:
  limits:
    prices:
      rate: 100/1m
      tiers:
        vip:
          rate: 1000/1m
      # Without this, all callers who send no API key would share one quota.
      on-missing-key: deny
