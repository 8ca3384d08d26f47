package dev.sluice.internal.config.expression;

import dev.sluice.internal.config.address.AddressRanges;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.Assign;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.ConstructorReference;
import org.springframework.expression.spel.ast.FunctionReference;
import org.springframework.expression.spel.ast.Literal;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.OpDec;
import org.springframework.expression.spel.ast.OpInc;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.TypeReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.util.ClassUtils;

/** Rejects unknown names and forbidden constructs in an expression. SpEL would read an unknown variable as null. */
final class NameCheck {

    private final ExpressionScope scope;
    private final Map<String, Integer> positions;
    private final BeanFactory beans;
    private final Set<String> names = new HashSet<>();

    NameCheck(ExpressionScope scope, BeanFactory beans) {
        this.scope = scope;
        this.positions = scope.positions();
        this.beans = beans;
    }

    Inputs check(SpelNode expression) {
        visit(expression, true, true);
        if (names.contains("tokens") && !names.contains(Inputs.TOKEN_ESTIMATE) && !names.contains(Inputs.TOKEN_USAGE)) {
            checkTokens("");
        }
        return new Inputs(names);
    }

    /**
     * @param onRoot whether the node reads from the root object: in {@code path.length()}, only {@code path} does
     * @param rootInScope false inside a selection or projection, where a bare name is a property of the element
     */
    private void visit(SpelNode node, boolean onRoot, boolean rootInScope) {
        if (node instanceof Assign) {
            throw new IllegalArgumentException("assignment is not allowed; to compare, write ==");
        } else if (node instanceof TypeReference
                || node instanceof ConstructorReference
                || node instanceof FunctionReference
                || node instanceof OpInc
                || node instanceof OpDec) {
            throw new IllegalArgumentException(
                    node.toStringAST() + " is not allowed; put types, constructors and assignments in a bean's method");
        } else if (node instanceof VariableReference) {
            checkVariable(node.toStringAST().substring(1));
        } else if (node instanceof BeanReference) {
            checkBean(node.toStringAST().substring(1).replace("'", ""));
        } else if (onRoot
                && node instanceof MethodReference call
                && Set.of("hasRole", "ipIn").contains(call.getName())) {
            checkFunction(call);
        } else if (onRoot && (node instanceof PropertyOrFieldReference || node instanceof MethodReference)) {
            checkRootName(node.toStringAST());
        } else if (node instanceof CompoundExpression) {
            checkSecondStep(node.getChild(0).toStringAST(), node.getChild(1), onRoot);
        }
        boolean inScope = rootInScope && !(node instanceof Selection || node instanceof Projection);
        for (int i = 0; i < node.getChildCount(); i++) {
            boolean followsStep = node instanceof CompoundExpression && i > 0;
            visit(node.getChild(i), inScope && !followsStep, inScope);
        }
    }

    private void checkVariable(String name) {
        names.add("#" + name);
        if (name.equals("root")) {
            names.addAll(ExpressionRoot.VALUES.keySet());
            names.add("status");
        } else if (!name.equals("this") && !positions.containsKey(name)) {
            boolean ofRequest = ExpressionRoot.VALUES.containsKey(name) || ExpressionRoot.isMap(name);
            throw new IllegalArgumentException("#" + name + " is unknown; " + scope.describeVariables()
                    + (ofRequest ? ". For the request's, write " + name + " without #" : ""));
        }
    }

    private void checkBean(String name) {
        if (!scope.beans()) {
            throw new IllegalArgumentException("a route definition cannot call beans; put the expression under "
                    + "sluice.limits.<name> and write RateLimited=<name>");
        }
        if (!beans.containsBean(name)) {
            throw new IllegalArgumentException("there is no bean named " + name);
        }
    }

    private void checkRootName(String name) {
        boolean ofOutcome = name.equals("status") || name.equals("responseHeader");
        if (ofOutcome && !scope.ended()) {
            throw new IllegalArgumentException(
                    name + " is unknown until the call has ended; only refundIf and actualCost can read it");
        }
        if (name.equals("tokens") && !scope.tokens()) {
            throw new IllegalArgumentException("tokens is read from a gateway route's traffic; give the limit routes"
                    + (positions.containsKey(name)
                            ? ", or write #tokens for the argument"
                            : ", or read the cost from the response"));
        }
        if (!ExpressionRoot.VALUES.containsKey(name)
                && !ExpressionRoot.isMap(name)
                && !ofOutcome
                && !name.equals("tokens")) {
            throw new IllegalArgumentException(
                    name + " is unknown; the request has " + ExpressionRoot.NAMES + ". Text is written '" + name + "'"
                            + (positions.containsKey(name) ? ", and the argument #" + name : ""));
        }
        names.add(name);
    }

    private void checkFunction(MethodReference call) {
        boolean ranges = call.getName().equals("ipIn");
        if (call.getChildCount() == 0 || (!ranges && call.getChildCount() > 1)) {
            throw new IllegalArgumentException(
                    ranges
                            ? "write ipIn('10.0.0.0/8', '2001:db8::/32')"
                            : "give one role, as in hasRole('A') or hasRole('B')");
        }
        for (int i = 0; ranges && i < call.getChildCount(); i++) {
            if (call.getChild(i) instanceof Literal text) {
                var unused = AddressRanges.parse(
                        String.valueOf(text.getLiteralValue().getValue()));
            }
        }
        names.add(call.getName());
    }

    private void checkTokens(String property) {
        if (property.equals("estimate")) {
            names.add(Inputs.TOKEN_ESTIMATE);
        } else if (scope.ended() && Set.of("input", "output", "total").contains(property)) {
            names.add(Inputs.TOKEN_USAGE);
        } else {
            throw new IllegalArgumentException(
                    "write tokens.estimate or, in actualCost, tokens.input, tokens.output or tokens.total");
        }
    }

    /** Catches a misspelt second step, as in {@code #order.idd}, where the first step's concrete type is known. */
    private void checkSecondStep(String first, SpelNode second, boolean onRoot) {
        Class<?> bean = first.startsWith("@") && beans.containsBean(first.substring(1))
                ? beans.getType(first.substring(1), false)
                : null;
        if (bean != null
                && !bean.isInterface()
                && second instanceof MethodReference call
                && !ClassUtils.hasAtLeastOneMethodWithName(bean, call.getName())) {
            throw new IllegalArgumentException("the bean " + first + " has no method " + call.getName());
        }
        if (!(second instanceof PropertyOrFieldReference reference)) {
            return;
        }
        String property = reference.getName();
        if (onRoot && first.equals("tokens") && scope.tokens()) {
            checkTokens(property);
        }
        if (onRoot && ExpressionRoot.isMap(first)) {
            throw new IllegalArgumentException("write " + first + "['" + property + "']");
        }
        Integer position = first.startsWith("#") ? positions.get(first.substring(1)) : null;
        Class<?> type = position != null
                ? ResolvableType.forType(scope.parameters().get(position).type())
                        .toClass()
                : onRoot && ExpressionRoot.VALUES.containsKey(first) ? String.class : Object.class;
        boolean certain = type != Object.class && !Modifier.isAbstract(type.getModifiers());
        if (certain
                && BeanUtils.getPropertyDescriptor(type, property) == null
                && !ClassUtils.hasMethod(type, property)
                && Stream.of(type.getFields())
                        .noneMatch(field -> field.getName().equals(property))) {
            throw new IllegalArgumentException(
                    first + " is a " + type.getSimpleName() + ", which has no public property " + property);
        }
    }
}
