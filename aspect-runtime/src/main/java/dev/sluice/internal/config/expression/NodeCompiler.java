package dev.sluice.internal.config.expression;

import dev.sluice.internal.config.expression.RequestView.Part;
import dev.sluice.internal.store.KeyFormatter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.expression.BeanResolver;
import org.springframework.expression.spel.SpelEvaluationException;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.SpelParserConfiguration;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.Elvis;
import org.springframework.expression.spel.ast.Indexer;
import org.springframework.expression.spel.ast.InlineList;
import org.springframework.expression.spel.ast.OpAnd;
import org.springframework.expression.spel.ast.OpOr;
import org.springframework.expression.spel.ast.OpPlus;
import org.springframework.expression.spel.ast.OperatorNot;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.SpelNodeImpl;
import org.springframework.expression.spel.ast.StringLiteral;
import org.springframework.expression.spel.ast.Ternary;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;

/** Turns checked SpEL syntax trees into functions, with Sluice's rules for missing values. */
record NodeCompiler(ExpressionScope scope, BeanFactory beans, SpelParserConfiguration configuration) {

    /** Null stands for unknown, as in SQL: {@code unknown or true} is true, and {@code unknown and false} is false. */
    Function<Call, @Nullable Boolean> truth(SpelNode node) {
        if (node instanceof OperatorNot) {
            var operand = truth(node.getChild(0));
            return call -> {
                Boolean value = operand.apply(call);
                return value == null ? null : !value;
            };
        }
        if (node instanceof Elvis) {
            return elvis(truth(node.getChild(0)), truth(node.getChild(1)));
        }
        if (node instanceof OpOr || node instanceof OpAnd) {
            Boolean decisive = node instanceof OpOr;
            var left = truth(node.getChild(0));
            var right = truth(node.getChild(1));
            return call -> {
                Boolean first = left.apply(call);
                if (decisive.equals(first)) {
                    return first;
                }
                Boolean second = right.apply(call);
                return (first != null || decisive.equals(second)) ? second : null;
            };
        }
        return typed(node, Boolean.class);
    }

    /** SpEL's {@code ?:}, except that a null midway also picks the right side, as in {@code #order.user.id ?: ip}. */
    private static <T> Function<Call, @Nullable T> elvis(
            Function<Call, @Nullable T> left, Function<Call, @Nullable T> right) {
        return call -> {
            T first = left.apply(call);
            return first == null || "".equals(first) || Optional.empty().equals(first) ? right.apply(call) : first;
        };
    }

    /** Evaluates lists, ternaries, {@code ?:} and {@code +} itself: SpEL would turn a missing part into "u:null". */
    Function<Call, @Nullable Object> keyPart(SpelNode node, Consumer<SpelNode> check) {
        if (node instanceof InlineList) {
            List<Function<Call, @Nullable Object>> parts = IntStream.range(0, node.getChildCount())
                    .mapToObj(i -> keyPart(node.getChild(i), check))
                    .toList();
            return call -> KeyFormatter.composite(parts, part -> part.apply(call));
        }
        if (node instanceof Ternary) {
            var condition = truth(node.getChild(0));
            var yes = keyPart(node.getChild(1), check);
            var no = keyPart(node.getChild(2), check);
            return call -> (Boolean.TRUE.equals(condition.apply(call)) ? yes : no).apply(call);
        }
        if ((node instanceof Elvis || node instanceof OpPlus) && node.getChildCount() == 2) {
            var left = keyPart(node.getChild(0), check);
            var right = keyPart(node.getChild(1), check);
            if (node instanceof OpPlus) {
                return call -> KeyFormatter.plus(left.apply(call), right.apply(call));
            }
            return call -> {
                String first = KeyFormatter.of(left.apply(call));
                return first != null ? first : right.apply(call);
            };
        }
        check.accept(node);
        return node instanceof StringLiteral literal
                ? call -> new KeyFormatter.Literal(
                        String.valueOf(literal.getLiteralValue().getValue()))
                : value(node);
    }

    /** Fast path: the commonest expressions, such as {@code ip} or {@code #id}, need no evaluation context. */
    Function<Call, @Nullable Object> value(SpelNode node) {
        if (node instanceof Elvis) {
            return elvis(value(node.getChild(0)), value(node.getChild(1)));
        }
        String text = node.toStringAST();
        Integer position = node instanceof VariableReference ? scope.positions().get(text.substring(1)) : null;
        if (position != null) {
            return call -> call.arguments()[position];
        }
        Part part = node instanceof PropertyOrFieldReference ? ExpressionRoot.VALUES.get(text) : null;
        if (part != null) {
            return call -> call.request().get(part, "");
        }
        Part map = node instanceof CompoundExpression && node.getChildCount() == 2
                ? ExpressionRoot.MAPS.get(node.getChild(0).toStringAST())
                : null;
        if (map != null
                && node.getChild(1) instanceof Indexer index
                && index.getChild(0) instanceof StringLiteral literal) {
            String name = String.valueOf(literal.getLiteralValue().getValue());
            return call -> call.request().get(map, name);
        }
        return typed(node, Object.class);
    }

    /** Evaluates with SpEL, but returns null where SpEL fails on a missing value, as in a null's property. */
    private <T> Function<Call, @Nullable T> typed(SpelNode node, Class<T> type) {
        SpelExpression expression = new SpelExpression(node.toStringAST(), (SpelNodeImpl) node, configuration);
        Map<String, Integer> positions = scope.positions();
        BeanResolver resolver = new BeanFactoryResolver(beans);
        Roles roles = new Roles(beans);
        return call -> {
            try {
                return expression.getValue(new CallEvaluationContext(call, positions, resolver, roles), type);
            } catch (SpelEvaluationException e) {
                if (SpelNullErrors.caused(e)) {
                    return null;
                }
                throw e;
            }
        };
    }
}
