package dev.sluice.internal.config.expression;

import dev.sluice.internal.config.expression.RequestView.Part;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.engine.pipeline.Terms;
import dev.sluice.internal.store.KeyFormatter;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.spel.SpelCompilerMode;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.SpelParserConfiguration;
import org.springframework.expression.spel.ast.StringLiteral;
import org.springframework.expression.spel.standard.SpelExpressionParser;

/** Compiles one entry point's SpEL expressions. An invalid expression throws {@link IllegalArgumentException}. */
public final class ExpressionCompiler {

    private static final Pattern QUOTED_BY_MISTAKE = Pattern.compile(
            "[\"'](.*[#@]\\w.*|.*(header|query|cookie|pathVar)\\[.*|\\{?(ip|user)\\b[^:]*(\\?:.*)?)[\"']");

    private final ExpressionScope scope;
    private final BeanFactory beans;
    private final SpelParserConfiguration configuration;
    private final NodeCompiler nodes;
    private Guard.Needs needs = Guard.Needs.NOTHING;

    public ExpressionCompiler(ExpressionScope scope, BeanFactory beans, @Nullable ClassLoader classLoader) {
        this(scope, beans, new SpelParserConfiguration(SpelCompilerMode.MIXED, classLoader));
    }

    private ExpressionCompiler(ExpressionScope scope, BeanFactory beans, SpelParserConfiguration configuration) {
        this.scope = scope;
        this.beans = beans;
        this.configuration = configuration;
        this.nodes = new NodeCompiler(scope, beans, configuration);
    }

    /** What the expressions compiled so far need. */
    public Guard.Needs needs() {
        return needs;
    }

    /** What an expression reads. It must have been compiled before. */
    public Inputs inputs(String text) {
        return BillingDates.isConstant(text)
                ? Inputs.NONE
                : new NameCheck(scope.afterCall(), beans)
                        .check(new SpelExpressionParser(configuration)
                                .parseRaw(text)
                                .getAST());
    }

    /** The function returns null for a call whose key, or any part of the key, is null or blank. */
    public Function<Call, @Nullable String> key(String text) {
        SpelNode node = parseRejectingQuotes(text);
        if (ExpressionRoot.isMap(node.toStringAST())) {
            throw new IllegalArgumentException("name one value, as in " + node.toStringAST() + "['X-Api-Key']");
        }
        Function<Call, @Nullable Object> value = nodes.keyPart(node, new KeyTypeCheck(scope, beans)::check);
        return call -> KeyFormatter.of(value.apply(call));
    }

    /** An unknown result counts as true, so that a client cannot escape a limit by omitting a value. */
    public Predicate<Call> condition(String text) {
        Function<Call, @Nullable Boolean> value = truthOf(text);
        Predicate<Call> holds = call -> !Boolean.FALSE.equals(value.apply(call));
        if (!new NameCheck(scope, beans).check(parse(text)).names().contains("path")) {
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
        return new Call(call.arguments(), new RequestViewDecorator(call.request()) {
            @Override
            public @Nullable String get(Part part, String name) {
                return super.get(part == Part.PATH ? Part.PATH_AS_SENT : part, name);
            }
        });
    }

    /** Unlike in {@link #condition}, an unknown result counts as false. */
    public BiPredicate<Call, Outcome> refundIf(String text) {
        Function<Call, @Nullable Boolean> condition = afterCall(after -> after.truthOf(text));
        return (call, outcome) -> Boolean.TRUE.equals(condition.apply(ended(call, outcome)));
    }

    /** If the call was cut short, it costs at least its reservation, so that hanging up saves a client nothing. */
    public Terms.ActualCost<Call> actualCost(String text) {
        ToLongFunction<Call> value = afterCall(after -> after.cost(text));
        boolean readsUsage = inputs(text).needs().tokenUsage();
        return (call, outcome, reserved) -> {
            long actual = value.applyAsLong(ended(call, outcome));
            Tokens tokens = readsUsage ? call.request().tokens() : null;
            boolean isFinal = tokens != null ? tokens.isFinal() : outcome.status() != Outcome.CLIENT_FAULT;
            return isFinal && actual >= 0 ? actual : Math.max(actual, reserved);
        };
    }

    private <T> T afterCall(Function<ExpressionCompiler, T> compile) {
        ExpressionCompiler after = new ExpressionCompiler(scope.afterCall(), beans, configuration);
        T compiled = compile.apply(after);
        needs = needs.and(after.needs);
        return compiled;
    }

    private Call ended(Call call, Outcome outcome) {
        return EndedRequest.of(call, scope.parameters().size(), outcome);
    }

    public ToLongFunction<Call> cost(String text) {
        SpelNode node = parse(text);
        if (text.matches("-\\s*\\d+|\\d*\\.\\d+")) {
            throw new IllegalArgumentException("write a whole number that is not negative, or an expression for one");
        }
        return new CostExpression(nodes.value(node));
    }

    public Function<Call, CompletableFuture<@Nullable String>> tier(String text) {
        if (text.matches("\\d+ ?/ ?\\d*[a-z]+")) {
            throw new IllegalArgumentException("it is an expression, so quote a rate: '100/1m'");
        }
        Function<Call, @Nullable Object> value = nodes.keyPart(parseRejectingQuotes(text), part -> {});
        return call -> Lookups.of(call, value.apply(call), KeyFormatter::of);
    }

    public Function<Call, CompletableFuture<@Nullable LocalDate>> cycleStart(String text, ZoneId zone) {
        LocalDate constant = BillingDates.constant(text, zone).orElse(null);
        if (text.matches("\\d+")) {
            throw new IllegalArgumentException("write a whole date such as 2027-01-31, or an expression for one");
        }
        Function<Call, @Nullable Object> value = constant != null ? call -> constant : nodes.value(parse(text));
        return call -> Lookups.of(call, value.apply(call), date -> BillingDates.of(date, zone));
    }

    private Function<Call, @Nullable Boolean> truthOf(String text) {
        if (ExpressionRoot.VALUES.containsKey(text)) {
            throw new IllegalArgumentException("it must be true or false, as in " + text + " != null");
        }
        return nodes.truth(parseRejectingQuotes(text));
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
            needs = needs.and(new NameCheck(scope, beans).check(node).needs());
            return node;
        } catch (ExpressionException e) {
            throw new IllegalArgumentException(e.getSimpleMessage() + "; write SpEL such as user ?: ip", e);
        }
    }
}
