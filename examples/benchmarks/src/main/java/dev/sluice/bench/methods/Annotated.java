package dev.sluice.bench.methods;

import dev.sluice.bench.harness.Contender;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import org.springframework.context.ConfigurableApplicationContext;

/** One library's application, and its method for each workload that it can do. */
record Annotated(String name, ConfigurableApplicationContext context, Map<String, Function<String, Object>> methods)
        implements Contender {

    static final String KEYED = "Keyed limit";
    static final String EXPRESSION = "Keyed by an expression";
    static final String BOTH = "Limit and breaker";
    static final String MONO = "Limit and breaker, `Mono`";
    static final String STAGE = "Limit and breaker, `CompletionStage`";

    /** @param strict a method whose limit is five calls an hour, which shows that the annotations are in force */
    Annotated checked(Function<String, Object> strict) {
        int passed = 0;
        for (int call = 0; call < 9; call++) {
            passed += CompletableFuture.supplyAsync(() -> strict.apply("user"))
                    .handle((value, refusal) -> refusal == null ? 1 : 0)
                    .join();
        }
        if (passed != 5) {
            throw new IllegalStateException(name + " admitted " + passed + " calls, not 5");
        }
        return this;
    }

    /** @param failing a method behind a breaker, which throws if it runs */
    Annotated tripped(Consumer<Runnable> failing) {
        AtomicInteger runs = new AtomicInteger();
        for (int call = 0; call < 200; call++) {
            CompletableFuture.runAsync(() -> failing.accept(runs::incrementAndGet))
                    .exceptionally(failure -> null)
                    .join();
        }
        if (runs.get() == 200) {
            throw new IllegalStateException("The breaker of " + name + " did not open");
        }
        return this;
    }

    @Override
    public void close() {
        context.close();
    }
}
