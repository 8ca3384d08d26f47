package dev.sluice.internal.entry.http;

import dev.sluice.internal.config.address.RequestOrigin;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Finds the real peer of a request on servers that can replace its address from a forwarded header, as Boot makes them
 * do on Kubernetes. Uses reflection, since the servers are optional and differ between Boot lines.
 */
public final class SocketPeerLookup {

    /** The request attribute in which {@link TomcatPeerRecorder} saves the {@link RequestOrigin}. */
    public static final String ATTRIBUTE = RequestOrigin.class.getName();

    /** The getters that lead from a request to its socket's peer. */
    private static final List<String> PATHS = List.of(
            // Jetty 12, with and without servlets
            "getRequest getConnectionMetaData getConnection getEndPoint getRemoteSocketAddress",
            "getConnectionMetaData getConnection getEndPoint getRemoteSocketAddress",
            // Jetty 9
            "getHttpChannel getEndPoint getRemoteAddress",
            // Undertow, with and without servlets
            "getExchange getConnection getPeerAddress",
            "getConnection getPeerAddress");

    private interface Reader {
        @Nullable
        RequestOrigin read(Object request, List<String> forwarded);
    }

    private static final ClassValue<Reader> READERS = new ClassValue<>() {
        @Override
        protected Reader computeValue(Class<?> type) {
            if (type.getName().equals("org.apache.catalina.connector.RequestFacade")) {
                Method attribute = ClassUtils.getMethod(type, "getAttribute", String.class);
                return (request, forwarded) ->
                        (RequestOrigin) ReflectionUtils.invokeMethod(attribute, request, ATTRIBUTE);
            }
            return PATHS.stream()
                    .flatMap(path -> getters(type, path).stream())
                    .findFirst()
                    .<Reader>map(
                            getters -> (request, forwarded) -> RequestOrigin.from(follow(getters, request), forwarded))
                    .orElse((request, forwarded) -> null);
        }
    };

    private SocketPeerLookup() {}

    /** Takes the server's native request, while it is being served. Null means: use the request's own address. */
    public static @Nullable RequestOrigin of(Object request, List<String> forwarded) {
        return READERS.get(request.getClass()).read(request, forwarded);
    }

    private static Optional<List<Method>> getters(Class<?> request, String path) {
        List<Method> getters = new ArrayList<>();
        Class<?> type = request;
        for (String name : path.split(" ", -1)) {
            Method getter = ClassUtils.getMethodIfAvailable(type, name, new Class<?>[0]);
            if (getter == null) {
                return Optional.empty();
            }
            ReflectionUtils.makeAccessible(getter);
            getters.add(getter);
            type = getter.getReturnType();
        }
        return Optional.of(getters);
    }

    private static @Nullable Object follow(List<Method> getters, Object request) {
        Object value = request;
        for (Method getter : getters) {
            value = value == null ? null : ReflectionUtils.invokeMethod(getter, value);
        }
        return value;
    }
}
