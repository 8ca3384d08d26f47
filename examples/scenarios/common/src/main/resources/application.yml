# The scenarios' settings, the same for controllers and routes. Most periods are an hour, so that no test sees one end.
server.address: 127.0.0.1
management.endpoints.web.exposure.include: sluice

sluice:
  store: memory
  http.trusted-proxies: [127.0.0.1/32, 10.0.0.0/8]

  limits:
    per-user: { rate: 2/1h, key: user }
    per-address: { rate: 3/1h, key: ip }
    per-endpoint: { rate: 4/1h, key: route }
    per-second: { rate: 2/s }
    per-hour: { rate: 3/1h }
    cost: { rate: 10/1h, cost: "query['cost']" }
    condition: { rate: 1/1h, condition: "method == 'POST'" }
    tiers:
      rate: 100/1m
      key: user
      cost: "query['cost'] ?: 1"
      tier: header['X-Plan']
      tiers.vip.rate: 1000/1m
    plans:
      rate: 100/1m
      key: user
      cost: "query['cost'] ?: 1"
      tier: "@plans.of(user)"
      tiers.vip.rate: 1000/1m
    short-wait: { rate: 1/s, max-wait: 5s }
    long-wait: { rate: 1/1h, max-wait: 5s }
    fallback: { rate: 1/1h }
    operated: { rate: 1/1h }
    shadow: { rate: 1/1h, shadow: true }
    disabled: { rate: 1/1h, enabled: false }
    missing-shared: { rate: 1/1h, key: user }
    missing-deny: { rate: 1/1h, key: user, on-missing-key: deny }
    missing-skip: { rate: 1/1h, key: user, on-missing-key: skip }
    address: { rate: 1/1h, key: ip }
    # Keyed by the part of the request that the query names. A part that is not found gives a 403.
    root:
      rate: 1/1h
      on-missing-key: deny
      key: >-
        {query['by'],
         query['by'] == 'user' ? user :
         query['by'] == 'method' ? method :
         query['by'] == 'path' ? path :
         query['by'] == 'route' ? route :
         query['by'] == 'header' ? header['X-Api-Key'] :
         query['by'] == 'query' ? query['q'] :
         query['by'] == 'cookie' ? cookie['session'] :
         pathVar['id']}
    rendered: { rate: 1/1h }
    login: { rate: 3/1h, key: ip, refund-if: "status < 300", block-for: 5h }
    block: { rate: 2/1h, key: ip, block-for: 5h }
    calendar: { rate: 2/month, zone: Asia/Kathmandu }
    warm-up: { rate: 9/1h, warm-up: 1h }
    threads: { rate: 100/1h }
    filtered: { rate: 2/1h }
    streams: { rate: 1/1h, key: path }

  breakers:
    failure-rate: { failure-rate: 50, window: 4, open-for: 1h }
    statuses: { consecutive-failures: 2, failure-statuses: 418, open-for: 1h }
    ignored: { consecutive-failures: 2, ignore-exceptions: java.util.NoSuchElementException, open-for: 1h }
    timeout: { consecutive-failures: 2, timeout: 200ms, open-for: 1h }
    capped: { max-concurrent: 2, consecutive-failures: 1, open-for: 1h }
    adaptive: { adaptive: true, consecutive-failures: 1, open-for: 1h }
    streams: { consecutive-failures: 1, timeout: 3s, open-for: 1h }
    upload: { consecutive-failures: 1, open-for: 1h }
