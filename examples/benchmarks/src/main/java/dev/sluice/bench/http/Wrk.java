package dev.sluice.bench.http;

import dev.sluice.internal.redis.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What wrk saw, over 64 connections. */
record Wrk(long calls, long refused, double seconds, double p99Millis) {

    /** Goes round so many values of the header {@code X-Key}. */
    private static final String SCRIPT = """
            local requests, sent = {}, 0
            function init(args)
              for key = 1, tonumber(args[1]) do requests[key] = wrk.format(nil, nil, { ['X-Key'] = 'user-' .. key }) end
            end
            function request()
              sent = sent % #requests + 1
              return requests[sent]
            end
            function done(summary, latency)
              local errors = summary.errors
              print('\\nresult', summary.requests, errors.status, summary.duration, latency:percentile(99),
                errors.connect + errors.read + errors.write)
            end
            """;

    static Wrk run(String url, int keys, Duration length) {
        try {
            Path script = Files.writeString(Path.of("examples/benchmarks/target/wrk.lua"), SCRIPT);
            Process wrk = new ProcessBuilder(
                            "wrk",
                            "-t1",
                            "-c64",
                            "-d" + length.toSeconds(),
                            "-s",
                            script.toString(),
                            url,
                            "--",
                            String.valueOf(keys))
                    .redirectErrorStream(true)
                    .start();
            String output = new String(wrk.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            long[] figures = output.lines()
                    .filter(line -> line.startsWith("result"))
                    .flatMap(line -> Stream.of(line.split("\t", -1)).skip(1))
                    .mapToLong(Long::parseLong)
                    .toArray();
            if (figures.length == 0 || figures[4] > 0) {
                throw new IllegalStateException(output);
            }
            return new Wrk(figures[0], figures[1], figures[2] / 1e6, figures[3] / 1e3);
        } catch (IOException e) {
            throw new UncheckedIOException("This race needs wrk on the PATH", e);
        }
    }

    /** Throws unless so many passed. */
    Wrk admitted(long least, long most) {
        if (calls - refused < Math.min(least, calls) || calls - refused > most) {
            throw new IllegalStateException(least + " to " + most + " calls should have passed: " + this);
        }
        return this;
    }

    Wrk allAdmitted() {
        return admitted(calls, calls);
    }

    /** Throws unless the limit was decided there. The gateway's own lets every call through when Redis fails. */
    void leftKeysIn(RedisServer redis) {
        if (Long.parseLong(redis.cli("DBSIZE")) < 1000) {
            throw new IllegalStateException("Redis did not decide " + this);
        }
    }

    /** Throws unless more of the same calls get 429, since wrk counts all errors alike. */
    static void requireTooManyRequests(String url) {
        HttpClient client = HttpClient.newHttpClient();
        var request = HttpRequest.newBuilder(URI.create(url))
                .header("X-Key", "user-1")
                .version(HttpClient.Version.HTTP_1_1)
                .build();
        Set<Integer> statuses = Stream.generate(() -> client.sendAsync(request, HttpResponse.BodyHandlers.discarding())
                        .join()
                        .statusCode())
                .limit(50)
                .filter(status -> status != 200)
                .collect(Collectors.toSet());
        if (!statuses.equals(Set.of(429))) {
            throw new IllegalStateException("A flood was answered with " + statuses);
        }
    }

    /** The machine's time for each call. */
    double micros() {
        return seconds * 1e6 / calls;
    }
}
