spring:
  application:
    name: gateway
  # The password is generated and logged, unless spring.security.user.password sets one.
  security.user: { name: admin, roles: SLUICE_ADMIN }
  # For live settings, start with --spring.cloud.config.enabled=true --spring.config.import=configserver:<url>
  cloud.config.enabled: false

management.endpoints.web.exposure.include: health, prometheus, sluice

server:
  address: 127.0.0.1
  port: 8080

shop:
  url: http://127.0.0.1:8081

sluice:
  # To share quotas between instances, start each with --sluice.store=redis --spring.data.redis.port=6379
  store: memory
  # Properties override annotations. Try --sluice.limits.orders.rate=2/10s or --sluice.breakers.orders.open-for=5s
  limits:
    reports:
      algo: sliding-window
      rate: 100/1h
    # Each user may spend 10,000 of the model's tokens an hour: a guess is reserved, and corrected from the response.
    assistant:
      rate: 10000/1h
      key: header['X-User-ID']
      routes: assistant
      cost: tokens.estimate
      actual-cost: tokens.total

# Written for the stock Redis limiter: two requests at once, then one a minute. Sluice's store decides.
${gateway.prefix}.routes:
  - id: offers
    uri: ${shop.url}
    predicates: ["Path=/api/offers"]
    filters:
      - name: RequestRateLimiter
        args:
          redis-rate-limiter.replenishRate: 1
          redis-rate-limiter.burstCapacity: 120
          redis-rate-limiter.requestedTokens: 60
          key-resolver: "#{@byUser}"
      - SetPath=/internal/products
  - id: assistant
    uri: ${shop.url}
    predicates: ["Path=/v1/chat/completions"]
    filters: ["SetPath=/internal/assistant"]
