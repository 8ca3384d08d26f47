package dev.sluice.examples.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.examples.App;
import dev.sluice.internal.redis.RedisServer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Ten minutes of callers who are never seen again. Nothing may keep growing. */
@Tag("long")
class SoakIT {

    private record Reading(int minute, long calls, long heapKb, long threads, long connections, long redisKb) {

        @Override
        public String toString() {
            return String.format(
                    Locale.ROOT,
                    "| %d | %,d | %,d | %d | %d | %,d |",
                    minute,
                    calls,
                    heapKb,
                    threads,
                    connections,
                    redisKb);
        }
    }

    @Test
    void everythingLevelsOff() throws IOException {
        Report report = new Report("soak", """
                | Minute | Calls | Live heap, kB | Threads | Redis connections | Redis memory, kB |
                |--:|--:|--:|--:|--:|--:|
                """);
        List<Reading> readings = new ArrayList<>();
        try (RedisServer redis = RedisServer.start();
                Gateways gateways = new Gateways("spring.data.redis.url=" + redis.url()).warm();
                Traffic traffic = Traffic.steady(gateways)) {
            App gateway = gateways.apps.get(0);
            for (int minute = 1; minute <= 10; minute++) {
                traffic.runFor(60);
                Result result = new Result("Soak", traffic.drain(), 0);
                assertThat(result.errors()).isZero();
                readings.add(report.add(new Reading(
                        minute,
                        result.calls().size(),
                        number(jcmd(gateway, "GC.class_histogram"), "Total +\\d+ +(\\d+)") / 1000,
                        jcmd(gateway, "Thread.print")
                                .lines()
                                .filter(line -> line.startsWith("\""))
                                .count(),
                        number(redis.cli("INFO"), "connected_clients:(\\d+)"),
                        number(redis.cli("INFO"), "used_memory:(\\d+)") / 1000)));
            }
        }
        Reading early = readings.get(2);
        Reading last = readings.get(9);
        assertThat(last.heapKb).isLessThan(early.heapKb + 1000);
        assertThat(last.threads).isLessThanOrEqualTo(early.threads);
        assertThat(last.connections).isLessThanOrEqualTo(early.connections);
        assertThat(last.redisKb).isLessThan(early.redisKb * 5 / 4);
    }

    private static String jcmd(App app, String command) throws IOException {
        String program = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        Process process = new ProcessBuilder(program, String.valueOf(app.pid()), command).start();
        return new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    }

    private static long number(String text, String pattern) {
        return Long.parseLong(Pattern.compile(pattern)
                .matcher(text)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1));
    }
}
