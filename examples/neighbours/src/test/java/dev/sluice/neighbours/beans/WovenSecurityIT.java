package dev.sluice.neighbours.beans;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.aspectj.weaver.loadtime.Agent;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.annotation.AdviceMode;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.annotation.Secured;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableGlobalMethodSecurity;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.context.SecurityContextHolder;

/** Method security that AspectJ weaves into a class runs inside Sluice. The weaver needs a JVM of its own. */
class WovenSecurityIT {

    @SuppressWarnings({"deprecation", "removal"}) // Many applications still have it.
    @EnableGlobalMethodSecurity(prePostEnabled = true, securedEnabled = true, mode = AdviceMode.ASPECTJ)
    static class Global {}

    @EnableMethodSecurity(securedEnabled = true, mode = AdviceMode.ASPECTJ)
    static class Current {}

    static class OpenFallback implements Supplier<String> {
        @Override
        @PreAuthorize("hasRole('ADMIN')")
        @RateLimited(rate = "1/1h", fallback = "cached")
        public String get() {
            return "fresh";
        }

        String cached() {
            return "cached";
        }
    }

    static class WeakerFallback implements Supplier<String> {
        @Override
        @PreAuthorize("hasRole('ADMIN')")
        @CircuitProtected(fallback = "cached")
        public String get() {
            return "fresh";
        }

        @PreAuthorize("isAuthenticated()")
        String cached() {
            return "cached";
        }
    }

    interface Cache {
        @PreAuthorize("hasRole('ADMIN')")
        String cached();
    }

    static class InheritingFallback implements Supplier<String>, Cache {
        @Override
        @PreAuthorize("hasRole('ADMIN')")
        @RateLimited(rate = "1/1h", fallback = "cached")
        public String get() {
            return "fresh";
        }

        @Override
        public String cached() {
            return "cached";
        }
    }

    @Secured("ROLE_ADMIN")
    static class SecuredClass implements Supplier<String> {
        @Override
        @RateLimited(rate = "1/1h", fallback = "cached")
        public String get() {
            return "fresh";
        }

        String cached() {
            return "cached";
        }
    }

    static class SecuredFallback implements Supplier<String> {
        @Override
        @PreAuthorize("hasRole('ADMIN')")
        @RateLimited(rate = "1/1h", refundIf = "status == 403", fallback = "cached")
        public String get() {
            return "fresh";
        }

        @PreAuthorize("hasRole('ADMIN')")
        @SuppressWarnings("UnusedMethod") // Sluice calls it.
        private String cached() {
            return "cached";
        }
    }

    static class Unsecured implements Supplier<String> {
        @Override
        @RateLimited(rate = "1/1h", fallback = "cached")
        public String get() {
            return "fresh";
        }

        String cached() {
            return "cached";
        }
    }

    static class BlindFallback implements Supplier<String> {
        @Override
        public String get() {
            return find(null);
        }

        @PreAuthorize("#owner == null or #owner == authentication.name")
        @RateLimited(rate = "1/1h", fallback = "cached")
        public String find(String owner) {
            return "fresh";
        }

        @PreAuthorize("#owner == null or #owner == authentication.name")
        String cached() {
            return "cached";
        }
    }

    /** Prints what a guest, an admin twice, and a guest again get from each bean, or why it does not start. */
    static class Woven {
        public static void main(String[] arguments) throws ClassNotFoundException {
            for (Class<? extends Supplier<String>> type : List.of(
                    OpenFallback.class,
                    WeakerFallback.class,
                    InheritingFallback.class,
                    SecuredClass.class,
                    SecuredFallback.class,
                    Unsecured.class,
                    BlindFallback.class)) {
                Object result;
                try (App app =
                        App.withoutServer(type, Class.forName(arguments[0])).start()) {
                    result = Stream.of("GUEST", "ADMIN", "ADMIN", "GUEST")
                            .map(role -> call(app.bean(type), role))
                            .toList();
                } catch (RuntimeException e) {
                    result = NestedExceptionUtils.getMostSpecificCause(e).getMessage();
                }
                System.out.println("Result of " + type.getSimpleName() + ": " + result);
            }
        }

        private static String call(Supplier<String> bean, String role) {
            SecurityContextHolder.getContext()
                    .setAuthentication(new TestingAuthenticationToken("u", "", "ROLE_" + role));
            try {
                return bean.get();
            } catch (AccessDeniedException e) {
                return "denied";
            }
        }
    }

    @ParameterizedTest
    @MethodSource
    void aFallbackRepeatsItsMethodsSecurityOrStartUpStops(Class<?> security, @TempDir Path folder) throws Exception {
        List<String> results = runWoven(security, folder.resolve("log"));

        assertThat(results).hasSize(7);
        assertThat(results.get(6)).contains("give it the parameters of find");
        assertThat(results.subList(0, 3))
                .allSatisfy(result -> assertThat(result).contains("AspectJ", "repeat @PreAuthorize on cached()"));
        assertThat(results.get(3)).contains("AspectJ", "repeat @Secured on cached()");
        assertThat(results.subList(4, 6))
                .containsExactly(
                        "Result of SecuredFallback: [denied, fresh, cached, denied]",
                        "Result of Unsecured: [fresh, cached, cached, cached]");
    }

    /** On Boot 2.7, {@code @EnableMethodSecurity} rejects the mode. */
    static List<Class<?>> aFallbackRepeatsItsMethodsSecurityOrStartUpStops() {
        return System.getProperty("line").equals("boot-2.7")
                ? List.of(Global.class)
                : List.of(Global.class, Current.class);
    }

    private static List<String> runWoven(Class<?> security, Path log) throws Exception {
        Path weaver = Path.of(
                Agent.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-javaagent:" + weaver,
                        "--add-opens=java.base/java.lang=ALL-UNNAMED",
                        "-Dorg.aspectj.weaver.loadtime.configuration=META-INF/aop.xml;woven-security.xml",
                        "-Dline=" + System.getProperty("line"),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Woven.class.getName(),
                        security.getName())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(process.waitFor(2, MINUTES)).as(Files.readString(log)).isTrue();
            assertThat(process.exitValue()).as(Files.readString(log)).isZero();
            return Files.readAllLines(log).stream()
                    .filter(line -> line.startsWith("Result of "))
                    .toList();
        } finally {
            process.destroyForcibly();
        }
    }
}
