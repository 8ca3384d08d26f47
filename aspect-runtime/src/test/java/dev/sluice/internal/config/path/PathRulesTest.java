package dev.sluice.internal.config.path;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.config.settings.Attribute;
import dev.sluice.internal.config.settings.PathStage;
import dev.sluice.internal.engine.pipeline.Guard;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

class PathRulesTest {

    private static PathRule rule(String id, String paths, String... methods) {
        return new PathRule(
                id,
                new PathPatterns(Attribute.PATHS.reader().apply(paths)),
                Set.of(methods),
                PathStage.BEFORE_SECURITY,
                Guard.of(List.of()));
    }

    private static boolean matches(String paths, String rawPath) {
        return !new PathRules(List.of(rule("one", paths)))
                .matching("GET", rawPath)
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/login",
                "/login/",
                "//login",
                "/LOGIN",
                "/%6cogin",
                "/login;a=b",
                "/;a/login",
                "/./login",
                "/x/../login",
                "/x/%2e%2E/login",
                "/x/..;/login",
                "/x%2F..%2Flogin",
                "/x\\..\\login",
                "/%2Flogin",
                "/login%3Ba",
                "/../login",
                "/login/.",
                "/%zz/../login"
            })
    void noSpellingGetsRoundAPattern(String path) {
        assertThat(matches("/login", path)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/api/public/../x",
                "/api/x/../public/a",
                "/api/public/%2e%2e/x",
                "/api/public/..%2Fx",
                "/api/public/..;/x",
                "/api/PUBLIC/a",
                "/api/public%2Fa",
                "/api/../x"
            })
    void noSpellingHidesInAnExclusion(String path) {
        assertThat(matches("/api/**, !/api/public/**", path)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/api/;/../login",
                "/api/..;/../login",
                "/api//../login",
                "/api/%2e%2e/../login",
                "/api/a%2Fb/../login"
            })
    void dotsMayBeResolvedBeforeAnythingElse(String path) {
        assertThat(matches("/api/login", path)).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"/t/acme/x, acme", "//t/%61cme;v=1/x/../y/, acme", "/t/a%2Fb/x, a/b", "/t/acme/../random/x, "})
    void aVariableHasAValueOnlyIfItIsCertain(String path, String expected) {
        Call call = new Call(new Object[0], (part, name) -> path);
        assertThat(new PathPatterns(List.of("/t/{id}/**"))
                        .asMatched(call)
                        .request()
                        .get(RequestView.Part.PATH_VAR, "id"))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/api/public",
                "/api/public/a/",
                "/api/public/a%20b;v=1",
                "/api/%70ublic/a",
                "/apix",
                "/",
                "",
                "/x/api/y",
                "*"
            })
    void otherPathsAreSpared(String path) {
        assertThat(matches("/api/**, !/api/public/**", path)).isFalse();
    }

    @Test
    void anEncodedSlashStaysInItsVariable() {
        assertThat(matches("/users/{id}", "//users/a%2Fb/")).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/a/{n:\\d{1,3}},!/a/7",
                "/a/{n:\\d{1,3}} !/a/7",
                "[\"/a/{n:\\d{1,3}}\", \"!/a/7\"]",
                "'/a/{n:\\d{1,3}}', '!/a/7'",
                "a/{n:\\d{1,3}}/ ; ! /a/7,",
                "\u00a0/a/{n:\\d{1,3}},\u00a0!/a/7 "
            })
    void listsAsPeopleTypeThem(String paths) {
        assertThat(Attribute.PATHS.reader().apply(paths)).containsExactly("/a/{n:\\d{1,3}}", "!/a/7");
    }

    @Test
    void methodsNarrowARule() {
        PathRules rules = new PathRules(List.of(rule("writes", "/**", "POST"), rule("all", "/**")));
        assertThat(rules.matching("post", "/a")).extracting(PathRule::id).containsExactly("writes", "all");
        assertThat(rules.matching("GET", "/a")).extracting(PathRule::id).containsExactly("all");
    }

    @Test
    void theTreeFindsExactlyWhatSpringsMatcherDoes() {
        Random random = new Random(1);
        List<String> inPatterns = List.of("a", "b", "c.json", "*", "?", "*.json", "{x%d}", "{x%d:[ab]}");
        List<String> endings = List.of("", "", "/**", "/{*rest}");
        List<String> patterns = IntStream.range(0, 300)
                .mapToObj(i -> path(random, inPatterns) + endings.get(random.nextInt(4)))
                .toList();
        PathRules rules = new PathRules(
                patterns.stream().map(pattern -> rule(pattern, pattern)).toList());
        List<PathPattern> parsed =
                patterns.stream().map(PathPatternParser.defaultInstance::parse).toList();
        for (int i = 0; i < 500; i++) {
            String path = path(random, List.of("a", "b", "c.json", "dd"));
            assertThat(rules.matching("GET", path))
                    .as(path)
                    .extracting(PathRule::id)
                    .containsExactlyElementsOf(parsed.stream()
                            .filter(pattern -> pattern.matches(PathContainer.parsePath(path)))
                            .map(PathPattern::getPatternString)
                            .toList());
        }
    }

    private static String path(Random random, List<String> segments) {
        return IntStream.rangeClosed(0, random.nextInt(4))
                .mapToObj(
                        i -> "/" + segments.get(random.nextInt(segments.size())).formatted(i))
                .collect(Collectors.joining());
    }
}
