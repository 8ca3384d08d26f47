package dev.sluice.examples;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One run of a scenario on one stage. It checks each answer, and keeps a transcript to compare with the others'. */
final class Play {

    private static final List<String> COMPARED = List.of(
            "Content-Type",
            "Retry-After",
            "RateLimit",
            "RateLimit-Policy",
            "X-RateLimit-Limit",
            "X-RateLimit-Remaining",
            "X-RateLimit-Reset",
            "Sluice-Refused");

    private static final Pattern COUNTDOWN = Pattern.compile("(Retry-After: |Reset: |;a=\\d+;w=)(\\d+)");

    private final Stage stage;
    private final List<String> transcript = new ArrayList<>();
    private Reply last;

    Play(Stage stage) {
        this.stage = stage;
    }

    Request get(String path) {
        return stage.app().get(path);
    }

    Request post(String path) {
        return stage.app().post(path);
    }

    /** Sends the request once for each status. The checks that are chained to this are of the last answer. */
    Play expect(Request request, int... statuses) {
        for (int status : statuses) {
            last = request.send();
            transcript.add(describe(last));
            assertThat(last.status())
                    .as("%s on %s, after %s", request, stage, transcript)
                    .isEqualTo(status);
        }
        return this;
    }

    /** Sends requests side by side, for so many answers of each status. Chained checks are of the highest status. */
    Play expectAtOnce(Request request, Map<Integer, Integer> counts) {
        List<CompletableFuture<Reply>> sent = Stream.generate(
                        () -> CompletableFuture.supplyAsync(request::send, task -> new Thread(task).start()))
                .limit(counts.values().stream().mapToInt(Integer::intValue).sum())
                .toList();
        List<Reply> replies = sent.stream()
                .map(CompletableFuture::join)
                .sorted(comparingInt(Reply::status))
                .toList();
        replies.forEach(reply -> transcript.add(describe(reply)));
        last = replies.get(replies.size() - 1);
        Map<Integer, Integer> seen = replies.stream().collect(toMap(Reply::status, reply -> 1, Integer::sum));
        assertThat(seen).as("%s on %s", request, stage).isEqualTo(counts);
        return this;
    }

    /** As {@link #expect}, but left out of the comparison: what is left of a bucket that refills each second varies. */
    Play check(Request request, int... statuses) {
        int compared = transcript.size();
        expect(request, statuses);
        transcript.subList(compared, transcript.size()).clear();
        return this;
    }

    /** Repeats the request until it gets this status. What is left of a quota by then varies, so it is not compared. */
    Play eventually(Request request, int status) {
        last = await(request + " on " + stage).until(request::send, reply -> reply.status() == status);
        return this;
    }

    /** Repeats the request, which must be refused every time, until it is told to wait for the whole block. */
    void refusedUntilBlocked(Request request, Duration block) {
        await(request + " on " + stage).until(() -> {
            last = request.send();
            assertThat(last.status()).as("%s on %s", request, stage).isEqualTo(429);
            return last.retryAfter() > block.minusMinutes(1).toSeconds();
        });
    }

    Play retriesAt(Instant time) {
        assertThat(Instant.now().plusSeconds(last.retryAfter()))
                .as("the time to retry on %s", stage)
                .isBetween(time.minusSeconds(30), time.plusSeconds(30));
        return this;
    }

    /** Leaves the countdowns so far out of the comparison: to a fixed time, even their minutes differ among stages. */
    void forgetCountdowns() {
        transcript.replaceAll(line -> COUNTDOWN.matcher(line).replaceAll("$1"));
    }

    /** An empty value stands for no such header. */
    Play header(String name, String value) {
        assertThat(last.header(name)).as("%s on %s", name, stage).isEqualTo(value);
        return this;
    }

    Play body(String text) {
        assertThat(last.body()).as("the body on %s", stage).isEqualTo(text);
        return this;
    }

    Play violates(String limit) {
        assertThat(last.body()).as("the body on %s", stage).contains("\"violated-policies\":[\"" + limit + "\"]");
        return this;
    }

    void takesAtLeast(Duration least, Runnable steps) {
        long start = System.nanoTime();
        steps.run();
        assertThat(Duration.ofNanos(System.nanoTime() - start))
                .as("the time on %s", stage)
                .isGreaterThanOrEqualTo(least);
    }

    List<String> transcript() {
        return transcript;
    }

    /** Countdowns are rounded up to minutes, since no two stages are asked in the same instant. */
    private static String describe(Reply reply) {
        var text = new StringBuilder("\n" + reply.status());
        // Whether a text's charset is spelt out is the web server's choice.
        COMPARED.forEach(
                name -> text.append(" | " + name + ": " + reply.header(name).replace(";charset=UTF-8", "")));
        return COUNTDOWN.matcher(text).replaceAll(time -> "$1" + (Long.parseLong(time.group(2)) + 59) / 60 + "m")
                + " | " + reply.body();
    }
}
