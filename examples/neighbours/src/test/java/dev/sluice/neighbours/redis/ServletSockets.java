package dev.sluice.neighbours.redis;

import static dev.sluice.neighbours.redis.Exports.USER;
import static dev.sluice.neighbours.redis.Exports.work;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.util.ClassUtils;
import org.springframework.web.socket.WebSocketSession;
import org.springframework.web.socket.config.annotation.EnableWebSocket;
import org.springframework.web.socket.config.annotation.EnableWebSocketMessageBroker;
import org.springframework.web.socket.config.annotation.StompEndpointRegistry;
import org.springframework.web.socket.config.annotation.WebSocketConfigurer;
import org.springframework.web.socket.config.annotation.WebSocketHandlerRegistry;
import org.springframework.web.socket.config.annotation.WebSocketMessageBrokerConfigurer;
import org.springframework.web.socket.handler.TextWebSocketHandler;
import org.springframework.web.socket.server.HandshakeHandler;
import org.springframework.web.socket.server.RequestUpgradeStrategy;
import org.springframework.web.socket.server.support.DefaultHandshakeHandler;

/** A STOMP endpoint, and a WebSocket that the server closes when the user's work ends. */
@EnableWebSocket
@EnableWebSocketMessageBroker
class ServletSockets implements WebSocketConfigurer, WebSocketMessageBrokerConfigurer {

    private static final String TOMCAT_CUSTOMIZER =
            "org.springframework.boot.autoconfigure.websocket.servlet.TomcatWebSocketServletWebServerCustomizer";

    /** Before Boot 4, the servers on the class path compete for this bean's name, and Tomcat loses. */
    @Bean
    @ConditionalOnClass(name = TOMCAT_CUSTOMIZER)
    static WebServerFactoryCustomizer<?> websocketServletWebServerCustomizer() {
        return BeanUtils.instantiateClass(
                ClassUtils.resolveClassName(TOMCAT_CUSTOMIZER, null), WebServerFactoryCustomizer.class);
    }

    @Override
    public void registerWebSocketHandlers(WebSocketHandlerRegistry registry) {
        registry.addHandler(new Handler(), "/paths/handler").setHandshakeHandler(handshakes());
    }

    @Override
    public void registerStompEndpoints(StompEndpointRegistry registry) {
        registry.addEndpoint("/paths/stomp").setHandshakeHandler(handshakes());
    }

    /** Spring 7 would choose Jetty, which is on the class path. Spring 5 has no standard strategy. */
    private static HandshakeHandler handshakes() {
        String standard = "org.springframework.web.socket.server.standard.StandardWebSocketUpgradeStrategy";
        return ClassUtils.isPresent(standard, null)
                ? new DefaultHandshakeHandler(BeanUtils.instantiateClass(
                        ClassUtils.resolveClassName(standard, null), RequestUpgradeStrategy.class))
                : new DefaultHandshakeHandler();
    }

    private static class Handler extends TextWebSocketHandler {

        @Override
        public void afterConnectionEstablished(WebSocketSession session) {
            String user = session.getHandshakeHeaders().getFirst(USER);
            session.getAttributes().clear();
            if (work(user).isCompletedExceptionally()) {
                throw new LinkageError("The handler is broken");
            }
            var unused = work(user).thenRun(() -> {
                try {
                    session.close();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        }
    }
}
