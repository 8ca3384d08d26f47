package dev.sluice.internal.entry.method;

import static dev.sluice.internal.entry.method.Applications.passed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Decision;
import dev.sluice.Limiter;
import dev.sluice.Limiters;
import dev.sluice.RateLimitExceededException;
import dev.sluice.SluiceListener;
import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.store.TestClock;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.http.ResponseEntity;
import reactor.core.publisher.Mono;

class PlansTest {

    static class Api {
        @RateLimited(name = "rows", rate = "100/1h", cost = "#reserved", actualCost = "#result")
        Mono<Object> query(int reserved, Mono<Object> rows) {
            return rows;
        }

        @RateLimited(name = "priced", rate = "100/1h", cost = "10", actualCost = "responseHeader['x-cost']")
        ResponseEntity<Void> priced(String cost) {
            return ResponseEntity.ok().header("X-Cost", cost).build();
        }

        @RateLimited(name = "tiered", rate = "100/1h", tier = "#tier", actualCost = "150")
        Mono<String> tiered(Mono<String> tier) {
            return Mono.just("ok");
        }

        @RateLimited(name = "plan", rate = "10/month", zone = "Asia/Tokyo", cycleStart = "#date")
        Mono<String> call(Object date) {
            return Mono.just("ok");
        }
    }

    static class Percentages implements SluiceListener {
        final List<Integer> reported = new ArrayList<>();

        @Override
        public void onThreshold(String name, String key, int percent) {
            reported.add(percent);
        }
    }

    private final TestClock clock = new TestClock();
    private final ApplicationContextRunner api =
            Applications.with(Api.class, Percentages.class).withBean(Clock.class, () -> clock);

    private static Decision usage(ApplicationContext context, String limit) {
        return context.getBean(Limiters.class).get(limit).peek("");
    }

    @ParameterizedTest
    @CsvSource({"30, 7, 7", "30, 0, 0", "30, 250, 250", "30, , 30", "30, -1, 30", "30, many, 30", "0, , 0", "0, 5, 5"})
    void theActualCostReplacesTheReservation(int reserved, String actual, long charged) {
        for (String algorithm : List.of("sliding-window", "fixed-window", "token-bucket")) {
            api.withPropertyValues("sluice.limits.rows.algo=" + algorithm).run(context -> {
                context.getBean(Api.class)
                        .query(reserved, Mono.justOrEmpty(actual))
                        .block();
                assertThat(usage(context, "rows").used()).as(algorithm).isEqualTo(charged);
                assertThat(passed(1, context.getBean(Api.class).query(0, Mono.just(0))::block))
                        .isEqualTo(charged < 100 ? 1 : 0);
            });
        }
    }

    @Test
    void aCancelledCallCostsAtLeastItsReservation() {
        api.withPropertyValues("sluice.limits.rows.actual-cost=status == 200 ? 5 : 0")
                .run(context -> {
                    context.getBean(Api.class)
                            .query(30, Mono.never())
                            .subscribe()
                            .dispose();
                    context.getBean(Api.class).priced("3");
                    assertThat(usage(context, "rows").used()).isEqualTo(30);
                    assertThat(usage(context, "priced").used()).isEqualTo(3);
                });
    }

    @ParameterizedTest
    @CsvSource({"false, false", "true, true"})
    void anActualCostStartsABlockUnlessTheTierCameLate(boolean late, boolean allowedLater) {
        api.withPropertyValues("sluice.limits.tiered.block-for=1d").run(context -> {
            context.getBean(Api.class)
                    .tiered(late ? Mono.never() : Mono.empty())
                    .block();
            assertThat(usage(context, "tiered").used()).isEqualTo(150);

            clock.advance(Duration.ofHours(2));
            assertThat(usage(context, "tiered").allowed()).isEqualTo(allowedLater);
        });
    }

