package dev.sluice.internal.redis;

import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Scheduler;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Whether Redis decides a lane's calls. While UP it does. The lane goes DOWN when a batch fails or is late, or when
 * calls queue for too long; the standby then decides at once. While READ_ONLY the standby decides too, after a look at
 * what Redis has. A probe that writes, and is answered in time, brings the lane UP again. The lane's lock guards it.
 */
final class SenderHealth {
    /** Within so many ticks, an answer is quick. */
    static final int QUICK_TICKS = 2;

    private static final long PROBE_INTERVAL = Micros.SECOND / 4;

    /** An overloaded Redis answers within the timeout too, so for this long afterwards a probe must be quick. */
    private static final long AFTER_OVERLOAD = 5 * Micros.SECOND;

    /** Other instances notice Redis's return within this time. Until then Redis lacks what they charged. */
    private static final long FLEET_RETURN = Micros.SECOND;

    enum State {
        UP,
        READ_ONLY,
        DOWN
    }

    private final Scheduler scheduler;
    private final IntSupplier instances;
    private volatile State state = State.DOWN;
    private boolean probing;
    private long nextProbe;
    private long quickUntil;
    private long sharesUntil;

    SenderHealth(Scheduler scheduler, IntSupplier instances) {
        this.scheduler = scheduler;
        this.instances = instances;
        this.nextProbe = scheduler.now();
        this.quickUntil = nextProbe;
    }

    /** Any thread may ask. */
    State state() {
        return state;
    }

    void failed(boolean readable) {
        state = readable ? State.READ_ONLY : State.DOWN;
    }

    void overloaded() {
        quickUntil = scheduler.now() + AFTER_OVERLOAD;
    }

    boolean isProbing() {
        return probing;
    }

    /** True if a probe is due, which the caller must then send. */
    boolean startProbe() {
        if (state == State.UP || probing || scheduler.now() - nextProbe < 0) {
            return false;
        }
        probing = true;
        nextProbe = scheduler.now() + PROBE_INTERVAL;
        return true;
    }

    void probed(long ticks, @Nullable Throwable failure) {
        probing = false;
        long now = scheduler.now();
        // A Redis that answers, but slowly, would only take the lane down again.
        boolean inTime = ticks <= (now - quickUntil < 0 ? QUICK_TICKS : BatchSender.TICKS_PER_TIMEOUT);
        if (inTime && failure == null) {
            state = State.UP;
            sharesUntil = now + (instances.getAsInt() > 1 ? FLEET_RETURN : 0);
        } else {
            failed(inTime && failure != null && ScriptFailure.of(failure) == ScriptFailure.CANNOT_WRITE);
        }
    }

    /** Whether the lane has only just come up, so that accounts with a share stay on it. */
    boolean keepsShares() {
        return scheduler.now() - sharesUntil < 0;
    }
}
