package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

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

    /** Repeats the request until it gets this status. What is left of a quota by then varies, so it is not compared. */
    Play eventually(Request request, int status) {
        last = await(request + " on " + stage).until(request::send, reply -> reply.status() == status);
        return this;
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
