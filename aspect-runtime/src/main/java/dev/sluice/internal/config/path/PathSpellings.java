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
 * server or an upstream may resolve them. A rule applies if it matches any reading, so that none gets round it.
 *
 * @param readings lists of decoded segments, the most normalised first
 */
record PathSpellings(List<List<String>> readings) {

    private static final Pattern SLASHES = Pattern.compile("[/\\\\]");

    static PathSpellings of(String rawPath) {
        List<String> sent = new ArrayList<>(6);
        boolean plain = true;
        for (int start = rawPath.startsWith("/") ? 1 : 0, end; start <= rawPath.length(); start = end + 1) {
            end = rawPath.indexOf('/', start);
            end = end < 0 ? rawPath.length() : end;
            String segment = rawPath.substring(start, end);
            plain &= isPlain(segment);
            sent.add(segment);
        }
        if (plain) {
            return new PathSpellings(List.of(sent));
        }
        // A server may decode before or after it drops a segment's parameters.
        List<String> resolved = Stream.of(SLASHES.split(decode(rawPath), -1))
                .map(PathSpellings::withoutParameters)
                .toList();
        sent.replaceAll(segment -> decode(withoutParameters(segment)));
        List<String> split = sent.stream()
                .flatMap(segment -> Stream.of(SLASHES.split(segment, -1)))
                .toList();
        return new PathSpellings(
                Stream.of(normalized(sent), normalized(split), normalized(resolved), withoutEmpty(sent), sent)
                        .distinct()
                        .toList());
    }

    private static boolean isPlain(String segment) {
        return !segment.isEmpty()
                && segment.charAt(0) != '.'
                && segment.indexOf('%') < 0
                && segment.indexOf(';') < 0
                && segment.indexOf('\\') < 0;
    }

    private static String withoutParameters(String segment) {
        return segment.split(";", 2)[0];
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

    private static List<String> normalized(List<String> segments) {
        Deque<String> kept = new ArrayDeque<>();
        for (String segment : withoutEmpty(segments)) {
            if (segment.equals("..")) {
                kept.pollLast();
            } else if (!segment.equals(".")) {
                kept.add(segment);
            }
        }
        return List.copyOf(kept);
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
