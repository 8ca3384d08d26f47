# Requests cost thousands of tokens, so that the one a second which comes back changes no verdict.
spring.cloud.gateway.server.webflux:
  redis-rate-limiter.burst-capacity-header: X-Burst
  routes:
    - id: plain
      uri: ${upstream}
      predicates: [Path=/plain]
      filters:
        - name: RequestRateLimiter
          args:
            redis-rate-limiter.replenishRate: 1
            redis-rate-limiter.burstCapacity: 5000
            redis-rate-limiter.requestedTokens: 2000
            key-resolver: "#{@byUser}"
    - id: lenient
      uri: ${upstream}
      predicates: [Path=/lenient]
      filters:
        - name: RequestRateLimiter
          args:
            redis-rate-limiter:
              replenish-rate: 1
              burst-capacity: "#{2 * 1000}"
              requested-tokens: 2000
            status-code: SERVICE_UNAVAILABLE
            deny-empty-key: false
    - id: dear
      uri: ${upstream}
      predicates: [Path=/dear]
      filters:
        - name: RequestRateLimiter
          args:
            redis-rate-limiter.replenishRate: 1
            redis-rate-limiter.burstCapacity: 1000
            redis-rate-limiter.requestedTokens: 2000
