package dev.sluice.internal.redis.simulation;

import static dev.sluice.internal.redis.simulation.Model.SETTLED;
import static dev.sluice.internal.redis.simulation.Rule.SECOND;

import dev.sluice.internal.redis.simulation.History.Answer;
import dev.sluice.internal.redis.simulation.History.Event;
import dev.sluice.internal.redis.simulation.History.Kind;
import dev.sluice.internal.redis.simulation.History.Outage;
import dev.sluice.internal.redis.simulation.Network.Fault;
import java.util.stream.Stream;

/** The part of the {@link Model} for {@code concurrent}. */
record Slots(History history, int instances, boolean sharded) {
    /** By this long after an outage, a slot whose release was lost is free again. */
    private static final long FREED = 10 * SECOND;

    /** By this long after an outage, Redis knows of every call in progress. */
    private static final long RECORDED = 3 * SECOND;

    /** What is wrong with admitting this call, or null. */
    String excess(Account account, Event call) {
        Outage outage = history.outage(call);
        if (account.rule.concurrent == 0 || (outage != null && account.rule.onFailure.equals("allow"))) {
            return null;
        }
        // Of calls that overlap, any may have been the last to take its slot.
        int cap = calls(account)
                .filter(other -> other.start <= call.end && other.end >= call.start)
                .mapToInt(other -> account.ask(other).slots())
                .max()
                .orElseThrow();
        boolean alone = outage != null
                && outage.fault() == Fault.AWAY
                && call.start > outage.start()
                && call.end < outage.mended();
        long running = calls(account)
                .filter(other -> other.answer == Answer.ADMITTED && other.end <= call.end && other.released > call.end)
                .filter(other -> other == call
                        || (other.instance == call.instance && !account.rule.onFailure.equals("allow"))
                        || isRecorded(other, call))
                .count();
        return running > (alone ? share(cap) : cap)
                ? "it made " + running + " calls in progress under " + account.rule.name
                : null;
    }

    private boolean isRecorded(Event other, Event call) {
        return history.outages.stream()
                .noneMatch(outage -> outage.start() <= call.end + SETTLED
                        && outage.recovered() >= other.start
                        && outage.recovered() + RECORDED >= call.start);
    }

    /** Whether the call may have found no free slot. */
    boolean mayRefuse(Account account, Event call) {
        if (account.rule.concurrent == 0) {
            return false;
        }
        // A request whose reply was lost may have taken a slot that nobody knows of.
        if (history.outages.stream()
                .anyMatch(outage -> outage.losesReplies()
                        && outage.start() <= call.end + SETTLED
                        && outage.recovered() + FREED >= call.start)) {
            return true;
        }
        int cap = account.ask(call).slots();
        long held = calls(account)
                .filter(other -> other != call && other.start <= call.end && mayHoldUntil(other) >= call.start)
                .count();
        return held >= (history.outage(call) == null ? cap : share(cap));
    }

    private long mayHoldUntil(Event call) {
        boolean waits = call.asks.keySet().stream().anyMatch(rule -> rule.maxWait > 0);
        if (call.answer == Answer.OVER_LIMIT && !waits && !sharded && history.outage(call) == null) {
            return Long.MIN_VALUE;
        }
        long end = Math.max(call.end, call.released) + SETTLED;
        // A release that is made during an outage reaches Redis after it.
        return history.outages.stream()
                .filter(outage -> outage.start() <= end && outage.recovered() >= call.start)
                .mapToLong(outage -> outage.recovered() + SETTLED)
                .reduce(end, Math::max);
    }

    private int share(int cap) {
        return (cap + instances - 1) / instances;
    }

    private static Stream<Event> calls(Account account) {
        return account.events.stream().filter(event -> event.kind == Kind.CALL);
    }
}
