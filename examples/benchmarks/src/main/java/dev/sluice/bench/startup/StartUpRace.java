package dev.sluice.bench.startup;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.bench.harness.Apps;
import dev.sluice.bench.harness.Child;
import dev.sluice.bench.harness.Contender;
import dev.sluice.bench.harness.Schedule;
import dev.sluice.bench.harness.Score;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.web.embedded.netty.NettyReactiveWebServerFactory;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.util.ClassUtils;

/** Times a new JVM from its main method to a running gateway, with so many annotated methods and as many routes. */
public final class StartUpRace {

    private static final Path GENERATED = Path.of("examples/benchmarks/target/start-up");
    private static final int METHODS_PER_CLASS = 10;
    private static final int MOST = 1000;

    private record Variant(String name, String enabled) implements Contender {
        @Override
        public void close() {}
    }

    static class Routes {
        @Bean
        NettyReactiveWebServerFactory server() {
            return new NettyReactiveWebServerFactory();
        }

        @Bean
        @RateLimited(rate = "10/s", key = "ip")
        @CircuitProtected
        RouteLocator routes(RouteLocatorBuilder builder, @Value("${count}") int count) {
            var routes = builder.routes();
            IntStream.range(0, count)
                    .forEach(i -> routes.route(
                            "route-" + i, route -> route.path("/" + i).uri("no://op")));
            return routes.build();
        }
    }

    private StartUpRace() {}

    public static String run(Schedule schedule) {
        generate();
        List<Variant> variants = List.of(new Variant("Sluice", "true"), new Variant("Sluice disabled", "false"));
        return schedule.run(List.of(MOST / 10, MOST), variants, StartUpRace::heat)
                .toMarkdown();
    }

    private static List<Score> heat(int count, Variant variant, Duration length) {
        try (Child child = new Child(variant.name, StartUpRace.class, String.valueOf(count), variant.enabled)) {
            return List.of(Score.cost(
                    String.format(Locale.ROOT, "%,d methods and routes: s", count),
                    Double.parseDouble(child.greeting())));
        }
    }

    /** @param args the count, and whether Sluice is enabled */
    public static void main(String[] args) throws IOException {
        long start = System.nanoTime();
        ClassLoader loader = new URLClassLoader(new URL[] {GENERATED.toUri().toURL()});
        Thread.currentThread().setContextClassLoader(loader);
        Stream<Class<?>> services = IntStream.range(0, Integer.parseInt(args[0]) / METHODS_PER_CLASS)
                .mapToObj(i -> ClassUtils.resolveClassName("generated.Service" + i, loader));
        Apps.start(
                WebApplicationType.REACTIVE,
                List.of(Apps.SPRING, "org\\.springframework\\.cloud\\.(?!circuit).*", Apps.SLUICE),
                Stream.concat(Stream.of(Routes.class), services).toList(),
                "server.port=0",
                "count=" + args[0],
                "sluice.store=memory",
                "sluice.enabled=" + args[1]);
        Child.serve(String.valueOf((System.nanoTime() - start) / 1e9), order -> {});
    }

    private static void generate() {
        String methods = IntStream.range(0, METHODS_PER_CLASS)
                .mapToObj(i -> "@RateLimited(rate = \"10/s\", key = \"#user\") @CircuitProtected public void call" + i
                        + "(String user) {}")
                .collect(Collectors.joining("\n"));
        List<String> arguments = new ArrayList<>(List.of("-parameters", "-proc:none", "-d", GENERATED.toString()));
        try {
            for (int i = 0; i < MOST / METHODS_PER_CLASS; i++) {
                String source = "package generated; import dev.sluice.annotation.*; public class Service" + i + " {\n"
                        + methods + "}";
                arguments.add(
                        Files.writeString(Files.createDirectories(GENERATED).resolve("Service" + i + ".java"), source)
                                .toString());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)) != 0) {
            throw new IllegalStateException("The generated classes do not compile");
        }
    }
}
