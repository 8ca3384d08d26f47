package dev.sluice.neighbours;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.boot.WebApplicationType;
import org.springframework.util.ClassUtils;

/** A web stack on a server. */
public enum Server {
    TOMCAT("tomcat", "TomcatServletWebServerFactory"),
    JETTY("jetty", "JettyServletWebServerFactory"),
    UNDERTOW("undertow", "UndertowServletWebServerFactory"),
    NETTY("netty", "NettyReactiveWebServerFactory"),
    WEBFLUX_ON_TOMCAT("tomcat", "TomcatReactiveWebServerFactory"),
    WEBFLUX_ON_JETTY("jetty", "JettyReactiveWebServerFactory"),
    WEBFLUX_ON_UNDERTOW("undertow", "UndertowReactiveWebServerFactory");

    private final String product;
    private final String factory;

    Server(String product, String factory) {
        this.product = product;
        this.factory = factory;
    }

    /** Those of this Boot line. Boot 4 has no Undertow. */
    public static List<Server> all() {
        return Stream.of(values())
                .filter(server -> server.factory().isPresent())
                .toList();
    }

    public static List<Server> servlet() {
        return all().stream().filter(Server::isServlet).toList();
    }

    public static List<Server> reactive() {
        return all().stream().filter(server -> !server.isServlet()).toList();
    }

    public boolean isServlet() {
        return factory.contains("Servlet");
    }

    WebApplicationType type() {
        return isServlet() ? WebApplicationType.SERVLET : WebApplicationType.REACTIVE;
    }

    Optional<Class<?>> factory() {
        return Stream.of("web.embedded." + product, product + (isServlet() ? ".servlet" : ".reactive"), "reactor.netty")
                .map(place -> "org.springframework.boot." + place + "." + factory)
                .filter(name -> ClassUtils.isPresent(name, null))
                .<Class<?>>map(name -> ClassUtils.resolveClassName(name, null))
                .findFirst();
    }
}
