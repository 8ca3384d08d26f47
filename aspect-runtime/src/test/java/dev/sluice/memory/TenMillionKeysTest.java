package dev.sluice.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.Algorithm;
import dev.sluice.settings.Settings;
import dev.sluice.settings.Times;
import dev.sluice.store.Claim;
import dev.sluice.store.Quota;
import dev.sluice.store.Request;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.core.env.StandardEnvironment;

/** Runs in a JVM of its own, whose heap is the bound. */
@Tag("slow")
class TenMillionKeysTest {

    @Test
    void fitTheDefaultStoreIn300MegabytesAndSpareARefusedCaller() throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process flood = new ProcessBuilder(
                        java,
                        "-Xmx300m",
                        "-XX:+UseG1GC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Flood.class.getName())
                .redirectErrorStream(true)
                .start();
        assertThat(new String(flood.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                .endsWith("passed 1, bounded true");
    }

    static final class Flood {
        private Flood() {}

        public static void main(String[] arguments) {
            MemoryBudget budget = Settings.from(new StandardEnvironment())
                    .properties()
                    .memory()
                    .budget();
            MemoryStore store = new MemoryStore(Clock.systemUTC(), budget);

            Quota quota = new Quota("limit", Algorithm.SLIDING_WINDOW, Times.rate("1/1h"));
            Predicate<String> passes = key -> store.submit(Request.acquire(List.of(new Claim(quota, key, 1))))
                    .join()
                    .allowed();
            long passed = Stream.of("regular", "regular").filter(passes).count();
            for (int i = 0; i < 10_000_000; i++) {
                passed += passes.test(new UUID(i, i).toString()) ? 0 : 1;
                passed += i % 2_000_000 == 0 && passes.test("regular") ? 1 : 0;
            }
            System.out.print("passed " + passed + ", bounded " + (store.size() <= budget.keys()));
        }
    }
}
