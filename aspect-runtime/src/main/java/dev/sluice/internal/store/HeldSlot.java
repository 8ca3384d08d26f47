package dev.sluice.internal.store;

import java.util.concurrent.atomic.AtomicBoolean;

/** A place among the calls in progress for one key. A call holds it from its admission until it is released. */
final class HeldSlot {

    private final Store store;
    private final StoreRequest refund;
    private final AtomicBoolean released = new AtomicBoolean();

    HeldSlot(Store store, Charge charge, Receipt receipt) {
        this.store = store;
        this.refund = StoreRequest.refund(charge, receipt);
    }

    /** Only the first call has an effect. It does not wait, since the store applies requests in order. */
    void release() {
        if (!released.getAndSet(true)) {
            var unused = store.submit(refund);
        }
    }
}
