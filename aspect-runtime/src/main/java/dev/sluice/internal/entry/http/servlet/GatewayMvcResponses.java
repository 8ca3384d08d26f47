package dev.sluice.internal.entry.http.servlet;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.servlet.function.ServerRequest;

/** Closes an upstream response that a fallback replaces, since Gateway Server WebMVC would leak its connection. */
final class GatewayMvcResponses {

    private static final String NAME = "org.springframework.cloud.gateway.server.mvc.common.MvcUtils";
    private static final ClassLoader LOADER = GatewayMvcResponses.class.getClassLoader();
    private static final @Nullable Class<?> UTILS =
            ClassUtils.isPresent(NAME, LOADER) ? ClassUtils.resolveClassName(NAME, LOADER) : null;

    private GatewayMvcResponses() {}

    /** Uses reflection, since the gateway may be absent. */
    static void discard(ServerRequest request) throws IOException {
        Field key = UTILS == null ? null : ReflectionUtils.findField(UTILS, "CLIENT_RESPONSE_ATTR");
        if (key == null) {
            return;
        }
        Object response = ReflectionUtils.invokeMethod(
                ClassUtils.getMethod(requireNonNull(UTILS), "getAttribute", ServerRequest.class, String.class),
                null,
                request,
                ReflectionUtils.getField(key, null));
        if (response instanceof Closeable open) {
            open.close();
        }
    }
}
