package dev.sluice.internal.entry.http;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.config.address.ClientAddressResolver;
import dev.sluice.internal.config.address.RequestOrigin;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Records each request's peer and forwarded header before Tomcat's {@code RemoteIpValve} rewrites both. That valve
 * trusts every private address by default, so its result is used only if Sluice has no trusted proxies configured.
 */
public record TomcatPeerRecorder(Supplier<ClientAddressResolver> addresses)
        implements WebServerFactoryCustomizer<WebServerFactory> {

    private static final String CATALINA = "org.apache.catalina.";

    /** Adds a context customizer, because those run after all valves are added and before the server starts. */
    @Override
    public void customize(WebServerFactory factory) {
        Method add = ReflectionUtils.findMethod(factory.getClass(), "addContextCustomizers", (Class<?>[]) null);
        if (add != null) {
            Class<?> type = add.getParameterTypes()[0].getComponentType();
            Object[] customizers = (Object[]) Array.newInstance(type, 1);
            customizers[0] = Proxies.implement(type, (method, arguments) -> {
                install(arguments[0]);
                return null;
            });
            ReflectionUtils.invokeMethod(add, factory, (Object) customizers);
        }
    }

    private void install(Object context) throws ReflectiveOperationException {
        ClassLoader loader = context.getClass().getClassLoader();
        Class<?> remoteIp = ClassUtils.forName(CATALINA + "valves.RemoteIpValve", loader);
        Object engine = get(get(get(context, "getParent"), "getParent"), "getPipeline");
        if (Stream.of(get(engine, "getValves"), get(get(context, "getPipeline"), "getValves"))
                .flatMap(valves -> Stream.of((Object[]) valves))
                .anyMatch(remoteIp::isInstance)) {
            Valve valve =
                    new Valve(ClassUtils.forName(CATALINA + "connector.Request", loader), get(engine, "getFirst"));
            // Tomcat's API can only append a valve, and Boot 4.2 puts RemoteIpValve ahead of all others.
            new DirectFieldAccessor(engine)
                    .setPropertyValue(
                            "first", Proxies.implement(ClassUtils.forName(CATALINA + "Valve", loader), valve));
        }
    }

    private static Object get(Object owner, String getter) throws ReflectiveOperationException {
        return requireNonNull(owner.getClass().getMethod(getter).invoke(owner));
    }

    private final class Valve implements Proxies.Methods {

        private final Method remoteAddress;
        private final Method headers;
        private final Method setAttribute;
        private volatile Object next;

        Valve(Class<?> request, Object next) {
            this.next = next;
            this.remoteAddress = ClassUtils.getMethod(request, "getRemoteAddr");
            this.headers = ClassUtils.getMethod(request, "getHeaders", String.class);
            this.setAttribute = ClassUtils.getMethod(request, "setAttribute", String.class, Object.class);
        }

        @Override
        public @Nullable Object call(Method method, Object[] arguments) throws ReflectiveOperationException {
            return switch (method.getName()) {
                case "invoke" -> {
                    note(arguments[0]);
                    yield method.invoke(next, arguments);
                }
                case "getNext" -> next;
                case "setNext" -> {
                    next = arguments[0];
                    yield null;
                }
                case "isAsyncSupported" -> true;
                default -> null;
            };
        }

        private void note(Object request) throws ReflectiveOperationException {
            ClientAddressResolver current = addresses.get();
            if (current.trustsAny()) {
                List<String> forwarded =
                        Collections.list((Enumeration<?>) headers.invoke(request, current.header())).stream()
                                .map(Object::toString)
                                .toList();
                RequestOrigin origin = new RequestOrigin((String) remoteAddress.invoke(request), forwarded);
                setAttribute.invoke(request, SocketPeerLookup.ATTRIBUTE, origin);
            }
        }
    }
}
