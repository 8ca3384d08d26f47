package dev.sluice.bench.plot;

import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.Verdict;
import dev.sluice.internal.store.memory.MemoryBudget;
import dev.sluice.internal.store.memory.MemoryStore;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;

/** What the real store makes of some calls, on a clock that jumps from each to the next. Times are in milliseconds. */
record Replay(List<Call> calls) {

    record Call(long arrival, boolean allowed, long delay) {

        long start() {
            return arrival + delay;
        }
    }

    static Replay of(Quota quota, long[] arrivals) {
        var clock = new SetClock();
        var store = new MemoryStore(clock, MemoryBudget.ofKeys(100));
        StoreRequest request = StoreRequest.acquire(List.of(new Charge(quota, "caller", 1)));
        List<Call> calls = new ArrayList<>();
        for (long arrival : arrivals) {
            clock.now = SetClock.START.plusMillis(arrival);
            Verdict verdict = store.submit(request).join();
            calls.add(new Call(arrival, verdict.allowed(), verdict.turn() / 1000));
        }
        return new Replay(calls);
    }

    List<Call> admitted() {
        return calls.stream().filter(Call::allowed).toList();
    }

    List<Call> refused() {
        return calls.stream().filter(call -> !call.allowed()).toList();
    }

    long longestDelay() {
        return admitted().stream().mapToLong(Call::delay).max().orElse(0);
    }

    /** The most calls that start in any span of this length. */
    long peak(long span) {
        return admitted().stream()
                .mapToLong(first -> startsBetween(first.start(), first.start() + span))
                .max()
                .orElse(0);
    }

    private long startsBetween(long from, long until) {
        return admitted().stream()
                .filter(call -> call.start() >= from && call.start() < until)
                .count();
    }

    private static final class SetClock extends Clock {

        /** On a whole second, so that fixed windows begin at the plot's grid lines. */
        static final Instant START = Instant.parse("2025-01-01T00:00:00Z");

        private volatile Instant now = START;

        @Override
        public Instant instant() {
            return now;
        }

        @Override
        public ZoneId getZone() {
            return ZoneOffset.UTC;
        }

        @Override
        public Clock withZone(ZoneId zone) {
            throw new UnsupportedOperationException();
        }
    }
}
