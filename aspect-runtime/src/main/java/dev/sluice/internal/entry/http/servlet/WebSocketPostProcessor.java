package dev.sluice.internal.entry.http.servlet;

import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Scheduler;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.InstantiationAwareBeanPostProcessor;
import org.springframework.http.server.ServerHttpRequest;
import org.springframework.http.server.ServerHttpResponse;
import org.springframework.web.socket.CloseStatus;
import org.springframework.web.socket.WebSocketHandler;
import org.springframework.web.socket.WebSocketSession;
import org.springframework.web.socket.handler.WebSocketHandlerDecorator;
import org.springframework.web.socket.server.HandshakeInterceptor;
import org.springframework.web.socket.server.support.WebSocketHandlerMapping;
import org.springframework.web.socket.server.support.WebSocketHttpRequestHandler;

/** Tells a handshake's tracker when its WebSocket closes. The servlet API does not, but Spring's handlers are told. */
public final class WebSocketPostProcessor implements InstantiationAwareBeanPostProcessor {

    private static final String ATTRIBUTE = Socket.class.getName();

    /** Runs before the mapping is initialised, since that is when it registers its handlers. */
    @Override
    public boolean postProcessAfterInstantiation(Object bean, String name) {
        if (bean instanceof WebSocketHandlerMapping mapping) {
            Map<String, Object> handlers = new LinkedHashMap<>(mapping.getUrlMap());
            // A copy of an application's subclass would lose its behaviour.
            handlers.replaceAll((path, handler) -> handler.getClass() == WebSocketHttpRequestHandler.class
                    ? tracked((WebSocketHttpRequestHandler) handler)
                    : handler);
            mapping.setUrlMap(handlers);
        }
        return true;
    }

    private static WebSocketHttpRequestHandler tracked(WebSocketHttpRequestHandler original) {
        WebSocketHttpRequestHandler copy =
                new WebSocketHttpRequestHandler(original.getWebSocketHandler(), original.getHandshakeHandler()) {
                    @Override
                    protected WebSocketHandler decorate(WebSocketHandler alreadyDecorated) {
                        return new Sessions(alreadyDecorated);
                    }
                };
        copy.setHandshakeInterceptors(original.getHandshakeInterceptors());
        copy.getHandshakeInterceptors().add(new Handshakes());
        return copy;
    }

    /** Runs tasks when the socket has closed, or has not opened in time, as when the client left before the 101. */
    static final class Socket implements Executor {
        private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
        private final Scheduler scheduler;
        private volatile boolean opened;

        Socket(Scheduler scheduler) {
            this.scheduler = scheduler;
        }

        @Override
        public void execute(Runnable task) {
            var unused = closed.thenRun(task);
            scheduler.after(5 * Micros.SECOND, () -> {
                if (!opened) {
                    close();
                }
            });
        }

        void open() {
            opened = true;
        }

        void close() {
            closed.complete(true);
        }
    }

    private static final class Handshakes implements HandshakeInterceptor {

        @Override
        public boolean beforeHandshake(
                ServerHttpRequest request,
                ServerHttpResponse response,
                WebSocketHandler handler,
                Map<String, Object> attributes) {
            ServletResponseTracker tracker = ServletFilters.currentTracker();
            if (tracker != null) {
                Socket socket = new Socket(Scheduler.SYSTEM);
                attributes.put(ATTRIBUTE, socket);
                tracker.upgradesTo(socket);
            }
            return true;
        }

        @Override
        public void afterHandshake(
                ServerHttpRequest request,
                ServerHttpResponse response,
                WebSocketHandler handler,
                @Nullable Exception failure) {}
    }

    /** Moves each socket out of its session's attributes, which the application may clear or serialize. */
    private static final class Sessions extends WebSocketHandlerDecorator {
        private final Map<String, Socket> open = new ConcurrentHashMap<>();

        Sessions(WebSocketHandler handler) {
            super(handler);
        }

        @Override
        public void afterConnectionEstablished(WebSocketSession session) throws Exception {
            if (session.getAttributes().remove(ATTRIBUTE) instanceof Socket socket) {
                open.put(session.getId(), socket);
                socket.open();
            }
            try {
                super.afterConnectionEstablished(session);
            } catch (Throwable e) {
                // The container may drop the connection without reporting that it closed.
                close(session);
                throw e;
            }
        }

        @Override
        public void afterConnectionClosed(WebSocketSession session, CloseStatus status) throws Exception {
            close(session);
            super.afterConnectionClosed(session, status);
        }

        private void close(WebSocketSession session) {
            Socket socket = open.remove(session.getId());
            if (socket != null) {
                socket.close();
            }
        }
    }
}
