# One route for each scenario. The settings are in the common application.yml.
${gateway.prefix}.routes:
  - id: three-limits
    uri: ${upstream.url}
    predicates: ["Path=/three-limits"]
    filters: [RateLimited=per-user, RateLimited=per-address, RateLimited=per-endpoint, SetPath=/upstream/answer]
  - id: two-periods
    uri: ${upstream.url}
    predicates: ["Path=/two-periods"]
    filters: [RateLimited=per-second, RateLimited=per-hour, SetPath=/upstream/answer]
  - id: cost
    uri: ${upstream.url}
    predicates: ["Path=/cost"]
    filters: [RateLimited=cost, SetPath=/upstream/answer]
  - id: condition
    uri: ${upstream.url}
    predicates: ["Path=/condition"]
    filters: [RateLimited=condition, SetPath=/upstream/answer]
  - id: tiers
    uri: ${upstream.url}
    predicates: ["Path=/tiers"]
    filters: [RateLimited=tiers, SetPath=/upstream/answer]
  - id: plans
    uri: ${upstream.url}
    predicates: ["Path=/plans"]
    filters: [RateLimited=plans, SetPath=/upstream/answer]
  - id: short-wait
    uri: ${upstream.url}
    predicates: ["Path=/short-wait"]
    filters: [RateLimited=short-wait, SetPath=/upstream/answer]
  - id: long-wait
    uri: ${upstream.url}
    predicates: ["Path=/long-wait"]
    filters: [RateLimited=long-wait, SetPath=/upstream/answer]
  - id: fallback
    uri: ${upstream.url}
    predicates: ["Path=/fallback"]
    filters:
      - { name: RateLimited, args: { name: fallback, fallback: "forward:/busy" } }
      - SetPath=/upstream/answer
  - id: shadow
    uri: ${upstream.url}
    predicates: ["Path=/shadow"]
    filters: [RateLimited=shadow, SetPath=/upstream/answer]
  - id: disabled
    uri: ${upstream.url}
    predicates: ["Path=/disabled"]
    filters: [RateLimited=disabled, SetPath=/upstream/answer]
  - id: missing-shared
    uri: ${upstream.url}
    predicates: ["Path=/missing-shared"]
    filters: [RateLimited=missing-shared, SetPath=/upstream/answer]
  - id: missing-deny
    uri: ${upstream.url}
    predicates: ["Path=/missing-deny"]
    filters: [RateLimited=missing-deny, SetPath=/upstream/answer]
  - id: missing-skip
    uri: ${upstream.url}
    predicates: ["Path=/missing-skip"]
    filters: [RateLimited=missing-skip, SetPath=/upstream/answer]
  - id: address
    uri: ${upstream.url}
    predicates: ["Path=/address"]
    filters: [RateLimited=address, SetPath=/upstream/answer]
  - id: root
    uri: ${upstream.url}
    predicates: ["Path=/root/{id}/{rest}"]
    filters: [RateLimited=root, SetPath=/upstream/answer]
  - id: rendered
    uri: ${upstream.url}
    predicates: ["Path=/rendered"]
    filters: [RateLimited=rendered, SetPath=/upstream/answer]
  - id: login
    uri: ${upstream.url}
    predicates: ["Path=/login"]
    filters: [RateLimited=login, SetPath=/upstream/answer]
  - id: block
    uri: ${upstream.url}
    predicates: ["Path=/block"]
    filters: [RateLimited=block, SetPath=/upstream/answer]
  - id: calendar
    uri: ${upstream.url}
    predicates: ["Path=/calendar"]
    filters: [RateLimited=calendar, SetPath=/upstream/answer]
  - id: warm-up
    uri: ${upstream.url}
    predicates: ["Path=/warm-up"]
    filters: [RateLimited=warm-up, SetPath=/upstream/answer]
  - id: failure-rate
    uri: ${upstream.url}
    predicates: ["Path=/failure-rate"]
    filters: [CircuitProtected=failure-rate, SetPath=/upstream/answer]
  - id: statuses
    uri: ${upstream.url}
    predicates: ["Path=/statuses"]
    filters: [CircuitProtected=statuses, SetPath=/upstream/answer]
  - id: timeout
    uri: ${upstream.url}
    predicates: ["Path=/timeout"]
    filters: [CircuitProtected=timeout, SetPath=/upstream/answer]
  - id: capped
    uri: ${upstream.url}
    predicates: ["Path=/capped"]
    filters: [CircuitProtected=capped, SetPath=/upstream/answer]
  - id: adaptive
    uri: ${upstream.url}
    predicates: ["Path=/adaptive"]
    filters: [CircuitProtected=adaptive, SetPath=/upstream/answer]
  - id: twin-a
    uri: ${upstream.url}
    predicates: ["Path=/twin-a"]
    filters:
      - RateLimited=1/1h, ip
      - SetPath=/upstream/answer
  - id: twin-b
    uri: ${upstream.url}
    predicates: ["Path=/twin-b"]
    filters:
      - RateLimited=1/1h, ip
      - SetPath=/upstream/answer
  - id: filtered
    uri: ${upstream.url}
    predicates: ["Path=/filtered"]
    filters:
      - { name: Retry, args: { retries: 2, series: "CLIENT_ERROR,SERVER_ERROR" } }
      - RemoveResponseHeader=Server
      - RateLimited=filtered
      - SetPath=/upstream/answer
  - id: events
    uri: ${upstream.url}
    predicates: ["Path=/events"]
    filters: [RateLimited=streams, CircuitProtected=streams, SetPath=/upstream/events]
  - id: echo
    uri: ${upstream.url}
    predicates: ["Path=/echo"]
    filters: [RateLimited=streams, CircuitProtected=streams, SetPath=/upstream/echo]
  - id: stock-limiter
    uri: ${upstream.url}
    predicates: ["Path=/stock-limiter"]
    filters:
      - name: RequestRateLimiter
        args:
          redis-rate-limiter.replenishRate: 1
          redis-rate-limiter.burstCapacity: 7200
          redis-rate-limiter.requestedTokens: 3600
      - SetPath=/upstream/answer
  - id: upload
    uri: ${upstream.url}
    predicates: ["Path=/upload"]
    filters: [RateLimited=streams, CircuitProtected=upload, SetPath=/upstream/upload]

${gateway.prefix}.globalcors.cors-configurations:
  "[/filtered]": { allowed-origins: "https://shop.example", allowed-methods: GET }
