spring:
  application:
    name: shop

server:
  address: 127.0.0.1
  port: 8081

sluice:
  # To share quotas between instances, start each with --sluice.store=redis --spring.data.redis.port=6379
  store: memory
  # Properties override annotations. Try --sluice.limits.orders.rate=2/10s or --sluice.breakers.orders.open-for=5s
  limits:
    quotes:
      rate: 10/month
      tiers.pro.rate: 100/month
      zone: Europe/Berlin
      notify-at: 80%
    stock:
      rate: 10/1m
      key: ip
    # No annotation is needed: this counts every request under /backend, even to a path that does not exist.
    backend:
      paths: /backend/**
      rate: 100/1m
      key: ip
