package dev.sluice.internal.config.path;

import static java.util.Objects.requireNonNullElseGet;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.util.StringUtils;

/**
 * All rules that apply by path. A tree of their patterns' segments finds the few that may match a request, so that the
 * number of patterns hardly matters. Spring's matcher then has the last word. Immutable once constructed.
 */
public final class PathRules {

    private static final class Node {
        final Map<String, Node> literals = new HashMap<>();

        @Nullable
        Node wildcard;

        /** The rules with a pattern that ends here, and those with one that takes any further segments. */
        final BitSet ending = new BitSet();

        final BitSet open = new BitSet();
    }

    private final List<PathRule> rules;
    private final Node root = new Node();

    public PathRules(List<PathRule> rules) {
        this.rules = rules;
        for (int i = 0; i < rules.size(); i++) {
            for (String pattern : rules.get(i).patterns().included()) {
                add(pattern, i);
            }
        }
    }

    private void add(String pattern, int rule) {
        Node node = root;
        for (String segment : StringUtils.tokenizeToStringArray(pattern, "/", false, true)) {
            // A regular expression in braces may contain a slash, so the segments after one are not certain.
            if (segment.equals("**")
                    || segment.startsWith("{*")
                    || StringUtils.countOccurrencesOf(segment, "{") != StringUtils.countOccurrencesOf(segment, "}")) {
                node.open.set(rule);
                return;
            }
            if (segment.matches(".*[*?{].*")) {
                node.wildcard = requireNonNullElseGet(node.wildcard, Node::new);
                node = node.wildcard;
            } else {
                node = node.literals.computeIfAbsent(segment.toLowerCase(Locale.ROOT), literal -> new Node());
            }
        }
        node.ending.set(rule);
    }

    /** The rules for this request, limits before breakers, and each kind in the order of their names. */
    public List<PathRule> matching(String method, String rawPath) {
        PathSpellings spellings = PathSpellings.of(rawPath);
        BitSet candidates = new BitSet();
        for (int i = 0; i < spellings.readings().size(); i++) {
            collect(root, spellings.readings().get(i), 0, candidates);
        }
        if (candidates.isEmpty()) {
            return List.of();
        }
        List<PathContainer> paths = spellings.parsed();
        List<PathRule> matching = new ArrayList<>(2);
        for (int i = candidates.nextSetBit(0); i >= 0; i = candidates.nextSetBit(i + 1)) {
            PathRule rule = rules.get(i);
            if ((rule.methods().isEmpty() || rule.methods().contains(method.toUpperCase(Locale.ROOT)))
                    && matches(rule, paths)) {
                matching.add(rule);
            }
        }
        return matching;
    }

    private static boolean matches(PathRule rule, List<PathContainer> paths) {
        for (PathContainer path : paths) {
            if (rule.patterns().match(path) != null) {
                return true;
            }
        }
        return false;
    }

    private static void collect(@Nullable Node node, List<String> segments, int next, BitSet candidates) {
        if (node == null) {
            return;
        }
        candidates.or(node.open);
        if (next == segments.size()) {
            candidates.or(node.ending);
            return;
        }
        if (!node.literals.isEmpty()) {
            collect(node.literals.get(segments.get(next).toLowerCase(Locale.ROOT)), segments, next + 1, candidates);
        }
        collect(node.wildcard, segments, next + 1, candidates);
    }
}
