package dev.sluice.internal.gateway;

import dev.sluice.internal.config.plan.Declaration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.filter.OrderedGatewayFilter;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.AnnotationAwareOrderComparator;

/**
 * A route's filters in running order. Sluice's filters with no other filter between them form one stage, whose limits
 * are decided together: {@code [RateLimited, Auth, RateLimited, CircuitProtected]} has two stages.
 */
final class FilterLayout {

    /** Marks where rules from annotations and {@code routes} apply: first, after the gateway's response writer. */
    private static final GatewayFilter UNLISTED =
            new OrderedGatewayFilter((exchange, chain) -> chain.filter(exchange), 0);

    /** @param position how many of the route's other filters run before the stage */
    private record Stage(int position, int order) {}

    private record Listed(DeclarationFilter filter, int stage) {}

    private final List<GatewayFilter> others = new ArrayList<>();
    private final List<Stage> stages = new ArrayList<>();
    private final List<Listed> limits = new ArrayList<>();
    private @Nullable Listed breaker;
    private int unlistedStage;

    /** @param globalOrders the global filters' orders; a global filter runs before a route's of the same order */
    FilterLayout(Route route, List<Integer> globalOrders) {
        for (GatewayFilter filter : inRunningOrder(route)) {
            DeclarationFilter declaring = DeclarationFilter.in(filter);
            if (declaring != null) {
                add(new Listed(declaring, stageAt(((Ordered) filter).getOrder(), globalOrders)));
            } else if (filter.equals(UNLISTED)) {
                unlistedStage = stageAt(0, globalOrders);
            } else {
                others.add(filter);
            }
        }
    }

    private static List<GatewayFilter> inRunningOrder(Route route) {
        List<GatewayFilter> filters = new ArrayList<>(List.of(UNLISTED));
        for (GatewayFilter filter : route.getFilters()) {
            // A filter without an order would run after the upstream call.
            filters.add(filter instanceof DeclarationFilter ? new OrderedGatewayFilter(filter, 0) : filter);
        }
        AnnotationAwareOrderComparator.sort(filters);
        return filters;
    }

    /** The index of the last stage if no other filter runs in between, or else of a new stage. */
    private int stageAt(int order, List<Integer> globalOrders) {
        Stage last = stages.isEmpty() ? null : stages.get(stages.size() - 1);
        if (last == null
                || last.position < others.size()
                || globalOrders.stream().anyMatch(global -> global > last.order && global <= order)) {
            stages.add(new Stage(others.size(), order));
        }
        return stages.size() - 1;
    }

    /** A route's own breaker replaces a default one, wherever each is listed. */
    private void add(Listed listed) {
        if (listed.filter.isLimit()) {
            limits.add(listed);
        } else if (breaker == null || listed.filter.serial() > breaker.filter.serial()) {
            breaker = listed;
        }
    }

    List<Map<String, Object>> listedArguments() {
        return Stream.concat(limits.stream(), Stream.ofNullable(breaker))
                .map(listed -> listed.filter.arguments())
                .toList();
    }

    Declaration declaredOn(RouteEntryPoint entryPoint) {
        return new Declaration(
                limits.stream().map(limit -> limit.filter.source(entryPoint)).toList(),
                breaker == null ? null : breaker.filter.source(entryPoint));
    }

    int stages() {
        return stages.size();
    }

    /** @param index in the route's whole declaration, which begins with the listed limits */
    int stageOfLimit(int index) {
        return index < limits.size() ? limits.get(index).stage : unlistedStage;
    }

    int stageOfBreaker() {
        return breaker == null ? unlistedStage : breaker.stage;
    }

    /** The route's filters, with Sluice's declarations replaced by one filter for each stage. */
    List<GatewayFilter> filters(IntFunction<GatewayFilter> ofStage) {
        List<GatewayFilter> filters = new ArrayList<>(others);
        for (int i = 0; i < stages.size(); i++) {
            Stage stage = stages.get(i);
            filters.add(stage.position + i, new OrderedGatewayFilter(ofStage.apply(i), stage.order));
        }
        if (stages.size() > 1) {
            Stage first = stages.get(0);
            filters.add(first.position, new OrderedGatewayFilter(new IgnoreLateEditsFilter(), first.order));
        }
        return filters;
    }
}
