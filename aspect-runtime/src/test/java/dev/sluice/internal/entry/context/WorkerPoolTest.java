package dev.sluice.internal.entry.context;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class WorkerPoolTest {

    private static final int SIZE = 10 * Runtime.getRuntime().availableProcessors();

    private final Executor workers = new WorkerPool();

    @Test
    void tasksThatBlockHoldUpNoOtherUntilEveryThreadIsTaken() throws InterruptedException {
        Semaphore started = new Semaphore(0);
        Semaphore gate = new Semaphore(0);
        AtomicInteger running = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        for (int i = 0; i < 3 * SIZE; i++) {
            workers.execute(() -> {
                most.accumulateAndGet(running.incrementAndGet(), Math::max);
                started.release();
                gate.acquireUninterruptibly();
                running.decrementAndGet();
            });
        }

        assertThat(started.tryAcquire(SIZE, 30, SECONDS)).isTrue();
        gate.release(3 * SIZE);

        assertThat(started.tryAcquire(2 * SIZE, 30, SECONDS)).isTrue();
        assertThat(most).hasValue(SIZE);
    }

    @Test
    void aTaskThatArrivesAsTheWorkerFinishesIsNotLeftWaiting() throws InterruptedException {
        Semaphore done = new Semaphore(0);
        for (int i = 0; i < 20_000; i++) {
            int burst = 1 + i % 3;
            for (int task = 0; task < burst; task++) {
                workers.execute(done::release);
            }
            assertThat(done.tryAcquire(burst, 30, SECONDS)).isTrue();
        }
    }

    @Test
    void aTaskThatThrowsIsReportedAndTheOthersRun() throws InterruptedException {
        CountDownLatch reported = new CountDownLatch(2 * SIZE);
        CountDownLatch ran = new CountDownLatch(2 * SIZE);
        for (int i = 0; i < 2 * SIZE; i++) {
            workers.execute(() -> {
                Thread.currentThread().setUncaughtExceptionHandler((thread, thrown) -> reported.countDown());
                throw new IllegalStateException();
            });
            workers.execute(ran::countDown);
        }

        assertThat(ran.await(30, SECONDS)).isTrue();
        assertThat(reported.await(30, SECONDS)).isTrue();
    }
}
