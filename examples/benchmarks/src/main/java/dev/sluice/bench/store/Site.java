package dev.sluice.bench.store;

/** Where a workload's Redis is. */
enum Site {
    LOOPBACK,
    ONE_MS_AWAY,
    FOUR_MS_AWAY,
    CLUSTER
}
