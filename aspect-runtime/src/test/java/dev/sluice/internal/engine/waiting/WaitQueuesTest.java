package dev.sluice.internal.engine.waiting;

import static dev.sluice.internal.store.Micros.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.config.settings.TimeParser;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Store;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.TestScheduler;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.Verdict;
import dev.sluice.internal.store.memory.MemoryBudget;
import dev.sluice.internal.store.memory.MemoryStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WaitQueuesTest {
    private record Answer(int call, Verdict verdict) {}

    private final TestScheduler time = new TestScheduler();
    private final Store memory = new MemoryStore(time.clock, MemoryBudget.ofKeys(1000));
    private final List<Answer> answers = new ArrayList<>();
    private int asked;
    private int calls;

    /** Before a store that takes a millisecond. */
    private final WaitQueues room = new WaitQueues(
            new Store() {
                @Override
                public CompletableFuture<Verdict> submit(StoreRequest request) {
                    asked++;
                    CompletableFuture<Verdict> verdict = new CompletableFuture<>();
                    time.after(
                            1000, () -> verdict.complete(memory.submit(request).join()));
                    return verdict;
                }

                @Override
                public void clear() {
                    memory.clear();
                }
            },
            time);

    @Test
    void aCrowdIsServedInOrderByItsDeadlineAndOnlyItsFrontAsks() {
        Quota quota = new Quota("limit", Algorithm.TOKEN_BUCKET, TimeParser.rate("500/s"));
        WaitingCapacity capacity = new WaitingCapacity(10_000);
        IntStream.range(0, 5000).forEach(i -> call(capacity, charge(quota, "k", SECOND / 2)));
        time.advance(SECOND / 2 + 1000);

        assertThat(answers).hasSize(5000);
        assertThat(admitted())
                .as("the burst, and one for each 2 ms after the first answer")
                .isEqualTo(IntStream.range(0, 500 + 249).boxed().toList());
        assertThat(asked - 5000).as("after each call's first try").isLessThanOrEqualTo(2 * 250);
    }

    @Test
    void aNewcomerDoesNotOvertake() {
        Quota quota = new Quota("limit", Algorithm.SLIDING_WINDOW, TimeParser.rate("1/s"));
        WaitingCapacity capacity = new WaitingCapacity(9);
        call(capacity, charge(quota, "k", 9 * SECOND));
        call(capacity, charge(quota, "k", 9 * SECOND));
        time.advance(SECOND);
        call(capacity, charge(quota, "k", 9 * SECOND));
        time.advance(9 * SECOND);
        assertThat(admitted()).containsExactly(0, 1, 2);
    }

    @Test
    void aCallerWhoIsOverHisOwnLimitDoesNotStandInTheSharedQueue() {
        Charge shared = charge(new Quota("all", Algorithm.SLIDING_WINDOW, TimeParser.rate("1/s")), "", 9 * SECOND);
        Quota each = new Quota("each", Algorithm.SLIDING_WINDOW, TimeParser.rate("1/1h"));
        WaitingCapacity capacity = new WaitingCapacity(9);
        for (String user : List.of("ann", "bob", "ann")) {
            call(capacity, shared, charge(each, user, 0));
            time.advance(2000);
        }
        assertThat(answers).map(Answer::call).containsExactly(0, 2);
        assertThat(Micros.toSeconds(answers.get(1).verdict.retryAfter())).isEqualTo(3600);
    }

    @Test
    void aCallThatLosesItsSeatGivesItsTurnBack() {
        Quota quota = new Quota("limit", Algorithm.LEAKY_BUCKET, TimeParser.rate("1/s"), 9);
        WaitingCapacity capacity = new WaitingCapacity(2);
        for (String user : List.of("ann", "ann", "ann", "bob", "bob")) {
            call(capacity, charge(quota, user, Charge.UNBOUNDED_WAIT));
            time.advance(2000);
        }
        assertThat(memory.submit(StoreRequest.peek(List.of(charge(quota, "ann", 0))))
                        .join()
                        .balances()
                        .get(0)
                        .remaining())
                .isEqualTo(7);
        time.advance(9 * SECOND);
        assertThat(admitted()).containsExactly(0, 3, 1, 4);
    }

    private static Charge charge(Quota quota, String key, long maxWait) {
        return new Charge(quota, UsageKey.of(quota, key), 1, maxWait);
    }

    private void call(WaitingCapacity capacity, Charge... charges) {
        int call = calls++;
        var unused = room.acquire(List.of(charges), capacity, new CompletableFuture<>(), waited -> {})
                .thenAccept(verdict -> answers.add(new Answer(call, verdict)));
    }

    private List<Integer> admitted() {
        return answers.stream()
                .filter(answer -> answer.verdict.allowed())
                .map(Answer::call)
                .toList();
    }
}
