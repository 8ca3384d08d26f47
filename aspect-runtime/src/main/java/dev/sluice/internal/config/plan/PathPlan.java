package dev.sluice.internal.config.plan;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.expression.ExpressionCompiler;
import dev.sluice.internal.config.expression.ExpressionScope;
import dev.sluice.internal.config.expression.Inputs;
import dev.sluice.internal.config.path.PathPatterns;
import dev.sluice.internal.config.path.PathRule;
import dev.sluice.internal.config.path.PathRules;
import dev.sluice.internal.config.settings.Attribute;
import dev.sluice.internal.config.settings.LimitProperties;
import dev.sluice.internal.config.settings.PathStage;
import dev.sluice.internal.config.settings.RuleCatalog;
import dev.sluice.internal.config.settings.SettingLayers;
import dev.sluice.internal.config.settings.Settings;
import dev.sluice.internal.config.settings.Source;
import dev.sluice.internal.config.settings.TextParser;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.engine.pipeline.Limit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;

/** The part of a {@link Plan} that comes from {@code paths}: an entry point for each block of properties that has them. */
final class PathPlan {

    private static final Pattern PATH_VARIABLE = Pattern.compile("pathVar\\['([\\w-]+)']");

    private record Use(
            GuardHolder holder, Source block, SettingLayers layers, boolean isLimit, PathPatterns patterns) {}

    private final PathSupport support;
    private final ExpressionCompiler expressions;
    private final List<Use> uses = new ArrayList<>();

    PathPlan(Settings settings, PathSupport support, Planner planner, ConfigurableBeanFactory beans) {
        this.support = support;
        this.expressions =
                new ExpressionCompiler(new ExpressionScope(List.of(), true, false), beans, beans.getBeanClassLoader());
        settings.limits().entries().forEach(entry -> add(entry, settings.limits(), true, planner));
        settings.breakers().entries().forEach(entry -> add(entry, settings.breakers(), false, planner));
    }

    private void add(RuleCatalog.Entry entry, RuleCatalog catalog, boolean isLimit, Planner planner) {
        Source block = entry.source();
        for (Attribute<?> attribute : List.of(Attribute.METHODS, Attribute.STAGE)) {
            if (block.sets(attribute) && !block.sets(Attribute.PATHS)) {
                throw block.fault(attribute.name(), "it goes with paths; add them, such as paths: /**");
            }
        }
        if (block.sets(Attribute.PATHS) && support != PathSupport.NONE) {
            Source named = new Source(block.origin(), Map.of(Attribute.NAME.name(), entry.name()));
            GuardHolder holder = new GuardHolder(
                    new PathEntryPoint(entry, support == PathSupport.REACTIVE),
                    isLimit ? new Declaration(List.of(named), null) : new Declaration(List.of(), named),
                    false,
                    planner);
            PathPatterns patterns = block.read(
                            Attribute.PATHS.name(),
                            text -> new PathPatterns(Attribute.PATHS.reader().apply(text)))
                    .orElseThrow();
            uses.add(new Use(holder, block, catalog.layersFor(entry.name(), List.of()), isLimit, patterns));
        }
    }

    Stream<GuardHolder> holders() {
        return uses.stream().map(Use::holder);
    }

    /** Throws if another use of a rule with paths would be overruled by it, or the filter that a rule needs is absent. */
    void check(List<RuleUse> limits, List<RuleUse> breakers) {
        for (Use use : uses) {
            String id = TextParser.canonical(use.holder.entryPoint.name());
            (use.isLimit ? limits : breakers)
                    .stream()
                            .filter(other ->
                                    other.holder() != use.holder && other.id().equals(id))
                            .forEach(other -> checkSharing(use, other));
            LimitProperties.ATTRIBUTES.expressions().forEach(expression -> checkInputs(use, expression));
            if (support == PathSupport.SERVLET_BEFORE_SECURITY
                    && (stage(use) == PathStage.AFTER_SECURITY
                            || reads(use, LimitProperties.ATTRIBUTES.expressions(), Inputs::user))) {
                throw use.block.fault(
                        Attribute.PATHS.name(),
                        "it needs a filter after Spring Security's, which an application gets only if it starts with paths; restart it");
            }
        }
    }

    /** Rejects what would be null for every request. */
    private void checkInputs(Use use, Attribute<String> expression) {
        String text = use.block.get(expression).orElse(null);
        if (text != null && expressions.inputs(text).names().contains("#result")) {
            throw use.block.fault(
                    expression.name(),
                    "paths do not see a handler's result; read status or responseHeader['…'], or annotate the handler");
        }
        for (Matcher variable = PATH_VARIABLE.matcher(requireNonNullElse(text, "")); variable.find(); ) {
            if (!Pattern.compile("\\{\\*?" + variable.group(1) + "[}:]")
                    .matcher(use.block.get(Attribute.PATHS).orElseThrow().toString())
                    .find()) {
                throw use.block.fault(
                        expression.name(),
                        "none of the paths has that variable; write one such as /tenants/{" + variable.group(1)
                                + "}/**");
            }
        }
    }

    private static void checkSharing(Use use, RuleUse other) {
        if (!use.isLimit) {
            throw use.block.fault(
                    Attribute.PATHS.name(),
                    other.holder().entryPoint
                            + " uses this breaker too, so it would count a request twice; give each its own name");
        }
        for (Attribute<String> expression : LimitProperties.ATTRIBUTES.expressions()) {
            if (other.source().sets(expression) && !use.block.sets(expression)) {
                throw other.source()
                        .fault(
                                expression.name(),
                                "the limit also has paths, which charge a request first and only once; move it to "
                                        + use.block.origin().of(expression.name()) + ", or give each its own name");
            }
        }
    }

    /** Null if no rule applies by path. Only after the holders have their guards. */
    @Nullable
    PathRules rules() {
        List<PathRule> rules = uses.stream()
                .filter(use -> use.layers.get(Attribute.ENABLED).orElse(true))
                .map(this::rule)
                .toList();
        return rules.isEmpty() ? null : new PathRules(rules);
    }

    private PathRule rule(Use use) {
        Guard<Call> guard = use.holder.guard();
        if (reads(
                use,
                LimitProperties.ATTRIBUTES.expressions(),
                inputs -> inputs.names().contains("route") || inputs.names().contains("pathVar"))) {
            Limit<Call> limit = guard.limits().get(0);
            guard = new Guard<>(
                    List.of(limit.with(limit.terms().seeing(use.patterns::asMatched))), null, guard.needs());
        }
        String id = TextParser.canonical(use.holder.entryPoint.name());
        return new PathRule(
                use.isLimit ? id : "breaker " + id,
                use.patterns,
                use.block.get(Attribute.METHODS).orElse(Set.of()),
                stage(use),
                guard);
    }

    /** A breaker comes after, so that refused sign-ins neither dilute its failure rate nor use up its trial calls. */
    private PathStage stage(Use use) {
        boolean needsUser = reads(
                use,
                List.of(
                        LimitProperties.KEY,
                        LimitProperties.TIER,
                        LimitProperties.COST,
                        LimitProperties.CONDITION,
                        LimitProperties.CYCLE_START),
                Inputs::user);
        return use.layers
                .get(Attribute.STAGE)
                .orElse(needsUser || !use.isLimit ? PathStage.AFTER_SECURITY : PathStage.BEFORE_SECURITY);
    }

    private boolean reads(Use use, List<Attribute<String>> attributes, Predicate<Inputs> test) {
        return attributes.stream()
                .flatMap(attribute -> use.layers.get(attribute).stream())
                .map(expressions::inputs)
                .anyMatch(test);
    }
}
