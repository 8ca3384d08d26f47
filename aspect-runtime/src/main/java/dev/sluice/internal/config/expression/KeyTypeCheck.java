package dev.sluice.internal.config.expression;

import dev.sluice.internal.store.ValueFormatter;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.security.Principal;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.Indexer;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.util.StringUtils;

/** Rejects a key part whose declared type cannot be a key. Object and most abstract types are left to call time. */
record KeyTypeCheck(ExpressionScope scope, BeanFactory beans) {

    void check(SpelNode part) {
        check(typeOf(part), false, new HashSet<>());
    }

    /** @param nested whether the type is inside a record, set or map, rather than directly a part of the key */
    private static void check(ResolvableType declared, boolean nested, Set<Class<?>> records) {
        Class<?> type = declared.toClass();
        if (type == Object.class || type == String.class || type.isPrimitive()) {
            return;
        }
        if (type.isArray()) {
            check(declared.getComponentType(), nested, records);
        } else if (type == Optional.class) {
            check(declared.getGeneric(), nested, records);
        } else if (Collection.class.isAssignableFrom(type)) {
            check(declared.asCollection().getGeneric(), nested || Set.class.isAssignableFrom(type), records);
        } else if (Map.class.isAssignableFrom(type)) {
            Stream.of(declared.asMap().getGenerics()).forEach(side -> check(side, true, records));
        } else if (Future.class.isAssignableFrom(type)
                || ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null) {
            throw new IllegalArgumentException("A " + type.getName()
                    + " cannot be a key, as its value comes later; annotate a method that takes the value");
        } else if (!Modifier.isAbstract(type.getModifiers()) && (nested || !Principal.class.isAssignableFrom(type))) {
            if (!(nested ? ValueFormatter.hasTextOrHash(type) : ValueFormatter.hasText(type))) {
                throw new IllegalArgumentException(ValueFormatter.noToStringMessage(type));
            }
            if (ValueFormatter.showsComponents(type) && records.add(type)) {
                for (RecordComponent component : type.getRecordComponents()) {
                    check(ResolvableType.forType(component.getGenericType(), declared), true, records);
                }
            }
        }
    }

    private ResolvableType typeOf(SpelNode node) {
        if (node instanceof CompoundExpression) {
            ResolvableType type = typeOf(node.getChild(0));
            for (int i = 1; i < node.getChildCount(); i++) {
                type = typeAfter(type, node.getChild(i));
            }
            return type;
        }
        String name = node.toStringAST().replaceAll("^[#@]|'", "");
        Integer position = node instanceof VariableReference ? scope.positions().get(name) : null;
        if (position != null) {
            return ResolvableType.forType(scope.parameters().get(position).type());
        }
        return node instanceof BeanReference
                ? ResolvableType.forClass(beans.getType(name, false))
                : ResolvableType.NONE;
    }

    private static ResolvableType typeAfter(ResolvableType owner, SpelNode step) {
        if (step instanceof Indexer) {
            return owner.isArray()
                    ? owner.getComponentType()
                    : Map.class.isAssignableFrom(owner.toClass())
                            ? owner.asMap().getGeneric(1)
                            : owner.asCollection().getGeneric();
        }
        if (step instanceof MethodReference call) {
            return returnType(owner, call.getName(), call.getChildCount()).orElse(ResolvableType.NONE);
        }
        if (!(step instanceof PropertyOrFieldReference property)) {
            return ResolvableType.NONE;
        }
        return returnType(owner, "get" + StringUtils.capitalize(property.getName()), 0)
                .or(() -> returnType(owner, property.getName(), 0))
                .or(() -> Stream.of(owner.toClass().getFields())
                        .filter(field -> field.getName().equals(property.getName()))
                        .map(field -> ResolvableType.forField(field, owner))
                        .findFirst())
                .orElse(ResolvableType.NONE);
    }

    /** Empty unless exactly one method has that name and number of arguments. */
    private static Optional<ResolvableType> returnType(ResolvableType owner, String name, int arguments) {
        List<Method> methods = Stream.of(owner.toClass().getMethods())
                .filter(method ->
                        method.getName().equals(name) && method.getParameterCount() == arguments && !method.isBridge())
                .toList();
        return methods.size() == 1
                ? Optional.of(ResolvableType.forType(
                        methods.get(0).getGenericReturnType(),
                        owner.as(methods.get(0).getDeclaringClass())))
                : Optional.empty();
    }
}
