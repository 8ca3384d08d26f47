package dev.sluice.internal.gateway;

import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.util.UriUtils;

/** Reads fallbacks such as {@code forward:/busy/{id}}, and fills in the variables of a route's predicates. */
final class FallbackPaths {

    private static final Pattern VARIABLE = Pattern.compile("\\{([\\w-]+)}");
    private static final Pattern FORWARD = Pattern.compile("(?i)forward: ?(/(?:[^\\s?#{}]|" + VARIABLE + ")*)");

    private FallbackPaths() {}

    /** Returns the path's template, or throws {@link IllegalArgumentException}. */
    static String parse(String fallback) {
        Matcher forward = FORWARD.matcher(fallback);
        if (!forward.matches()) {
            throw new IllegalArgumentException(
                    "a route falls back to a path of this gateway; write forward:/busy or forward:/busy/{id}");
        }
        // Throws if the path has an illegal character.
        var unused = URI.create(VARIABLE.matcher(forward.group(1)).replaceAll("x"));
        return forward.group(1);
    }

    /** Returns the encoded path, or null if the request lacks one of the variables. */
    static @Nullable String expand(String template, ServerWebExchange exchange) {
        Map<String, String> values = ServerWebExchangeUtils.getUriTemplateVariables(exchange);
        StringBuilder path = new StringBuilder();
        Matcher variable = VARIABLE.matcher(template);
        while (variable.find()) {
            String value = values.get(variable.group(1));
            if (value == null) {
                return null;
            }
            variable.appendReplacement(path, Matcher.quoteReplacement(encode(value, exchange)));
        }
        return URI.create(variable.appendTail(path).toString().replaceAll("/{2,}", "/"))
                .toASCIIString();
    }

    /** Keeps the slashes that {@code {*rest}} captured. A slash that the client sent as %2F stays encoded. */
    private static String encode(String value, ServerWebExchange exchange) {
        String segments = UriUtils.encodePath(value, StandardCharsets.UTF_8);
        return exchange.getRequest().getURI().getRawPath().endsWith(segments)
                ? segments
                : UriUtils.encode(value, StandardCharsets.UTF_8);
    }
}
