package dev.sluice.internal.config.expression;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.config.expression.RequestView.Part;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.store.KeyFormatter;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.expression.BeanResolver;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.spel.SpelCompilerMode;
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
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Compiles one entry point's SpEL expressions. An invalid expression throws {@link IllegalArgumentException}. */
public final class ExpressionCompiler {

    private static final Pattern QUOTED_BY_MISTAKE = Pattern.compile(
            "[\"'](.*[#@]\\w.*|.*(header|query|cookie|pathVar)\\[.*|\\{?(ip|user)\\b[^:]*(\\?:.*)?)[\"']");

    private static final @Nullable Method MONO_TO_FUTURE =
            ClassUtils.isPresent("reactor.core.publisher.Mono", ExpressionCompiler.class.getClassLoader())
                    ? ClassUtils.getMethod(
                            ClassUtils.resolveClassName(
                                    "reactor.core.publisher.Mono", ExpressionCompiler.class.getClassLoader()),
                            "toFuture")
                    : null;

    private final ExpressionScope scope;
    private final BeanFactory beans;
    private final @Nullable ClassLoader classLoader;
    private final SpelParserConfiguration configuration;
    private boolean readsUser;

    public ExpressionCompiler(ExpressionScope scope, BeanFactory beans, @Nullable ClassLoader classLoader) {
        this.scope = scope;
        this.beans = beans;
        this.classLoader = classLoader;
        this.configuration = new SpelParserConfiguration(SpelCompilerMode.MIXED, classLoader);
    }

    public boolean readsUser() {
        return readsUser;
    }

    /** Whether the expression, which must have been compiled before, reads any part of the request. */
    public boolean readsRequest(String text) {
        SpelNode node = new SpelExpressionParser(configuration).parseRaw(text).getAST();
        return new NameCheck(scope.afterCall(), beans).check(node).stream().anyMatch(name -> !name.equals("status"));
    }

    /** The function returns null for a call whose key, or any part of the key, is null or blank. */
    public Function<Call, @Nullable String> key(String text) {
        SpelNode node = parseRejectingQuotes(text);
        if (ExpressionRoot.MAPS.containsKey(node.toStringAST())) {
            throw new IllegalArgumentException("name one value, as in " + node.toStringAST() + "['X-Api-Key']");
        }
        Function<Call, @Nullable Object> value = keyPart(node, new KeyTypeCheck(scope, beans)::check);
        return call -> KeyFormatter.of(value.apply(call));
    }

    /** An unknown result counts as true, so that a client cannot escape a limit by omitting a value. */
    public Predicate<Call> condition(String text) {
        Function<Call, @Nullable Boolean> value = truthOf(text);
        Predicate<Call> holds = call -> !Boolean.FALSE.equals(value.apply(call));
        if (!new NameCheck(scope, beans).check(parse(text)).contains("path")) {
            return holds;
        }
        // Test both forms of the path: Spring routes /api/../x to /api/**, but an upstream may read it as /x.
        return call -> holds.test(call)
                || (!Objects.equals(
                                call.request().get(Part.PATH, ""),
                                call.request().get(Part.PATH_AS_SENT, ""))
                        && holds.test(withPathAsSent(call)));
    }

    private static Call withPathAsSent(Call call) {
        return new Call(
                call.arguments(),
                (part, name) -> call.request().get(part == Part.PATH ? Part.PATH_AS_SENT : part, name));
    }

    /** Unlike in {@link #condition}, an unknown result counts as false. */
    public BiPredicate<Call, Outcome> refundIf(String text) {
        ExpressionCompiler after = new ExpressionCompiler(scope.afterCall(), beans, classLoader);
        Function<Call, @Nullable Boolean> condition = after.truthOf(text);
        readsUser |= after.readsUser;
        return (call, outcome) -> {
            List<@Nullable Object> variables = new ArrayList<>(Arrays.asList(call.arguments())
                    .subList(0, scope.parameters().size()));
            variables.add(outcome.result());
            variables.add(outcome.exception());
            return Boolean.TRUE.equals(condition.apply(
                    new Call(variables.toArray(), new RequestWithStatus(call.request(), outcome.status()))));
        };
    }

