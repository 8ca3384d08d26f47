package dev.sluice.internal.config.expression;

import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an expression may use besides the request: the method's parameters, {@code @bean} references if {@code beans} is
 * set, a model's {@code tokens} if that is, and the outcome if the call has {@code ended}.
 */
public record ExpressionScope(List<Variable> parameters, boolean beans, boolean tokens, boolean ended) {

    public ExpressionScope(List<Variable> parameters, boolean beans, boolean tokens) {
        this(parameters, beans, tokens, false);
    }

    /** The scope after a call, which appends {@code #result} and {@code #exception} to the parameters. */
    ExpressionScope afterCall() {
        Stream<Variable> outcome =
                Stream.of(new Variable("result", Object.class), new Variable("exception", Object.class));
        return new ExpressionScope(Stream.concat(parameters.stream(), outcome).toList(), beans, tokens, true);
    }

    /** @param name null if the class was compiled without {@code -parameters} */
    public record Variable(@Nullable String name, Type type) {}

    /** Maps each variable name, including the aliases {@code p0} and {@code a0}, to the index of its argument. */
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
