package dev.sluice.internal.entry.http.webflux;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.springframework.web.server.WebSession;
import reactor.core.publisher.Mono;

/** One request's view of a session, which tells when that request changes the session's id. */
record WatchedSession(WebSession session, Runnable onNewId) implements WebSession {

    @Override
    public Mono<Void> changeSessionId() {
        onNewId.run();
        return session.changeSessionId();
    }

    @Override
    public String getId() {
        return session.getId();
    }

    @Override
    public Map<String, Object> getAttributes() {
        return session.getAttributes();
    }

    @Override
    public void start() {
        session.start();
    }

    @Override
    public boolean isStarted() {
        return session.isStarted();
    }

    @Override
    public Mono<Void> invalidate() {
        return session.invalidate();
    }

    @Override
    public Mono<Void> save() {
        return session.save();
    }

    @Override
    public boolean isExpired() {
        return session.isExpired();
    }

    @Override
    public Instant getCreationTime() {
        return session.getCreationTime();
    }

    @Override
    public Instant getLastAccessTime() {
        return session.getLastAccessTime();
    }

    @Override
    public Duration getMaxIdleTime() {
        return session.getMaxIdleTime();
    }

    @Override
    public void setMaxIdleTime(Duration time) {
        session.setMaxIdleTime(time);
    }
}
