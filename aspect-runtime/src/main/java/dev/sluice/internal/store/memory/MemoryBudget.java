package dev.sluice.internal.store.memory;

/** The most bytes, and the most keys, that a cache of usage may hold. */
public record MemoryBudget(long bytes, long keys) {
    /** An upper bound on the bytes of one entry. */
    private static final int LARGEST_ENTRY = 8192;

    public MemoryBudget {
        bytes = Math.min(bytes, keys * LARGEST_ENTRY);
    }

    /** A budget with the default size in bytes: a fifth of the heap. */
    public static MemoryBudget ofKeys(long keys) {
        return new MemoryBudget(Runtime.getRuntime().maxMemory() / 5, keys);
    }

    public MemoryBudget tenths(int tenths) {
        return new MemoryBudget(bytes / 10 * tenths, Math.max(1, keys * tenths / 10));
    }

    /** An entry's weight against {@link #bytes}: at least bytes / keys, so that one bound also limits the keys. */
    public int weigh(int entryBytes) {
        return (int) Math.max(entryBytes, bytes / Math.max(1, keys));
    }
}
