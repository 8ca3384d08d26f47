package dev.sluice.internal.store.memory;

/** How much a cache of usage may hold: so many bytes, and so many keys. */
public record MemoryBudget(long bytes, long keys) {
    /** More than any key takes. */
    private static final int LARGEST_ENTRY = 8192;

    public MemoryBudget {
        bytes = Math.min(bytes, keys * LARGEST_ENTRY);
    }

    /** With the default size: a fifth of the heap. */
    public static MemoryBudget ofKeys(long keys) {
        return new MemoryBudget(Runtime.getRuntime().maxMemory() / 5, keys);
    }

    /** So many tenths of it. */
    public MemoryBudget tenths(int tenths) {
        return new MemoryBudget(bytes / 10 * tenths, Math.max(1, keys * tenths / 10));
    }

    /** An entry's weight against {@link #bytes}. A small entry weighs more, so that the keys stay bounded too. */
    public int weigh(int entryBytes) {
        return (int) Math.max(entryBytes, bytes / Math.max(1, keys));
    }
}
