package dev.sluice.gateway;

import dev.sluice.pipeline.Call;
import dev.sluice.pipeline.Guard;
import dev.sluice.pipeline.Limit;
import dev.sluice.pipeline.Outcome;
import dev.sluice.plan.Site;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** Divides a route's guard among the stages of its {@link FilterLayout}, again whenever the plan changes. */
final class StageGuards {

    private record Division(Site.Planned of, List<Guard> guards) {}

    private final Site site;
    private final FilterLayout layout;
    private volatile Division division;

    StageGuards(Site site, FilterLayout layout) {
        this.site = site;
        this.layout = layout;
        this.division = divide(site.planned(), layout);
    }

    Supplier<Guard> of(int stage) {
        return layout.stages() == 1 ? site::guard : () -> current().guards.get(stage);
    }

    @SuppressWarnings("ReferenceEquality") // Each plan makes a new one.
    private Division current() {
        Site.Planned planned = site.planned();
        Division known = division;
        if (known.of != planned) {
            known = divide(planned, layout);
            division = known;
        }
        return known;
    }

    private static Division divide(Site.Planned planned, FilterLayout layout) {
        Guard whole = planned.guard();
        ToIntFunction<Limit> stageOf =
                limit -> layout.stageOfLimit(planned.limitNames().indexOf(limit.name()));
        // A breaker ahead of a limit that makes calls wait would take their waiting for a slow upstream.
        int breakerStage = whole.limits().stream()
                .filter(limit -> limit.patience() > 0 && !limit.shadow())
                .mapToInt(stageOf)
                .reduce(layout.stageOfBreaker(), Math::max);
        int lastStage = whole.limits().stream()
                .mapToInt(stageOf)
                .reduce(whole.protection() == null ? 0 : breakerStage, Math::max);
        List<Guard> guards = IntStream.range(0, layout.stages())
                .mapToObj(stage -> new Guard(
                        whole.limits().stream()
                                .filter(limit -> stageOf.applyAsInt(limit) == stage)
                                .map(limit -> stage < lastStage || limit.terms().refundIf() != null
                                        ? refundable(limit)
                                        : limit)
                                .toList(),
                        stage == breakerStage ? whole.protection() : null,
                        whole.needsUser()))
                .toList();
        return new Division(planned, guards);
    }

    /** The limit, refunded also when a later stage refuses the request, and charged anew if a retry follows a refund. */
    private static Limit refundable(Limit limit) {
        Limit.Terms terms = limit.terms();
        BiPredicate<Call, Outcome> declared = terms.refundIf();
        BiPredicate<Call, Outcome> refundIf = (call, outcome) -> {
            RouteCaller caller = (RouteCaller) call.caller();
            boolean refund = caller.isRefused() || (declared != null && declared.test(call, outcome));
            if (refund) {
                caller.noteRefund(limit);
            }
            return refund;
        };
        return new Limit(
                limit.name(),
                limit.label(),
                limit.tiers(),
                limit.tally(),
                new Limit.Terms(terms.condition(), terms.key(), terms.cost(), terms.tier(), refundIf),
                limit.onMissingKey(),
                limit.patience(),
                limit.fallback(),
                limit.shadow());
    }
}
