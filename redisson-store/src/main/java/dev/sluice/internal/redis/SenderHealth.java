package dev.sluice.internal.redis;

import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Scheduler;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Whether Redis decides a sender's calls. While UP it does. A failed or late batch, or too long a queue, makes the
 * sender DOWN, and the outage store decides. If Redis only refuses writes, the sender is READ_ONLY: the outage store
 * decides after a peek at Redis. A sender starts DOWN, and goes UP when a probe's write succeeds in time. The
 * {@link BatchSender}'s lock guards this class, except that any thread may read {@link #state()}.
 */
final class SenderHealth {
    static final int QUICK_TICKS = 2;

    private static final long PROBE_INTERVAL = Micros.SECOND / 4;

    /** For this long after an overload a probe must be quick, since an overloaded Redis also meets the timeout. */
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

    /** Returns true if a probe is due, which the sender must then send. */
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
        // A Redis that responds slowly would only take the sender down again.
        boolean inTime = ticks <= (now - quickUntil < 0 ? QUICK_TICKS : BatchSender.TICKS_PER_TIMEOUT);
        if (inTime && failure == null) {
            state = State.UP;
            sharesUntil = now + (instances.getAsInt() > 1 ? FLEET_RETURN : 0);
        } else {
            failed(inTime && failure != null && ScriptFailure.of(failure) == ScriptFailure.CANNOT_WRITE);
        }
    }

    /** Whether the sender has only just come up, so that the outage store still decides keys that have a share. */
    boolean keepsShares() {
        return scheduler.now() - sharesUntil < 0;
    }
}
