package dev.sluice.internal.config.plan;

import static dev.sluice.internal.config.settings.LimitProperties.ACTUAL_COST;
import static dev.sluice.internal.config.settings.LimitProperties.CONDITION;
import static dev.sluice.internal.config.settings.LimitProperties.COST;
import static dev.sluice.internal.config.settings.LimitProperties.CYCLE_START;
import static dev.sluice.internal.config.settings.LimitProperties.KEY;
import static dev.sluice.internal.config.settings.LimitProperties.MAX_WAIT;
import static dev.sluice.internal.config.settings.LimitProperties.ON_MISSING_KEY;
import static dev.sluice.internal.config.settings.LimitProperties.REFUND_IF;
import static dev.sluice.internal.config.settings.LimitProperties.SHADOW;
import static dev.sluice.internal.config.settings.LimitProperties.TIER;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.internal.config.expression.BillingDates;
import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.expression.ExpressionCompiler;
import dev.sluice.internal.config.expression.ExpressionScope;
import dev.sluice.internal.config.settings.Attribute;
import dev.sluice.internal.config.settings.LimitProperties;
import dev.sluice.internal.config.settings.SettingLayers;
import dev.sluice.internal.config.settings.Source;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.engine.pipeline.Limit;
import dev.sluice.internal.engine.pipeline.LimitCounters;
import dev.sluice.internal.engine.pipeline.Terms;
import dev.sluice.internal.engine.pipeline.Tiers;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.KeyFormatter;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.SlotUse;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;

/** Builds the limits of one entry point from their per-use attributes, and compiles their expressions. */
final class LimitBuilder {

    private final EntryPoint entryPoint;
    private final ExpressionCompiler trusted;
    private final ExpressionCompiler untrusted;

    LimitBuilder(EntryPoint entryPoint, ConfigurableBeanFactory beans) {
        this.entryPoint = entryPoint;
        this.trusted = compiler(beans, true);
        this.untrusted = compiler(beans, false);
    }

    private ExpressionCompiler compiler(ConfigurableBeanFactory beans, boolean mayCallBeans) {
        return new ExpressionCompiler(
                new ExpressionScope(entryPoint.parameters(), mayCallBeans, entryPoint.seesTokens()),
                beans,
                beans.getBeanClassLoader());
    }

    /** The guard for a {@link dev.sluice.Limiter}, which gets key, cost and tier as arguments, not from expressions. */
    static Guard<LimiterCall> forLimiter(String name, Tiers tiers, LimitCounters counters, SettingLayers layers) {
        LocalDate constant = layers.sourceOf(CYCLE_START)
                .flatMap(source -> source.read(
                        CYCLE_START.name(),
                        text -> BillingDates.constant(
                                        text, tiers.plain().options().zone())
                                .orElse(null)))
                .orElse(null);
        Terms<LimiterCall> terms = new Terms<>(
                call -> true,
                call -> "".equals(call.key()) ? "" : KeyFormatter.of(call.key()),
                call -> notNegative(call.cost(), name),
                call -> call.tier() == null ? Terms.NO_TIER : CompletableFuture.completedFuture(call.tier()),
                call -> call.cycleStart() == null && constant == null
                        ? Terms.NO_DATE
                        : CompletableFuture.completedFuture(requireNonNullElse(call.cycleStart(), constant)),
                null,
                Terms.Refunds.NEVER,
                null,
                UnaryOperator.identity());
        return Guard.of(limit(name, name, tiers, counters, terms, null, SlotUse.NONE, layers).stream()
                .toList());
    }

    private static long notNegative(long cost, String name) {
        if (cost < 0) {
            throw new IllegalArgumentException("The cost of a call to " + name + " is negative: " + cost);
        }
        return cost;
    }

    /** Empty if the limit is disabled. */
    Optional<Limit<Call>> build(RuleUse use, String label, PlannedLimit planned, SettingLayers layers) {
        Terms<Call> terms = terms(use, layers, planned.tiers().plain().options().zone());
        requireRequest(use.source(), layers);
        boolean holdsSlots = planned.tiers().hasSlots();
        if (terms.refundIf() != null || terms.actualCost() != null || holdsSlots) {
            entryPoint.requireOutcome(
                    terms.refundIf() != null ? "refundIf" : terms.actualCost() != null ? "actualCost" : "concurrent");
        }
        if (planned.tiers().all().isEmpty()) {
            QuotaReader.requireNone(layers, List.of(COST, ACTUAL_COST, REFUND_IF, CYCLE_START));
        }
        String fallback = new UseSettings(entryPoint, layers).fallback(FallbackCauses.OF_A_LIMIT);
        return limit(
                use.name(),
                label,
                planned.tiers(),
                planned.counters(),
                terms,
                fallback,
                holdsSlots ? slotUse(layers) : SlotUse.NONE,
                layers);
    }

