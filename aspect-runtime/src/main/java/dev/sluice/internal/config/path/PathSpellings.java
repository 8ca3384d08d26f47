package dev.sluice.internal.config.path;

import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.http.server.PathContainer;
import org.springframework.util.StringUtils;
import org.springframework.web.util.UriUtils;

/**
 * The ways in which a request's path may be read. Spring leaves dot segments and encoded slashes as they are, whereas a
 * server or an upstream may resolve them, in any order. A rule applies if it matches any reading, so none gets round it.
 *
 * @param readings lists of decoded segments: first the normalised one, and last the one that Spring routes by
 */
record PathSpellings(List<List<String>> readings) {

    private static final Pattern SLASHES = Pattern.compile("[/\\\\]");

    static PathSpellings of(String rawPath) {
        List<String> raw = new ArrayList<>(6);
        boolean plain = true;
        for (int start = rawPath.startsWith("/") ? 1 : 0, end; start <= rawPath.length(); start = end + 1) {
            end = rawPath.indexOf('/', start);
            end = end < 0 ? rawPath.length() : end;
            String segment = rawPath.substring(start, end);
            plain &= isPlain(segment) || start == rawPath.length();
            raw.add(segment);
        }
        if (plain) {
            return new PathSpellings(
                    raw.get(raw.size() - 1).isEmpty() ? List.of(raw.subList(0, raw.size() - 1), raw) : List.of(raw));
        }
        List<String> sent = cleaned(raw);
        List<String> decoded = raw.stream().map(PathSpellings::decode).toList();
        Stream<List<String>> resolved = Stream.concat(
                Stream.of(sent, split(sent), withoutParameters(split(decoded))).flatMap(PathSpellings::withoutDots),
                Stream.of(decoded, split(decoded))
                        .flatMap(PathSpellings::withoutDots)
                        .map(PathSpellings::withoutParameters));
        Stream<List<String>> tidy = Stream.of(resolved, withoutDots(raw).map(PathSpellings::cleaned), Stream.of(sent))
                .flatMap(readings -> readings)
                .map(PathSpellings::withoutEmpty);
        return new PathSpellings(Stream.concat(tidy.distinct(), Stream.of(sent)).toList());
    }

    private static boolean isPlain(String segment) {
        return !segment.isEmpty()
                && segment.charAt(0) != '.'
                && segment.indexOf('%') < 0
                && segment.indexOf(';') < 0
                && segment.indexOf('\\') < 0;
    }

    private static List<String> cleaned(List<String> raw) {
        return withoutParameters(raw).stream().map(PathSpellings::decode).toList();
    }

    private static List<String> split(List<String> decoded) {
        return decoded.stream()
                .flatMap(segment -> Stream.of(SLASHES.split(segment, -1)))
                .toList();
    }

    private static List<String> withoutParameters(List<String> segments) {
        return segments.stream().map(segment -> segment.split(";", 2)[0]).toList();
    }

    private static String decode(String text) {
        try {
            return StringUtils.uriDecode(text, StandardCharsets.UTF_8);
        } catch (IllegalArgumentException malformed) {
            return text;
        }
    }

    private static List<String> withoutEmpty(List<String> segments) {
        return segments.stream().filter(segment -> !segment.isEmpty()).toList();
    }

    /** Two readings, since {@code /a//..} is {@code /} if slashes are merged first, and otherwise {@code /a}. */
    private static Stream<List<String>> withoutDots(List<String> path) {
        return Stream.of(withoutEmpty(path), path).map(segments -> {
            Deque<String> kept = new ArrayDeque<>();
            for (String segment : segments) {
                if (segment.equals("..")) {
                    kept.pollLast();
                } else if (!segment.equals(".")) {
                    kept.add(segment);
                }
            }
            return List.copyOf(kept);
        });
    }

    /** Each reading in the form that Spring's patterns take. */
    List<PathContainer> parsed() {
        List<PathContainer> paths = new ArrayList<>(readings.size());
        for (List<String> segments : readings) {
            StringJoiner path = new StringJoiner("/", "/", "");
            segments.forEach(segment -> path.add(UriUtils.encode(segment, StandardCharsets.UTF_8)));
            paths.add(PathContainer.parsePath(path.toString()));
        }
        return paths;
    }
}
