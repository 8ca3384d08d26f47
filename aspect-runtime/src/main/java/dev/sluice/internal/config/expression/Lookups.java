package dev.sluice.internal.config.expression;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Waits for the value of an expression that may give a {@code Mono} or a {@code CompletionStage}. */
final class Lookups {

    private static final @Nullable Method MONO_TO_FUTURE =
            ClassUtils.isPresent("reactor.core.publisher.Mono", Lookups.class.getClassLoader())
                    ? ClassUtils.getMethod(
                            ClassUtils.resolveClassName("reactor.core.publisher.Mono", Lookups.class.getClassLoader()),
                            "toFuture")
                    : null;

    private Lookups() {}

    /** The future completes at once if the value is neither. */
    static <T> CompletableFuture<@Nullable T> of(
            Call call, @Nullable Object value, Function<@Nullable Object, @Nullable T> reader) {
        if (value != null
                && MONO_TO_FUTURE != null
                && MONO_TO_FUTURE.getDeclaringClass().isInstance(value)) {
            CompletableFuture<?> subscription = (CompletableFuture<?>) requireNonNull(ReflectionUtils.invokeMethod(
                    MONO_TO_FUTURE, call.inContext().apply(value)));
            CompletableFuture<@Nullable T> read = subscription.thenApply(reader);
            // Unsubscribe when the call stops waiting. A CompletionStage may be shared, so is never cancelled.
            var unused = read.whenComplete((known, failure) -> subscription.cancel(false));
            return read;
        }
        return value instanceof CompletionStage<?> later
                ? later.toCompletableFuture().thenApply(reader)
                : CompletableFuture.completedFuture(reader.apply(value));
    }
}
