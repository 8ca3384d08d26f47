package dev.sluice.bench.plot;

import com.google.errorprone.annotations.FormatMethod;
import dev.sluice.annotation.Algorithm;
import dev.sluice.bench.plot.Replay.Call;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Rate;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;

/** Draws one row for each algorithm, with a mark for each call. */
public final class AlgorithmPlot {

    private static final Rate RATE = new Rate(10, Micros.SECOND);
    private static final int SECONDS = 6;

    /** A burst across a window's boundary, a lull within the rate, then a steady flood. */
    private static final long[] ARRIVALS = LongStream.concat(
                    arrivals(700, 1300, 25), LongStream.concat(arrivals(2400, 3400, 250), arrivals(3500, 5000, 40)))
            .toArray();

    private static final List<Algorithm> ALGORITHMS =
            List.of(Algorithm.SLIDING_WINDOW, Algorithm.TOKEN_BUCKET, Algorithm.FIXED_WINDOW, Algorithm.LEAKY_BUCKET);

    private static final int WIDTH = 960;
    private static final int HEIGHT = 530;
    private static final int LEFT = 170;
    private static final int RIGHT = 930;
    private static final int TOP = 150;
    private static final int ROW = 84;

    // These stay apart for colour-blind readers, and position says the same thing again.
    private static final String RUNS = "#0072b2";
    private static final String DELAYED = "#009e73";
    private static final String REFUSED = "#d55e00";
    private static final String INK = "#1f2328";
    private static final String GREY = "#59636e";

    private final StringBuilder svg = new StringBuilder();

    private AlgorithmPlot() {}

    /** Writes the picture, and returns its figures as a Markdown table. */
    public static String write(Path file) {
        var plot = new AlgorithmPlot();
        var table = new StringBuilder("""
                | Algorithm | Admitted | Refused | Most started in any second | Longest delay |
                |---|---|---|---|---|
                """);
        plot.frame();
        for (int i = 0; i < ALGORITHMS.size(); i++) {
            Algorithm algorithm = ALGORITHMS.get(i);
            Replay replay = Replay.of(new Quota("plot", algorithm, RATE), ARRIVALS);
            plot.row(TOP + i * ROW, title(algorithm), replay);
            table.append(String.format(
                    Locale.ROOT,
                    "| %s | %d | %d | %d | %d ms |\n",
                    title(algorithm),
                    replay.admitted().size(),
                    replay.refused().size(),
                    replay.peak(1000),
                    replay.longestDelay()));
        }
        try {
            Files.writeString(file, plot.svg + "</svg>\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return table.toString();
    }

    private static LongStream arrivals(long from, long until, long gap) {
        return LongStream.iterate(from, time -> time < until, time -> time + gap);
    }

    private static String title(Algorithm algorithm) {
        String name = algorithm.name().replace('_', ' ');
        return name.charAt(0) + name.substring(1).toLowerCase(Locale.ROOT);
    }

    private void frame() {
        add(
                "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' font-family='sans-serif' font-size='13'>",
                WIDTH, HEIGHT);
        // Its own background, since an image cannot tell what colour the page is.
        add("<rect width='%d' height='%d' rx='8' fill='#fff'/>", WIDTH, HEIGHT);
        heading(20, 32, "The same " + ARRIVALS.length + " calls, limited to " + RATE.count() + " a second");
        legend(520, RUNS, "runs at once");
        legend(650, DELAYED, "runs after a delay");
        legend(820, REFUSED, "refused");
        int bottom = TOP + ALGORITHMS.size() * ROW;
        for (int second = 0; second <= SECONDS; second++) {
            double x = x(second * 1000L);
            line(x, 90, x, bottom + 4, "#d1d9e0", 1);
            text(x, bottom + 22, "middle", second + " s");
        }
        text(x(1000), 80, "middle", "a burst: 40 a second");
        text(x(2750), 80, "middle", "a lull: 4 a second");
        text(x(4250), 80, "middle", "a flood: 25 a second");
        heading(20, 114, "Arrivals");
        for (long arrival : ARRIVALS) {
            mark(x(arrival), 100, GREY);
        }
    }

    private void row(int top, String title, Replay replay) {
        line(20, top, RIGHT, top, "#d1d9e0", 1);
        heading(20, top + 26, title);
        text(20, top + 46, "start", replay.admitted().size() + " admitted");
        text(20, top + 64, "start", "peak: " + replay.peak(1000) + " in 1 s");
        for (Call call : replay.admitted()) {
            if (call.delay() > 0) {
                line(x(call.arrival()), top + 50, x(call.start()), top + 30, DELAYED, 0.6);
            }
            mark(x(call.start()), top + 12, call.delay() > 0 ? DELAYED : RUNS);
        }
        for (Call call : replay.refused()) {
            mark(x(call.arrival()), top + 54, REFUSED);
        }
    }

    private static double x(long millis) {
        return LEFT + (RIGHT - LEFT) * millis / (SECONDS * 1000.0);
    }

    private void legend(int x, String colour, String label) {
        mark(x, 18, colour);
        text(x + 8, 32, "start", label);
    }

    private void mark(double x, int top, String colour) {
        line(x, top, x, top + 18, colour, 2);
    }

    private void line(double x1, int y1, double x2, int y2, String colour, double width) {
        add("<path d='M%.1f %dL%.1f %d' stroke='%s' stroke-width='%.1f'/>", x1, y1, x2, y2, colour, width);
    }

    private void heading(int x, int y, String words) {
        add("<text x='%d' y='%d' fill='%s' font-size='15' font-weight='bold'>%s</text>", x, y, INK, words);
    }

    private void text(double x, int y, String anchor, String words) {
        add("<text x='%.1f' y='%d' fill='%s' text-anchor='%s'>%s</text>", x, y, GREY, anchor, words);
    }

    @FormatMethod
    private void add(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
