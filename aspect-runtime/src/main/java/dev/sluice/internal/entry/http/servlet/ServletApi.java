package dev.sluice.internal.entry.http.servlet;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.entry.http.Proxies;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.context.request.ServletWebRequest;
import org.springframework.web.util.UriUtils;

/** Calls the servlet API by reflection, since its types are javax on Boot 2.7 and jakarta after. */
final class ServletApi {

    private static final Method REQUEST = method(ServletRequestAttributes.class, "getRequest");
    private static final Method RESPONSE = method(ServletRequestAttributes.class, "getResponse");
    private static final Constructor<ServletWebRequest> ATTRIBUTES =
            requireNonNull(ClassUtils.getConstructorIfAvailable(
                    ServletWebRequest.class, REQUEST.getReturnType(), RESPONSE.getReturnType()));
    private static final Class<?> WRAPPER = type("ServletRequestWrapper");
    private static final Method WRAPPED = method(WRAPPER, "getRequest");
    private static final Method DO_FILTER =
            method(type("FilterChain"), "doFilter", type("ServletRequest"), type("ServletResponse"));
    private static final Method ADD_LISTENER = method(type("AsyncContext"), "addListener", type("AsyncListener"));

    private static final Method HEADERS = ofRequest("getHeaders", String.class);
    private static final Method HEADER_NAMES = ofRequest("getHeaderNames");
    private static final Method ATTRIBUTE = ofRequest("getAttribute", String.class);
    private static final Method SET_ATTRIBUTE = ofRequest("setAttribute", String.class, Object.class);
    private static final Method ASYNC_STARTED = ofRequest("isAsyncStarted");
    private static final Method ASYNC_CONTEXT = ofRequest("getAsyncContext");

    private static final Method STATUS = ofResponse("getStatus");
    private static final Method SET_STATUS = ofResponse("setStatus", int.class);
    private static final Method HAS_HEADER = ofResponse("containsHeader", String.class);
    private static final Method RESPONSE_HEADER = ofResponse("getHeader", String.class);
    private static final Method RESPONSE_HEADERS = ofResponse("getHeaders", String.class);
    private static final Method SET_HEADER = ofResponse("setHeader", String.class, String.class);
    private static final Method ADD_HEADER = ofResponse("addHeader", String.class, String.class);
    private static final Method COMMITTED = ofResponse("isCommitted");
    private static final Method RESET_BUFFER = ofResponse("resetBuffer");
    private static final Method OUTPUT = ofResponse("getOutputStream");

    enum Getter {
        REMOTE_ADDRESS("getRemoteAddr"),
        PRINCIPAL("getUserPrincipal"),
        METHOD("getMethod"),
        URI("getRequestURI"),
        CONTEXT_PATH("getContextPath"),
        SERVLET_PATH("getServletPath"),
        PATH_INFO("getPathInfo"),
        DISPATCHER_TYPE("getDispatcherType"),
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

    interface Filter {

        void doFilter(Object request, Object response, Object chain) throws Throwable;
    }

    private ServletApi() {}

    static Object request(ServletRequestAttributes attributes) {
        return requireNonNull(ReflectionUtils.invokeMethod(REQUEST, attributes));
    }

    static @Nullable Object response(ServletRequestAttributes attributes) {
        return ReflectionUtils.invokeMethod(RESPONSE, attributes);
    }

    static ServletWebRequest attributes(Object request, @Nullable Object response) {
        return BeanUtils.instantiateClass(ATTRIBUTES, request, response);
    }

    static Object unwrap(Object request) {
        return WRAPPER.isInstance(request)
                ? unwrap(requireNonNull(ReflectionUtils.invokeMethod(WRAPPED, request)))
                : request;
    }

    /** The encoded path within the application. Jetty gives the context's path as configured, not as the client spelt it. */
    static String path(Object request) {
        String uri = Getter.URI.text(request);
        String context = Getter.CONTEXT_PATH.text(request);
        return uri.startsWith(context) ? uri.substring(context.length()) : resolvedPath(request);
    }

    /** The encoded path by which the container chose the servlet. */
    static String resolvedPath(Object request) {
        return UriUtils.encodePath(
                Getter.SERVLET_PATH.text(request) + Getter.PATH_INFO.text(request), StandardCharsets.UTF_8);
    }

    /** Calls a method whose one parameter is the request. */
    static @Nullable Object call(Class<?> type, String name, @Nullable Object target, Object request) {
        return ReflectionUtils.invokeMethod(method(type, name, REQUEST.getReturnType()), target, request);
    }

