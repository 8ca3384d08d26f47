package dev.sluice.internal.config.path;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.config.expression.RequestViewDecorator;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/**
 * The patterns of one rule. Those that include ignore letter case, as some applications do; those that exclude do not,
 * so that a doubtful path is always covered.
 */
public final class PathPatterns {

    private final List<PathPattern> included = new ArrayList<>();
    private final List<PathPattern> excluded = new ArrayList<>();

    /** Throws {@link IllegalArgumentException} for a faulty pattern. */
    public PathPatterns(List<String> patterns) {
        PathPatternParser anyCase = new PathPatternParser();
        anyCase.setCaseSensitive(false);
        for (String pattern : patterns) {
            try {
                if (pattern.startsWith("!")) {
                    excluded.add(PathPatternParser.defaultInstance.parse(pattern.substring(1)));
                } else {
                    included.add(anyCase.parse(pattern));
                }
            } catch (PatternParseException e) {
                throw new IllegalArgumentException(
                        pattern + ": " + e.getMessage() + "; write a pattern such as /api/** or /orders/{id}/*", e);
            }
        }
    }

    List<String> included() {
        return included.stream().map(PathPattern::getPatternString).toList();
    }

    /** The first pattern that includes the path; null if there is none, or another excludes it. */
    @Nullable
    PathPattern match(PathContainer path) {
        for (PathPattern pattern : included) {
            if (pattern.matches(path)) {
                return excluded.stream().anyMatch(exclusion -> exclusion.matches(path)) ? null : pattern;
            }
        }
        return null;
    }

    /** The call with the matching pattern as its {@code route}, and that pattern's variables as its {@code pathVar}. */
    public Call asMatched(Call call) {
        RequestView matched = new RequestViewDecorator(call.request()) {
            @Override
            public @Nullable String get(Part part, String name) {
                if (part != Part.ROUTE && part != Part.PATH_VAR) {
                    return super.get(part, name);
                }
                return matched(
                        requireNonNull(super.get(Part.RAW_PATH, "")),
                        (pattern, path) -> part == Part.ROUTE
                                ? pattern.getPatternString()
                                : requireNonNull(pattern.matchAndExtract(path))
                                        .getUriVariables()
                                        .get(name));
            }
        };
        return new Call(call.arguments(), matched, call.inContext());
    }

    /** Null if dot segments make the value depend on who reads the path, or a client could pick its own key. */
    private @Nullable String matched(String rawPath, BiFunction<PathPattern, PathContainer, @Nullable String> value) {
        List<@Nullable String> values = new ArrayList<>(2);
        for (PathContainer path : PathSpellings.of(rawPath).parsed()) {
            PathPattern pattern = match(path);
            if (pattern != null) {
                values.add(value.apply(pattern, path));
            }
        }
        return values.isEmpty() || !Objects.equals(values.get(0), values.get(values.size() - 1)) ? null : values.get(0);
    }
}
