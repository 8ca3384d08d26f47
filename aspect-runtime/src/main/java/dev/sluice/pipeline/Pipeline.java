package dev.sluice.pipeline;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.store.Claim;
import dev.sluice.store.Store;
import java.util.ArrayList;
import java.util.List;

/** Where every call begins, whatever it came through. */
public final class Pipeline {

    private final Store store;
    private final WaitingRoom waitingRoom;

    public Pipeline(Store store, WaitingRoom waitingRoom) {
        this.store = store;
        this.waitingRoom = waitingRoom;
    }

    /**
     * Evaluates the call's expressions on this thread and asks the store.
     *
     * @param blocking whether a thread will be held while the attempt is undecided
     */
    public Attempt begin(Guard guard, Call call, boolean blocking) {
        List<Limit> limits = new ArrayList<>(guard.limits().size());
        List<Claim> claims = new ArrayList<>(guard.limits().size());
        for (Limit limit : guard.limits()) {
            if (!call.caller().hasPaid(limit)) {
                limits.add(limit);
                claims.add(
                        new Claim(limit.quota(), requireNonNullElse(limit.key().apply(call), ""), 1));
            }
        }
        return new Attempt(guard, call, limits, claims, waitingRoom.acquire(store, claims, blocking));
    }
}
