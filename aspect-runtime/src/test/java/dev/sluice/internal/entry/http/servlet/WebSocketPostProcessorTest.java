package dev.sluice.internal.entry.http.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.TestScheduler;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class WebSocketPostProcessorTest {

    private final TestScheduler scheduler = new TestScheduler();
    private final WebSocketPostProcessor.Socket socket = new WebSocketPostProcessor.Socket(scheduler);
    private final AtomicInteger releases = new AtomicInteger();

    @Test
    void aSocketThatNeverOpensIsGivenUpAfterFiveSeconds() {
        socket.execute(releases::incrementAndGet);
        scheduler.advance(5 * Micros.SECOND - 1);
        assertThat(releases).hasValue(0);
        scheduler.advance(1);
        assertThat(releases).hasValue(1);

        socket.open();
        socket.close();
        assertThat(releases).hasValue(1);
    }

    @Test
    void anOpenSocketIsAwaitedUntilItCloses() {
        socket.execute(releases::incrementAndGet);
        socket.open();
        scheduler.advance(3600 * Micros.SECOND);
        assertThat(releases).hasValue(0);
        socket.close();
        assertThat(releases).hasValue(1);
    }

    @Test
    void aSocketMayCloseBeforeItsRequestEnds() {
        socket.open();
        socket.close();
        socket.execute(releases::incrementAndGet);
        assertThat(releases).hasValue(1);
    }
}
