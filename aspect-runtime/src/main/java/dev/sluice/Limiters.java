package dev.sluice;

/** The limits of the application, for plain code. Inject it as a bean. */
public interface Limiters {

    /**
     * The limit of this name, from properties or an annotation. It shares its quotas with every other use of the name.
     *
     * @throws IllegalArgumentException if there is none
     */
    Limiter get(String name);

    /** Forgets every key's usage and closes every breaker, as between tests. On Redis, that is for all instances. */
    void resetAll();
}
