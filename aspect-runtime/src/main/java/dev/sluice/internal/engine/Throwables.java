package dev.sluice.internal.engine;

import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Walks the causes of exceptions. */
public final class Throwables {

    private static final int DEEPEST_CAUSE = 16;

    /** Packages whose exceptions are taken to be mere wrappers of their cause. */
    private static final Pattern WRAPPERS = Pattern.compile("(org\\.springframework|feign|reactor|io\\.reactivex"
            + "|io\\.smallrye|io\\.github\\.resilience4j|com\\.google\\.common|jakarta|javax"
            + "|java\\.(lang\\.reflect|util\\.concurrent))\\..*");

    private Throwables() {}

    public static Stream<Throwable> causes(@Nullable Throwable exception) {
        return Stream.iterate(exception, Objects::nonNull, Throwable::getCause).limit(DEEPEST_CAUSE);
    }

    /** The exception and, while each is a mere wrapper, its cause. An application's own exception is no wrapper. */
    public static Stream<Throwable> unwrapped(Throwable exception) {
        return Stream.iterate(exception, Objects::nonNull, outer -> isWrapper(outer) ? outer.getCause() : null)
                .limit(DEEPEST_CAUSE);
    }

    /** The exception that a future failed with, without the wrappers that futures add. */
    public static Throwable futureCause(Throwable exception) {
        boolean wrapper = exception instanceof CompletionException || exception instanceof ExecutionException;
        return wrapper && exception.getCause() != null ? futureCause(exception.getCause()) : exception;
    }

    private static boolean isWrapper(Throwable exception) {
        String type = exception.getClass().getName();
        return WRAPPERS.matcher(type).matches()
                || (type.startsWith("java.")
                        && String.valueOf(exception.getCause()).equals(exception.getMessage()));
    }
}
