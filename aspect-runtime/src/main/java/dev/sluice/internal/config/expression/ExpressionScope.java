package dev.sluice.internal.config.expression;

import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an expression may name besides the request.
 *
 * @param parameters the method's parameters, in order
 * @param beans whether {@code @bean} is allowed
 * @param ended whether the call has ended, and so has a {@code status}
 */
public record ExpressionScope(List<Variable> parameters, boolean beans, boolean ended) {

    public ExpressionScope(List<Variable> parameters, boolean beans) {
        this(parameters, beans, false);
    }

    /** After the call, when {@code #result} and {@code #exception} follow the arguments. */
    ExpressionScope afterCall() {
        Stream<Variable> outcome =
                Stream.of(new Variable("result", Object.class), new Variable("exception", Object.class));
        return new ExpressionScope(Stream.concat(parameters.stream(), outcome).toList(), beans, true);
    }

    /** @param name null if the class was compiled without {@code -parameters} */
    public record Variable(@Nullable String name, Type type) {}

    /** Where the argument for each variable name is. */
    Map<String, Integer> positions() {
        Map<String, Integer> positions = new HashMap<>();
        for (int i = 0; i < parameters.size(); i++) {
            positions.put("p" + i, i);
            positions.put("a" + i, i);
        }
        for (int i = 0; i < parameters.size(); i++) {
            String name = parameters.get(i).name();
            if (name != null) {
                positions.put(name, i);
            }
        }
        return positions;
    }

    String describeVariables() {
        if (parameters.isEmpty()) {
            return "there are no arguments here";
        }
        if (parameters.get(0).name() == null) {
            return "the class was compiled without -parameters, so turn that on or write #p0 for the first argument";
        }
        return "the arguments are "
                + parameters.stream().map(p -> "#" + p.name()).collect(Collectors.joining(", "));
    }
}
