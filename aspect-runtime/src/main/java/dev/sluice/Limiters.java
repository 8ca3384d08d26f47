package dev.sluice;

/** Gives access to the application's limits without annotations. Inject it as a bean. */
public interface Limiters {

    /**
     * Returns the limiter for a limit in properties or an annotation. It shares quotas with every use of that name.
     *
     * @throws IllegalArgumentException if no limit has that name
     */
    Limiter get(String name);

    /** Clears all usage (on Redis, for every instance), forgets this instance's calls in progress and closes its breakers. Useful between tests. */
    void resetAll();
}
