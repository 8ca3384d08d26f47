# Each test of PathsIT has its own rule and its own first segment.
sluice:
  http.trusted-proxies: 127.0.0.1
  limits:
    address:
      rate: 4/1h
      key: ip
      paths: ["/address/**", "!/address/health"]
      condition: "!ipIn('10.0.0.0/8', '2001:db8:1::8/126')"
    plan:
      rate: 1/1h
      key: user
      paths: /plan/**
      tier: "claim['plan']"
      tiers.pro.rate: 3/1h
    role: { rate: 1/1h, paths: /role/**, condition: "!hasRole('ADMIN')" }
    late: { rate: 1/1h, key: ip, paths: /late/**, stage: after-security }
    early: { rate: 1/1h, key: "user ?: 'nobody'", paths: /early/**, stage: before-security }
    both-early: { rate: 9/1h, paths: /both/** }
    both-late: { rate: 1/1h, key: user, paths: /both/** }
    reads: { rate: 2/1h, paths: /reads/**, methods: GET }
    tenant: { rate: 1/1h, key: "{route, pathVar['id']}", paths: "/tenant/{id}/**" }
    once: { rate: 100/1h, paths: /**, condition: "header['Once'] != null" }
    once-late: { rate: 100/1h, paths: /**, condition: "header['Once'] != null", stage: after-security }
    cors: { rate: 1/1h, key: path, paths: ["/cors-*/**", "!/*/late/*"] }
    cors-late: { rate: 1/1h, key: path, paths: /cors-*/late/*, stage: after-security }
    closed: { rate: 0/1h, paths: /breaker/status/204, stage: after-security }
    live: { rate: 0/1h, paths: [/live-a/**, /live-b/**] }
  breakers:
    writes: { paths: /breaker/**, methods: POST, consecutive-failures: 2 }
    general: { paths: /nested/**, consecutive-failures: 3 }
    specific: { paths: /nested/status/*, consecutive-failures: 1 }
    endings: { paths: /endings/**, window: 100, minimum-calls: 100 }