    /** A stated {@code maxWait}, even 0, replaces the retries. A shadow limit must delay nothing. */
    private SlotUse slotUse(SettingLayers layers) {
        return entryPoint.sendsResponses()
                        && layers.get(MAX_WAIT).isEmpty()
                        && !layers.get(SHADOW).orElse(false)
                ? SlotUse.TAKE_WITH_RETRIES
                : SlotUse.TAKE;
    }

    Guard.Needs needs() {
        return trusted.needs().and(untrusted.needs());
    }

    private Terms<Call> terms(RuleUse use, SettingLayers layers, ZoneId zone) {
        String where = " of " + use.name() + " on " + entryPoint;
        return new Terms<>(
                condition(use.id(), layers),
                expression(layers, KEY, ExpressionCompiler::key).orElse(call -> ""),
                expression(layers, COST, ExpressionCompiler::cost).orElse(call -> 1),
                expression(layers, TIER, ExpressionCompiler::tier).orElse(call -> Terms.NO_TIER),
                expression(layers, CYCLE_START, (compiler, text) -> compiler.cycleStart(text, zone))
                        .orElse(call -> Terms.NO_DATE),
                expression(layers, REFUND_IF, ExpressionCompiler::refundIf)
                        .map(test -> safe(test, new AfterCallErrors("refundIf" + where)))
                        .orElse(null),
                layers.get(REFUND_IF)
                        .map(text -> trusted.inputs(text).outcome() ? Terms.Refunds.AT_END : Terms.Refunds.EARLY)
                        .orElse(Terms.Refunds.NEVER),
                expression(layers, ACTUAL_COST, ExpressionCompiler::actualCost)
                        .map(cost -> safe(cost, new AfterCallErrors("actualCost" + where)))
                        .orElse(null),
                readsRequestAfterCall(layers) ? Call::retained : UnaryOperator.identity());
    }

    private boolean readsRequestAfterCall(SettingLayers layers) {
        return Stream.of(REFUND_IF, ACTUAL_COST)
                .flatMap(attribute -> layers.get(attribute).stream())
                .anyMatch(text -> trusted.inputs(text).request());
    }

    private static BiPredicate<Call, Outcome> safe(BiPredicate<Call, Outcome> refundIf, AfterCallErrors errors) {
        return (call, outcome) -> errors.orElse(() -> refundIf.test(call, outcome), false);
    }

    private static Terms.ActualCost<Call> safe(Terms.ActualCost<Call> actualCost, AfterCallErrors errors) {
        return (call, outcome, reserved) -> errors.orElse(() -> actualCost.of(call, outcome, reserved), reserved);
    }

    private Predicate<Call> condition(String id, SettingLayers layers) {
        Predicate<Call> stated =
                expression(layers, CONDITION, ExpressionCompiler::condition).orElse(call -> true);
        if (entryPoint.guardsRequests()) {
            return call -> !call.request().hasPaid(id) && stated.test(call);
        }
        return layers.sourceOf(Attribute.PATHS).isPresent()
                ? call -> !call.request().hasPaidByPath(id) && stated.test(call)
                : stated;
    }

    private static <C> Optional<Limit<C>> limit(
            String name,
            String label,
            Tiers tiers,
            LimitCounters counters,
            Terms<C> terms,
            @Nullable String fallback,
            SlotUse slotUse,
            SettingLayers layers) {
        Limit<C> limit = new Limit<>(
                name,
                label,
                tiers,
                counters,
                terms,
                layers.get(ON_MISSING_KEY).orElse(Limit.OnMissingKey.SHARED),
                layers.get(MAX_WAIT).map(Micros::of).orElse(tiers.plain().delaysCalls() ? Charge.UNBOUNDED_WAIT : 0),
                fallback,
                layers.get(SHADOW).orElse(false),
                slotUse);
        return layers.get(Attribute.ENABLED).orElse(true) ? Optional.of(limit) : Optional.empty();
    }

    /** Rejects an entry point's own expression that reads a request it cannot see. Properties may serve other uses. */
    private void requireRequest(Source own, SettingLayers layers) {
        for (Attribute<String> attribute : LimitProperties.ATTRIBUTES.expressions()) {
            if (!entryPoint.seesRequests()
                    && layers.sourceOf(attribute).filter(own::equals).isPresent()
                    && trusted.inputs(own.get(attribute).orElseThrow()).request()) {
                throw own.fault(
                        attribute.name(),
                        "in WebFlux only a method that returns a Mono or a Flux, or suspends, sees the request;"
                                + " pass it the value as an argument, and write that with #");
            }
        }
    }

    private <T> Optional<T> expression(
            SettingLayers layers, Attribute<String> attribute, BiFunction<ExpressionCompiler, String, T> parser) {
        return new UseSettings(entryPoint, layers)
                .read(
                        attribute,
                        (source, text) -> parser.apply(source.origin().isTrusted() ? trusted : untrusted, text));
    }
}
