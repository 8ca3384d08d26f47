package dev.sluice.neighbours.resilience4j;

import static dev.sluice.neighbours.resilience4j.Calls.untilOpen;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Library;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.test.util.ReflectionTestUtils;

/** The breakers' series that the alerts use are in Prometheus once, whoever publishes them. */
class MetersIT {

    static class Service {

        @CircuitProtected(name = "declared", consecutiveFailures = 2)
        public Object declared(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }

        @CircuitProtected(name = "plain", consecutiveFailures = 2)
        public Object plain(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }
    }

    /** Public, to be loaded by another class loader. */
    public static class WithoutBinding implements Callable<String> {
        @Override
        public String call() throws Exception {
            return scrapeAfterCalls(App.withoutServer(Service.class).with(Library.ACTUATOR));
        }
    }

    @Test
    void theBindingPublishesThemWithItsTags() throws Exception {
        String scrape = scrapeAfterCalls(App.withoutServer(Service.class)
                .with(Library.ACTUATOR, Library.RESILIENCE4J)
                .properties(
                        "resilience4j.circuitbreaker.tags.area=eu",
                        "resilience4j.circuitbreaker.instances.declared.sliding-window-size=5",
                        "resilience4j.circuitbreaker.instances.other.sliding-window-size=5"));
        assertSeries(scrape, "area=eu,");
    }

    @Test
    void resilience4jsMeterLibraryPublishesThemWithoutTheBinding() throws Exception {
        assertSeries(new WithoutBinding().call(), "");
    }

    @Test
    void sluicePublishesThemWithMicrometerAlone() throws Exception {
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        ClassLoader loader = new MicrometerAlone();
        Thread.currentThread().setContextClassLoader(loader);
        try {
            Callable<?> application = (Callable<?>) loader.loadClass(WithoutBinding.class.getName())
                    .getConstructor()
                    .newInstance();
            assertSeries((String) application.call(), "");
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }

    private static String scrapeAfterCalls(App.Builder builder) throws Exception {
        try (App app = builder.start()) {
            SharedNamesIT.refresh(app, "sluice.defaults.breaker.open-for=1h");
            Service service = app.bean(Service.class);
            for (Calls method : List.<Calls>of(service::declared, service::plain)) {
                method.call("ok");
                untilOpen(method, new IOException());
            }
            return ReflectionTestUtils.invokeMethod(app.bean(MeterRegistry.class), "scrape");
        }
    }

    private static void assertSeries(String scrape, String tags) {
        List<String> series = scrape.lines()
                .map(line -> line.replace("\"", "").replace(",}", "}").replaceFirst("\\.0$", ""))
                .toList();
        Stream.of("declared", "plain")
                .forEach(name -> assertThat(series)
                        .containsOnlyOnce(
                                "resilience4j_circuitbreaker_calls_seconds_count{%skind=successful,name=%s} 1"
                                        .formatted(tags, name),
                                "resilience4j_circuitbreaker_calls_seconds_count{%skind=failed,name=%s} 2"
                                        .formatted(tags, name),
                                "resilience4j_circuitbreaker_state{%sname=%s,state=open} 1".formatted(tags, name),
                                "resilience4j_circuitbreaker_state{%sname=%s,state=half_open} 0".formatted(tags, name),
                                "resilience4j_circuitbreaker_state{%sname=%s,state=forced_open} 0"
                                        .formatted(tags, name)));
    }

    /** Loads Sluice afresh, with nothing of Resilience4j but its core and its breaker. */
    private static final class MicrometerAlone extends ClassLoader {

        MicrometerAlone() {
            super(MetersIT.class.getClassLoader());
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.matches("io\\.github\\.resilience4j\\.(?!core\\.|circuitbreaker\\.).*")) {
                throw new ClassNotFoundException(name);
            }
            if (!name.startsWith("dev.sluice.")) {
                return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : findClass(name);
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            try (InputStream file = getResourceAsStream(name.replace('.', '/') + ".class")) {
                if (file == null) {
                    throw new ClassNotFoundException(name);
                }
                byte[] bytes = file.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }
}