    private record RequestWithStatus(RequestView request, int status) implements RequestView {
        @Override
        public @Nullable String get(Part part, String name) {
            return request.get(part, name);
        }
    }

    public ToLongFunction<Call> cost(String text) {
        SpelNode node = parse(text);
        if (text.matches("-\\s*\\d+|\\d*\\.\\d+")) {
            throw new IllegalArgumentException("write a whole number that is not negative, or an expression for one");
        }
        return new CostExpression(value(node));
    }

    /** The future completes at once, unless the expression returns a {@code Mono} or a {@code CompletionStage}. */
    public Function<Call, CompletableFuture<@Nullable String>> tier(String text) {
        if (text.matches("\\d+ ?/ ?\\d*[a-z]+")) {
            throw new IllegalArgumentException("it is an expression, so quote a rate: '100/1m'");
        }
        Function<Call, @Nullable Object> value = keyPart(parseRejectingQuotes(text), part -> {});
        return call -> {
            Object tier = value.apply(call);
            if (tier != null
                    && MONO_TO_FUTURE != null
                    && MONO_TO_FUTURE.getDeclaringClass().isInstance(tier)) {
                CompletableFuture<?> subscription = (CompletableFuture<?>) requireNonNull(ReflectionUtils.invokeMethod(
                        MONO_TO_FUTURE, call.inContext().apply(tier)));
                CompletableFuture<@Nullable String> name = subscription.thenApply(KeyFormatter::of);
                // Unsubscribe when the call stops waiting. A CompletionStage may be shared, so is never cancelled.
                var unused = name.whenComplete((known, failure) -> subscription.cancel(false));
                return name;
            }

            return tier instanceof CompletionStage<?> later
                    ? later.toCompletableFuture().thenApply(KeyFormatter::of)
                    : CompletableFuture.completedFuture(KeyFormatter.of(tier));
        };
    }

    private Function<Call, @Nullable Boolean> truthOf(String text) {
        if (ExpressionRoot.VALUES.containsKey(text)) {
            throw new IllegalArgumentException("it must be true or false, as in " + text + " != null");
        }
        return truth(parseRejectingQuotes(text));
    }

    /** Null stands for unknown, as in SQL: {@code unknown or true} is true, and {@code unknown and false} is false. */
    private Function<Call, @Nullable Boolean> truth(SpelNode node) {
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

    private SpelNode parseRejectingQuotes(String text) {
        SpelNode node = parse(text);
        if (node instanceof StringLiteral
                && QUOTED_BY_MISTAKE.matcher(text.strip()).matches()) {
            throw new IllegalArgumentException("in quotes it is the same text for every caller; remove them");
        }
        return node;
    }

    private SpelNode parse(String text) {
        try {
            SpelNode node =
                    new SpelExpressionParser(configuration).parseRaw(text).getAST();
            readsUser |= new NameCheck(scope, beans).check(node).contains("user");
            return node;
        } catch (ExpressionException e) {
            throw new IllegalArgumentException(e.getSimpleMessage() + "; write SpEL such as user ?: ip", e);
        }
    }

    /** Evaluates lists, ternaries, {@code ?:} and {@code +} itself: SpEL would turn a missing part into "u:null". */
    private Function<Call, @Nullable Object> keyPart(SpelNode node, Consumer<SpelNode> check) {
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
    private Function<Call, @Nullable Object> value(SpelNode node) {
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
        return call -> {
            try {
                return expression.getValue(new CallEvaluationContext(call, positions, resolver), type);
            } catch (SpelEvaluationException e) {
                if (SpelNullErrors.caused(e)) {
                    return null;
                }
                throw e;
            }
        };
    }
}
