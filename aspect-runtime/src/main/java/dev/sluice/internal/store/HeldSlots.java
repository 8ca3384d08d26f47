package dev.sluice.internal.store;

import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The receipt of a charge that came with a slot, a mark or both; see {@link ConcurrencyStore}. Each is released at most
 * once, from any thread. A release does not wait, since the store applies requests in order.
 */
public final class HeldSlots implements Receipt {

    static final HeldSlots NONE = new HeldSlots(request -> {}, Receipt.NONE, null, null);

    /** The receipt for the charge's own permits. */
    final Receipt permits;

    private final Consumer<StoreRequest> store;
    private final AtomicReference<@Nullable StoreRequest> slot;
    private final AtomicReference<@Nullable StoreRequest> mark;

    /** {@code slot} and {@code mark} are the refunds that release them, or null for what the charge does not hold. */
    HeldSlots(Consumer<StoreRequest> store, Receipt permits, @Nullable StoreRequest slot, @Nullable StoreRequest mark) {
        this.store = store;
        this.permits = permits;
        this.slot = new AtomicReference<>(slot);
        this.mark = new AtomicReference<>(mark);
    }

    public void releaseSlot() {
        release(slot);
    }

    public void releaseMark() {
        release(mark);
    }

    public void releaseAll() {
        releaseSlot();
        releaseMark();
    }

    private void release(AtomicReference<@Nullable StoreRequest> held) {
        StoreRequest refund = held.get();
        if (refund != null && held.compareAndSet(refund, null)) {
            store.accept(refund);
        }
    }
}
