package dev.sluice.internal.gateway;

import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.plan.GuardHolder;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.engine.pipeline.Limit;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/**
 * Divides a route's guard among the stages of its {@link FilterLayout}. The first request to see a new plan replaces
 * the volatile division. There is no lock, since threads that race only repeat the work.
 */
final class StageGuards {

    private record Division(GuardHolder.Planned of, List<Guard<Call>> guards) {}

    private final GuardHolder holder;
    private final FilterLayout layout;
    private volatile Division division;

    StageGuards(GuardHolder holder, FilterLayout layout) {
        this.holder = holder;
        this.layout = layout;
        this.division = divide(holder.planned(), layout);
    }

    Supplier<Guard<Call>> of(int stage) {
        return () -> current().guards.get(stage);
    }

    @SuppressWarnings("ReferenceEquality") // Each plan makes a new one.
    private Division current() {
        GuardHolder.Planned planned = holder.planned();
        Division known = division;
        if (known.of != planned) {
            known = divide(planned, layout);
            division = known;
        }
        return known;
    }

    private static Division divide(GuardHolder.Planned planned, FilterLayout layout) {
        Guard<Call> whole = planned.guard();
        ToIntFunction<Limit<Call>> stageOf =
                limit -> layout.stageOfLimit(planned.limitNames().indexOf(limit.name()));
        // The breaker must not come before a limit that queues calls, or it would count the wait as a slow upstream.
        int breakerStage = whole.limits().stream()
                .filter(limit -> limit.maxWait() > 0 && !limit.shadow())
                .mapToInt(stageOf)
                .reduce(layout.stageOfBreaker(), Math::max);
        int lastStage = whole.limits().stream()
                .mapToInt(stageOf)
                .reduce(whole.protection() == null ? 0 : breakerStage, Math::max);
        List<Guard<Call>> guards = IntStream.range(0, layout.stages())
                .mapToObj(stage -> new Guard<>(
                        whole.limits().stream()
                                .filter(limit -> stageOf.applyAsInt(limit) == stage)
                                .map(limit -> stage < lastStage ? refundedIfRefusedLater(limit) : limit)
                                .toList(),
                        stage == breakerStage ? whole.protection() : null,
                        whole.needs()))
                .toList();
        return new Division(planned, guards);
    }

    private static Limit<Call> refundedIfRefusedLater(Limit<Call> limit) {
        BiPredicate<Call, Outcome> declared = limit.terms().refundIf();
        return limit.with(limit.terms()
                .withRefundIf((call, outcome) -> ((RouteRequestView) call.request()).isRefused()
                        || (declared != null && declared.test(call, outcome))));
    }
}
