package dev.sluice.internal.config.settings;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Parses the lists in {@code paths} and {@code methods}. */
final class PathParser {

    private static final List<String> METHODS =
            List.of("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "QUERY");

    private PathParser() {}

    /** Each pattern begins with a slash, or with "!/", and has no slash at its end. */
    static List<String> patterns(String text) {
        List<String> patterns = split(TextParser.clean(text).replaceFirst("^\\[(.*)]$", "$1")).stream()
                .map(item -> item.replaceAll("^[ \"']+|[ \"']+$", ""))
                .filter(item -> !item.isEmpty())
                .map(PathParser::pattern)
                .toList();
        if (patterns.stream().allMatch(pattern -> pattern.startsWith("!"))) {
            throw new IllegalArgumentException("it includes no path; write what to cover first, as in /**, !/health");
        }
        return patterns;
    }

    /** Splits at commas, semicolons and a space before a slash, except within a pattern's braces. */
    private static List<String> split(String text) {
        List<String> items = new ArrayList<>();
        int depth = 0;
        int start = 0;
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            depth += next == '{' ? 1 : next == '}' ? -1 : 0;
            boolean space = next == ' ' && text.substring(i + 1).matches("[\"']?!? ?/.*") && text.charAt(i - 1) != '!';
            if (depth == 0 && (next == ',' || next == ';' || space)) {
                items.add(text.substring(start, i));
                start = i + 1;
            }
        }
        items.add(text.substring(start));
        return items;
    }

    private static String pattern(String item) {
        String path = item.replaceFirst("^! ?", "");
        String outsideBraces = path.replaceAll("\\{.*}", "x");
        if (path.endsWith("/.*")
                || outsideBraces.matches(
                        ".*(//|\\\\|#|\\?.*=|%\\p{XDigit}{2}|[^/]\\*\\*|\\*\\*[^/]).*|[\\^!].*|[A-Z]+( .*)?")) {
            throw new IllegalArgumentException(
                    item
                            + " is no path pattern; write a decoded path without its method, host or query, such as /api/** or /orders/{id}");
        }
        return (item.startsWith("!") ? "!/" : "/") + path.replaceAll("^/|/$", "");
    }

    /** GET includes HEAD, since Spring gives a HEAD request to the handler for GET. */
    static Set<String> methods(String text) {
        Set<String> methods = new HashSet<>(TextParser.list(text, method -> method.toUpperCase(Locale.ROOT)));
        if (methods.isEmpty() || !METHODS.containsAll(methods)) {
            throw new IllegalArgumentException("write one or more of " + String.join(", ", METHODS));
        }
        if (methods.contains("GET")) {
            methods.add("HEAD");
        }
        return methods;
    }
}