    @Test
    void aCallWaitsForReservationsOnlyUntilTheyAreSettled() {
        api.withPropertyValues("sluice.limits.rows.max-wait=10m").run(context -> {
            Api bean = context.getBean(Api.class);
            CompletableFuture<Object> rows = new CompletableFuture<>();
            bean.query(100, Mono.fromFuture(rows)).subscribe();
            var fits = bean.query(50, Mono.just(50)).toFuture();
            var doesNot = bean.query(50, Mono.just(50)).toFuture();
            assertThat(List.of(fits, doesNot)).noneMatch(CompletableFuture::isDone);
            rows.complete(20);
            assertThat(fits.get(10, TimeUnit.SECONDS)).isEqualTo(50);
            assertThatThrownBy(() -> doesNot.get(10, TimeUnit.SECONDS))
                    .hasCauseInstanceOf(RateLimitExceededException.class);
        });
    }

    @ParameterizedTest
    @CsvSource({"fixed-window, '[50, 80]'", "sliding-window, '[50, 80, 80]'"})
    void thresholdsFollowWhatStaysCharged(String algorithm, String expected) {
        api.withPropertyValues("sluice.limits.rows.notify-at=80 %, 50", "sluice.limits.rows.algo=" + algorithm)
                .run(context -> {
                    Api bean = context.getBean(Api.class);
                    Limiter limiter = context.getBean(Limiters.class).get("rows");
                    List<Integer> reported = context.getBean(Percentages.class).reported;
                    bean.query(90, Mono.just(49)).block();
                    assertThat(reported).isEmpty();
                    bean.query(1, Mono.just(31)).block();
                    limiter.adjust("", -5);
                    limiter.adjust("", 10);
                    limiter.tryAcquire("");
                    assertThat(reported).hasToString(expected);
                });
    }

    @ParameterizedTest
    @ValueSource(strings = {"fixed-window", "sliding-window"})
    void otherCallsReservationsReportNothing(String algorithm) {
        api.withPropertyValues("sluice.limits.rows.notify-at=80", "sluice.limits.rows.algo=" + algorithm)
                .run(context -> {
                    Api bean = context.getBean(Api.class);
                    List<Integer> reported = context.getBean(Percentages.class).reported;
                    CompletableFuture<Object> rows = new CompletableFuture<>();
                    bean.query(70, Mono.fromFuture(rows)).subscribe();
                    bean.query(15, Mono.just(15)).block();
                    assertThat(reported).isEmpty();
                    rows.complete(70);
                    assertThat(reported).containsExactly(80);
                });
    }

    static Stream<Object> theTwentiethInTokyo() {
        return Stream.of(
                LocalDate.parse("2025-03-20"),
                "2031-12-20",
                " 2026-05-20T23:00 ",
                "2026-05-19 16:00:00Z",
                Instant.parse("2026-05-19T15:00:00Z"),
                OffsetDateTime.parse("2026-05-19T20:00-04:00"),
                Optional.of("2026-01-20"),
                Mono.just("2026-01-20"),
                CompletableFuture.completedFuture("2026-01-20"));
    }

    @ParameterizedTest
    @MethodSource("theTwentiethInTokyo")
    void aBillingDateComesInManyForms(Object date) {
        api.run(context -> {
            assertThat(usage(context, "plan").resetAfter()).isZero();
            context.getBean(Api.class).call(date).block();
            assertThat(clock.instant().plus(usage(context, "plan").resetAfter()))
                    .isEqualTo("2027-01-19T15:00:00Z");
        });
    }

    @Test
    void aPlainDateAppliesToLimitersToo() {
        api.withPropertyValues("sluice.limits.plan.cycle-start=2026-01-20")
                .run(context -> assertThat(
                                clock.instant().plus(usage(context, "plan").resetAfter()))
                        .isEqualTo("2027-01-19T15:00:00Z"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"2027-02-30", "'2027-13-01'", "31.01.2027", "1/31/2027", "15", "'soon'"})
    void aFaultyDateStopsStartUpWithARightForm(String date) {
        api.withPropertyValues("sluice.limits.plan.cycle-start=" + date)
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("such as 2027-01-31"));
    }
}
