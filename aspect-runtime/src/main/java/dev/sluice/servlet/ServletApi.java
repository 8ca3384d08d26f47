package dev.sluice.servlet;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.context.request.ServletRequestAttributes;

/** The few servlet calls that Sluice makes. They go by name, since the types are javax on Boot 2.7 and jakarta after. */
final class ServletApi {

    private static final Method REQUEST = method(ServletRequestAttributes.class, "getRequest");
    private static final Method RESPONSE = method(ServletRequestAttributes.class, "getResponse");
    private static final Class<?> WRAPPER = ClassUtils.resolveClassName(
            REQUEST.getReturnType().getName().replace("http.HttpServletRequest", "ServletRequestWrapper"),
            REQUEST.getReturnType().getClassLoader());
    private static final Method WRAPPED = method(WRAPPER, "getRequest");
    private static final Method HEADERS = method(REQUEST.getReturnType(), "getHeaders", String.class);
    private static final Method STATUS = method(RESPONSE.getReturnType(), "getStatus");
    private static final Method SET_HEADER = method(RESPONSE.getReturnType(), "setHeader", String.class, String.class);

    /** The request's getters. */
    enum Getter {
        REMOTE_ADDRESS("getRemoteAddr"),
        PRINCIPAL("getUserPrincipal"),
        METHOD("getMethod"),
        URI("getRequestURI"),
        CONTEXT_PATH("getContextPath"),
        QUERY("getQueryString");

        @SuppressWarnings("ImmutableEnumChecker") // Never changed.
        private final Method method;

        Getter(String name) {
            this.method = method(REQUEST.getReturnType(), name);
        }

        @Nullable
        Object of(Object request) {
            return ReflectionUtils.invokeMethod(method, request);
        }

        String text(Object request) {
            return Objects.toString(of(request), "");
        }
    }

    private ServletApi() {}

    static Object request(ServletRequestAttributes attributes) {
        return requireNonNull(ReflectionUtils.invokeMethod(REQUEST, attributes));
    }

    /** The container's own request, beneath what filters made of it. */
    static Object unwrap(Object request) {
        return WRAPPER.isInstance(request)
                ? unwrap(requireNonNull(ReflectionUtils.invokeMethod(WRAPPED, request)))
                : request;
    }

    static List<String> headers(Object request, String name) {
        List<String> lines = new ArrayList<>(1);
        if (ReflectionUtils.invokeMethod(HEADERS, request, name) instanceof Enumeration<?> values) {
            values.asIterator().forEachRemaining(value -> lines.add(value.toString()));
        }
        return lines;
    }

    static int status(ServletRequestAttributes attributes) {
        Object response = ReflectionUtils.invokeMethod(RESPONSE, attributes);
        return response != null && ReflectionUtils.invokeMethod(STATUS, response) instanceof Integer status
                ? status
                : 200;
    }

    static void setHeader(ServletRequestAttributes attributes, String name, String value) {
        Object response = ReflectionUtils.invokeMethod(RESPONSE, attributes);
        if (response != null) {
            ReflectionUtils.invokeMethod(SET_HEADER, response, name, value);
        }
    }

    private static Method method(Class<?> type, String name, Class<?>... parameters) {
        return ClassUtils.getMethod(type, name, parameters);
    }
}
