package dev.sluice.neighbours.beans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.sluice.Limiters;
import dev.sluice.RateLimitExceededException;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import reactor.core.publisher.Mono;

/** An annotation takes effect on its own bean, however and whenever that is made. */
class BeansIT {

    static class Client {
        @RateLimited(rate = "1/1h")
        public String call() {
            return "answer";
        }
    }

    static class TwoClients {
        @Bean
        Client europe() {
            return new Client();
        }

        @Bean
        Client asia() {
            return new Client();
        }
    }

    @Test
    void twoBeansOfOneClassHaveQuotasOfTheirOwn() {
        try (App app = App.withoutServer(TwoClients.class).start()) {
            Client europe = app.context.getBean("europe", Client.class);
            assertThat(europe.call()).isEqualTo("answer");
            assertThat(app.context.getBean("asia", Client.class).call()).isEqualTo("answer");
            assertThatThrownBy(europe::call).isInstanceOf(RateLimitExceededException.class);
        }
    }

    static class Misspelt implements Supplier<String> {
        @Override
        @RateLimited(rate = "1/1h", fallback = "cahced")
        public String get() {
            return "answer";
        }
    }

    static class LazyBeans {
        @Bean
        @Lazy
        Supplier<String> misspelt() {
            return new Misspelt();
        }

        @Bean
        @Lazy
        Object sound() {
            return new Client();
        }
    }

    @Test
    void aFaultyLazyBeanFailsAlone() {
        try (App app = App.withoutServer(LazyBeans.class)
                .properties("sluice.limits.code.rate=1/1h")
                .start()) {
            assertThatThrownBy(() ->
                            app.context.getBean("misspelt", Supplier.class).get())
                    .hasStackTraceContaining("cahced");

            assertThat(app.bean(Limiters.class).get("code").tryAcquire("key").allowed())
                    .isTrue();
            Client sound = app.context.getBean("sound", Client.class);
            assertThat(sound.call()).isEqualTo("answer");
            assertThatThrownBy(sound::call).isInstanceOf(RateLimitExceededException.class);
        }
    }

    static class Remote implements Supplier<String> {
        @Override
        @RateLimited(rate = "1/1h")
        public String get() {
            return "answer";
        }
    }

    static class LazyEurope {
        @Bean
        @Lazy
        Supplier<String> europe() {
            return new Remote();
        }
    }

    static class LazyAsia {
        @Bean
        @Lazy
        Supplier<String> asia() {
            return new Remote();
        }
    }

    static class EagerAsia {
        @Bean
        Supplier<String> asia() {
            return new Remote();
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {LazyAsia.class, EagerAsia.class})
    void namesDoNotDependOnWhichBeanIsUsedFirst(Class<?> asia) {
        try (App one = App.withoutServer(LazyEurope.class, asia).start();
                App other = App.withoutServer(LazyEurope.class, asia).start()) {
            List<String> names = List.of(exhaust(one, "europe"), exhaust(one, "asia"));

            assertThat(List.of(exhaust(other, "asia"), exhaust(other, "europe")))
                    .containsExactly(names.get(1), names.get(0))
                    .doesNotHaveDuplicates();
            assertThat(List.of(refusingLimit(one, "europe"), refusingLimit(other, "asia")))
                    .isEqualTo(names);
        }
    }

    @Test
    void aLazyBeanThatIsAloneHasNoSuffix() {
        try (App app = App.withoutServer(LazyEurope.class).start()) {
            assertThat(exhaust(app, "europe")).isEqualTo("remote-get");
        }
    }

    /** Returns the limit's name. */
    private static String exhaust(App app, String bean) {
        assertThat(app.context.getBean(bean, Supplier.class).get()).isEqualTo("answer");
        return refusingLimit(app, bean);
    }

    private static String refusingLimit(App app, String bean) {
        return assertThrows(RateLimitExceededException.class, app.context.getBean(bean, Supplier.class)::get)
                .name();
    }

    static class Prices {
        @CircuitProtected(fallback = "secondSource")
        public String price() {
            throw new IllegalStateException("down");
        }

        @RateLimited(rate = "1/1h", fallback = "lastKnown")
        public String secondSource() {
            return "second";
        }

        String lastKnown() {
            return "last";
        }

        @RateLimited(rate = "1/1h", fallback = "west")
        public Mono<String> east() {
            return Mono.just("east");
        }

        @RateLimited(rate = "1/1h", fallback = "east")
        public Mono<String> west() {
            return Mono.just("west");
        }
    }

    @Test
    void aFallbackIsUnderItsOwnAnnotations() {
        try (App app = App.withoutServer(Prices.class).start()) {
            Prices prices = app.bean(Prices.class);
            assertThat(List.of(prices.price(), prices.price(), prices.secondSource()))
                    .containsExactly("second", "last", "last");

            assertThat(prices.east().repeat(1).collectList().block()).containsExactly("east", "west");
            assertThatThrownBy(prices.east()::block).isInstanceOf(RateLimitExceededException.class);
        }
    }
}
