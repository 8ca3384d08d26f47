package dev.sluice.internal.redis.simulation;

import static dev.sluice.internal.redis.simulation.Rule.SECOND;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What the docs promise of one leased limit on one key, in none of Sluice's code. Times are in microseconds. */
record LeaseModel(String algo, long count, long period, long trip) {

    /** A call. It passed or was refused at its end, and then {@code kept} permits stayed charged. */
    static final class Call {
        long start;
        long end = Long.MAX_VALUE / 2;
        long cost;
        long kept;
        boolean passed;
        String user;

        @Override
        public String toString() {
            return "the call of " + user + " for " + cost + " from " + start + " to " + end;
        }
    }

    /** How much later than without leases a permit may come back. */
    long lag() {
        return Math.min(SECOND / 10, period / 20);
    }

    /** The most permits that one instance can have on lease: two leases, with what each is charged besides. */
    long leasedByOne() {
        return count / 4;
    }

    /** A span in which more calls passed than the algorithm allows. */
    Optional<String> excess(List<Call> calls) {
        List<Call> passed = calls.stream().filter(call -> call.passed).toList();
        return switch (algo) {
            case "sliding-window" -> slidingExcess(passed);
            case "fixed-window" -> fixedExcess(passed);
            default -> bucketExcess(passed);
        };
    }

    /** A call lies wholly in the spans that begin after its end less a period, and no later than its start. */
    private Optional<String> slidingExcess(List<Call> passed) {
        Map<Long, Long> changes = new TreeMap<>();
        for (Call call : passed) {
            if (call.end - period < call.start) {
                changes.merge(call.end - period + 1, call.kept, Long::sum);
                changes.merge(call.start + 1, -call.kept, Long::sum);
            }
        }
        long inSpan = 0;
        for (Map.Entry<Long, Long> change : changes.entrySet()) {
            inSpan += change.getValue();
            if (inSpan > count) {
                return Optional.of(inSpan + " passed in the period from " + change.getKey());
            }
        }
        return Optional.empty();
    }

    private Optional<String> fixedExcess(List<Call> passed) {
        Map<Long, Long> windows = new HashMap<>();
        passed.stream()
                .filter(call -> call.start / period == call.end / period)
                .forEach(call -> windows.merge(call.start / period, call.kept, Long::sum));
        return windows.entrySet().stream()
                .filter(window -> window.getValue() > count)
                .map(window -> window.getValue() + " passed in window " + window.getKey())
                .findFirst();
    }

    /** Leaves out the calls that waited, whose moment is not known to within a trip. */
    private Optional<String> bucketExcess(List<Call> passed) {
        double level = 0;
        long last = 0;
        for (Call call : passed.stream()
                .filter(call -> call.end - call.start <= trip)
                .sorted(Comparator.comparingLong(call -> call.end))
                .toList()) {
            level = Math.max(0, level - refill(call.end - last)) + call.kept;
            last = call.end;
            if (level > count + refill(trip) + 1e-6) {
                return Optional.of("the bucket held " + level + " after " + call);
            }
        }
        return Optional.empty();
    }

    private double refill(long time) {
        return (double) time * count / period;
    }

    /**
     * The most that can have been in use while this call was decided, had each permit come back as late as allowed.
     *
     * @param calls in the order of their starts
     */
    double mostInUse(List<Call> calls, Call refused) {
        double used = 0;
        long last = 0;
        double recent = 0;
        for (Call call : calls) {
            if (call.start > refused.end) {
                break;
            }
            // A refund takes up to a second to be seen. A call in flight may hold permits that it then gives back.
            boolean settled = call.end + 2 * SECOND < refused.start;
            long permits = call.equals(refused)
                    ? 0
                    : !call.passed
                            ? call.end + 2 * trip >= refused.start ? call.cost : 0
                            : settled && !algo.equals("token-bucket") ? call.kept : call.cost;
            long dated = call.end + lag();
            if (algo.equals("sliding-window")) {
                used += dated + period + period / 100 > refused.start ? permits : 0;
            } else if (algo.equals("fixed-window")) {
                used += call.end / period >= refused.start / period ? permits : 0;
            } else if (dated >= refused.start) {
                recent += permits;
            } else if (permits > 0) {
                used = Math.max(0, used - refill(Math.max(0, dated - last))) + permits;
                last = Math.max(last, dated);
            }
        }
        return algo.equals("token-bucket")
                ? Math.ceil(Math.max(0, used - refill(refused.start - last)) + recent)
                : used;
    }
}