    static List<String> headers(Object request, String name) {
        return texts(ReflectionUtils.invokeMethod(HEADERS, request, name));
    }

    static List<String> headerNames(Object request) {
        return texts(ReflectionUtils.invokeMethod(HEADER_NAMES, request));
    }

    static @Nullable Object attribute(Object request, String name) {
        return ReflectionUtils.invokeMethod(ATTRIBUTE, request, name);
    }

    static void setAttribute(Object request, String name, Object value) {
        ReflectionUtils.invokeMethod(SET_ATTRIBUTE, request, name, value);
    }

    static boolean isAsyncStarted(Object request) {
        return Boolean.TRUE.equals(ReflectionUtils.invokeMethod(ASYNC_STARTED, request));
    }

    /** @param listeners keyed by the name of the {@code AsyncListener} method */
    static void addAsyncListener(Object request, Map<String, Runnable> listeners) {
        ReflectionUtils.invokeMethod(
                ADD_LISTENER,
                ReflectionUtils.invokeMethod(ASYNC_CONTEXT, request),
                Proxies.implement(ADD_LISTENER.getParameterTypes()[0], (method, event) -> {
                    listeners.getOrDefault(method.getName(), () -> {}).run();
                    return null;
                }));
    }

    static int status(Object response) {
        return (Integer) requireNonNull(ReflectionUtils.invokeMethod(STATUS, response));
    }

    static boolean isCommitted(Object response) {
        return Boolean.TRUE.equals(ReflectionUtils.invokeMethod(COMMITTED, response));
    }

    static boolean hasHeader(Object response, String name) {
        return Boolean.TRUE.equals(ReflectionUtils.invokeMethod(HAS_HEADER, response, name));
    }

    static @Nullable String responseHeader(Object response, String name) {
        return (String) ReflectionUtils.invokeMethod(RESPONSE_HEADER, response, name);
    }

    static boolean hasHeader(Object response, String name, String value) {
        return ReflectionUtils.invokeMethod(RESPONSE_HEADERS, response, name) instanceof Collection<?> lines
                && lines.contains(value);
    }

    static void setHeader(Object response, String name, String value) {
        ReflectionUtils.invokeMethod(SET_HEADER, response, name, value);
    }

    static void addHeader(Object response, String name, String value) {
        ReflectionUtils.invokeMethod(ADD_HEADER, response, name, value);
    }

    static void send(Object response, int status, byte[] body) throws IOException {
        ReflectionUtils.invokeMethod(RESET_BUFFER, response);
        ReflectionUtils.invokeMethod(SET_STATUS, response, status);
        ((OutputStream) requireNonNull(ReflectionUtils.invokeMethod(OUTPUT, response))).write(body);
    }

    static void proceed(Object chain, Object request, Object response) throws Throwable {
        try {
            DO_FILTER.invoke(chain, request, response);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }

    @SuppressWarnings({"unchecked", "rawtypes"}) // The enum is known only by name.
    static void setFilter(FilterRegistrationBean<?> registration, Filter filter) {
        Class dispatch = type("DispatcherType");
        ReflectionUtils.invokeMethod(
                method(FilterRegistrationBean.class, "setFilter", type("Filter")),
                registration,
                Proxies.implement(type("Filter"), (method, arguments) -> {
                    if (method.getName().equals("doFilter")) {
                        filter.doFilter(arguments[0], arguments[1], arguments[2]);
                    }
                    return null;
                }));
        registration.setDispatcherTypes(EnumSet.of(Enum.valueOf(dispatch, "REQUEST"), Enum.valueOf(dispatch, "ASYNC")));
    }

    private static List<String> texts(@Nullable Object enumeration) {
        List<String> texts = new ArrayList<>(1);
        if (enumeration instanceof Enumeration<?> values) {
            values.asIterator().forEachRemaining(value -> texts.add(value.toString()));
        }
        return texts;
    }

    private static Class<?> type(String name) {
        Class<?> request = REQUEST.getReturnType();
        return ClassUtils.resolveClassName(
                request.getName().replace("http.HttpServletRequest", name), request.getClassLoader());
    }

    private static Method ofRequest(String name, Class<?>... parameters) {
        return method(REQUEST.getReturnType(), name, parameters);
    }

    private static Method ofResponse(String name, Class<?>... parameters) {
        return method(RESPONSE.getReturnType(), name, parameters);
    }

    /** Marked accessible only to spare each call the access check. */
    private static Method method(Class<?> type, String name, Class<?>... parameters) {
        Method method = ClassUtils.getMethod(type, name, parameters);
        method.trySetAccessible();
        return method;
    }
}
