package dev.sluice.internal.config.expression;

import java.security.Principal;
import org.jspecify.annotations.Nullable;

/** Passes everything on to another view. A subclass replaces some parts. */
public abstract class RequestViewDecorator implements RequestView {

    private final RequestView request;

    protected RequestViewDecorator(RequestView request) {
        this.request = request;
    }

    @Override
    public @Nullable String get(Part part, String name) {
        return request.get(part, name);
    }

    @Override
    public int status() {
        return request.status();
    }

    @Override
    public @Nullable Tokens tokens() {
        return request.tokens();
    }

    @Override
    public boolean hasPaid(String limit) {
        return request.hasPaid(limit);
    }

    @Override
    public boolean hasPaidByPath(String limit) {
        return request.hasPaidByPath(limit);
    }

    @Override
    public @Nullable Principal principal() {
        return request.principal();
    }
}
