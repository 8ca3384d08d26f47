package dev.sluice.internal.redis.simulation;

import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.config.settings.HeaderStyle;
import dev.sluice.internal.entry.http.RequestCharges;
import java.util.List;
import java.util.Objects;
import org.springframework.test.util.ReflectionTestUtils;

/** A request, which has its values both as headers and as the arguments of an {@link Instance}'s method. */
final class Request implements RequestView {
    private static final List<String> NAMES = List.of("user", "cost", "tier", "actual", "date");

    final RequestCharges charges = new RequestCharges(HeaderStyle.NONE);
    final String path;
    private final Object[] values;

    Request(String path, String user, long cost, String tier, Long actualCost) {
        this.path = path;
        this.values = new Object[] {user, cost, tier, actualCost, Rule.billingDate(user)};
    }

    Object[] arguments() {
        return values;
    }

    @Override
    public String get(Part part, String name) {
        return part == Part.HEADER ? Objects.toString(values[NAMES.indexOf(name)], null) : null;
    }

    @Override
    public boolean hasPaid(String limit) {
        return ReflectionTestUtils.<Boolean>invokeMethod(charges, "hasPaid", limit);
    }

    @Override
    public boolean hasPaidByPath(String limit) {
        return ReflectionTestUtils.<Boolean>invokeMethod(charges, "hasPaidByPath", limit);
    }
}
