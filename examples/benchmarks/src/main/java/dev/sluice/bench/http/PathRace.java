package dev.sluice.bench.http;

import dev.sluice.bench.harness.Apps;
import dev.sluice.bench.harness.Contender;
import dev.sluice.bench.harness.Schedule;
import dev.sluice.bench.harness.Score;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.mock.http.server.reactive.MockServerHttpRequest;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.mock.web.server.MockServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebHandler;
import org.springframework.web.server.handler.FilteringWebHandler;
import reactor.core.publisher.Mono;

/**
 * Times Sluice's own filters on requests that no pattern matches, with 1,000 patterns and with none. There are no sockets,
 * whose noise would drown so small a cost.
 */
public final class PathRace {

    private static final int PATTERNS = 1000;

    /** Each shares its first segments with a pattern. */
    private static final List<String> UNMATCHED = IntStream.range(0, 256)
            .mapToObj(
                    i -> List.of("/api/v1/other%d/7", "/api/v2/orders%d/7/history", "/acme/news%d", "/static/app%d.js")
                            .get(i % 4)
                            .formatted(i))
            .toList();

    private record Application(
            String name,
            boolean hasPaths,
            ConfigurableApplicationContext servlet,
            ConfigurableApplicationContext reactive)
            implements Contender {
        @Override
        public void close() {
            servlet.close();
            reactive.close();
        }
    }

    private PathRace() {}

    public static String run(Schedule schedule) {
        try (Application without = start("Sluice without paths", List.of());
                Application with = start("Sluice with 1,000 patterns", patterns())) {
            return schedule.run(
                            List.of(WebApplicationType.SERVLET, WebApplicationType.REACTIVE),
                            List.of(without, with),
                            PathRace::heat)
                    .toMarkdown();
        }
    }

    /** The properties of limits that refuse every request, each with a pattern of its own. */
    private static List<String> patterns() {
        List<String> shapes = List.of(
                "/api/v1/service%d/**", "/api/v2/orders%d/{id}/items", "/{tenant}/reports%d/*", "/files/set%d/*.csv");
        return IntStream.range(0, PATTERNS)
                .boxed()
                .flatMap(i -> Stream.of(
                        "sluice.limits.p" + i + ".rate=0/s",
                        "sluice.limits.p" + i + ".paths=" + shapes.get(i % 4).formatted(i)))
                .toList();
    }

    private static Application start(String name, List<String> limits) {
        String[] properties =
                Stream.concat(Stream.of("server.port=0"), limits.stream()).toArray(String[]::new);
        List<String> wanted = List.of(Apps.SPRING, "dev\\.sluice\\.(?!.*(gateway|redis)).*");
        return new Application(
                name,
                !limits.isEmpty(),
                Apps.start(WebApplicationType.SERVLET, wanted, List.of(), properties),
                Apps.start(WebApplicationType.REACTIVE, wanted, List.of(), properties));
    }

    private static List<Score> heat(WebApplicationType stack, Application application, Duration length) {
        Function<String, BooleanSupplier> requests = stack == WebApplicationType.SERVLET
                ? throughServletFilters(application.servlet)
                : throughWebFilters(application.reactive);
        if (requests.apply("/acme/reports998/7").getAsBoolean() == application.hasPaths) {
            throw new IllegalStateException("The patterns of " + application.name + " do not apply as asked");
        }
        List<BooleanSupplier> unmatched = UNMATCHED.stream().map(requests).toList();
        long start = System.nanoTime();
        long count = 0;
        while (System.nanoTime() - start < length.toNanos()) {
            for (BooleanSupplier request : unmatched) {
                if (!request.getAsBoolean()) {
                    throw new IllegalStateException("A request that no pattern matches was refused");
                }
            }
            count += unmatched.size();
        }
        String title = stack == WebApplicationType.SERVLET ? "Servlet filters: ns" : "WebFlux filters: ns";
        return List.of(Score.cost(title, (double) (System.nanoTime() - start) / count));
    }

    /** For each path, a request that can be sent again and again, and says whether it passed. */
    private static Function<String, BooleanSupplier> throughServletFilters(ConfigurableApplicationContext context) {
        FilterChain chain = (request, response) -> {};
        List<Filter> filters = Stream.of("sluicePathFilter", "sluiceRejectionFilter", "sluiceFirstFilter")
                .filter(context::containsBean)
                .<Filter>map(name ->
                        context.getBean(name, FilterRegistrationBean.class).getFilter())
                .toList();
        for (Filter filter : filters) {
            FilterChain inner = chain;
            chain = (request, response) -> filter.doFilter(request, response, inner);
        }
        FilterChain all = chain;
        return path -> {
            var request = new MockHttpServletRequest("GET", path);
            var response = new MockHttpServletResponse();
            return () -> {
                try {
                    request.clearAttributes();
                    all.doFilter(request, response);
                    return response.getStatus() == 200;
                } catch (IOException | ServletException e) {
                    throw new IllegalStateException(e);
                }
            };
        };
    }

    private static Function<String, BooleanSupplier> throughWebFilters(ConfigurableApplicationContext context) {
        WebHandler all = new FilteringWebHandler(
                exchange -> Mono.empty(),
                List.of(
                        context.getBean("sluiceFirstWebFilter", WebFilter.class),
                        context.getBean("sluiceLastWebFilter", WebFilter.class)));
        return path -> {
            var exchange = MockServerWebExchange.from(MockServerHttpRequest.get(path));
            return () -> {
                all.handle(exchange).subscribe();
                return exchange.getResponse().getStatusCode() == null;
            };
        };
    }
}
