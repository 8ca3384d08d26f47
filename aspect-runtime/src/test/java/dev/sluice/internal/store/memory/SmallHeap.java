package dev.sluice.internal.store.memory;

import dev.sluice.Limiter;
import dev.sluice.Limiters;
import dev.sluice.internal.entry.method.Applications;
import dev.sluice.internal.store.TestClock;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** An application with default settings, flooded with keys in a JVM of its own whose heap is the bound. */
public final class SmallHeap {
    private SmallHeap() {}

    /** Returns the end of what it printed: "survived" if a caller who was refused before the flood still is. */
    public static String flood(String... properties) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx96m",
                "-XX:+UseG1GC",
                "-XX:+ExitOnOutOfMemoryError",
                "-cp",
                System.getProperty("java.class.path"),
                SmallHeap.class.getName()));
        command.addAll(List.of(properties));
        Process flood = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(flood.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
        return output.substring(output.lastIndexOf('\n') + 1);
    }

    public static void main(String[] properties) {
        TestClock clock = new TestClock();
        Applications.with()
                .withBean(Clock.class, () -> clock)
                .withPropertyValues(properties)
                .withPropertyValues("sluice.limits.api.rate=100/1h")
                .run(context -> {
                    Limiter api = context.getBean(Limiters.class).get("api");
                    api.tryAcquire("regular", 100);
                    api.tryAcquire("regular");
                    for (int i = 0; i < 600_000; i++) {
                        api.tryAcquire(new UUID(i, i).toString());
                    }
                    // Each window fills up, one entry at a time.
                    for (int i = 0; i < 50_000 * 100; i++) {
                        api.tryAcquire("full" + i / 100);
                        clock.advance(1);
                    }
                    System.out.println(api.tryAcquire("regular").allowed() ? "forgot" : "survived");
                    Runtime.getRuntime().halt(0);
                });
    }
}
