package dev.sluice.pipeline;

import static dev.sluice.store.Micros.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.Algorithm;
import dev.sluice.memory.MemoryBudget;
import dev.sluice.memory.MemoryStore;
import dev.sluice.settings.Times;
import dev.sluice.store.Account;
import dev.sluice.store.Claim;
import dev.sluice.store.Micros;
import dev.sluice.store.Quota;
import dev.sluice.store.Request;
import dev.sluice.store.Store;
import dev.sluice.store.TestScheduler;
import dev.sluice.store.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WaitingRoomTest {
    private record Answer(int call, Verdict verdict) {}

    private final TestScheduler time = new TestScheduler();
    private final Store memory = new MemoryStore(time.clock, MemoryBudget.ofKeys(1000));
    private final List<Answer> answers = new ArrayList<>();
    private int asked;
    private int calls;

    /** Before a store that takes a millisecond. */
    private final WaitingRoom room = new WaitingRoom(
            new Store() {
                @Override
                public CompletableFuture<Verdict> submit(Request request) {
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
        Quota quota = new Quota("limit", Algorithm.TOKEN_BUCKET, Times.rate("500/s"));
        Seats seats = new Seats(10_000);
        IntStream.range(0, 5000).forEach(i -> call(seats, claim(quota, "k", SECOND / 2)));
        time.advance(SECOND / 2 + 1000);

        assertThat(answers).hasSize(5000);
        assertThat(admitted())
                .as("the burst, and one for each 2 ms after the first answer")
                .isEqualTo(IntStream.range(0, 500 + 249).boxed().toList());
        assertThat(asked - 5000).as("after each call's first try").isLessThanOrEqualTo(2 * 250);
    }

    @Test
    void aNewcomerDoesNotOvertake() {
        Quota quota = new Quota("limit", Algorithm.SLIDING_WINDOW, Times.rate("1/s"));
        Seats seats = new Seats(9);
        call(seats, claim(quota, "k", 9 * SECOND));
        call(seats, claim(quota, "k", 9 * SECOND));
        time.advance(SECOND);
        call(seats, claim(quota, "k", 9 * SECOND));
        time.advance(9 * SECOND);
        assertThat(admitted()).containsExactly(0, 1, 2);
    }

    @Test
    void aCallerWhoIsOverHisOwnLimitDoesNotStandInTheSharedLine() {
        Claim shared = claim(new Quota("all", Algorithm.SLIDING_WINDOW, Times.rate("1/s")), "", 9 * SECOND);
        Quota each = new Quota("each", Algorithm.SLIDING_WINDOW, Times.rate("1/1h"));
        Seats seats = new Seats(9);
        for (String user : List.of("ann", "bob", "ann")) {
            call(seats, shared, claim(each, user, 0));
            time.advance(2000);
        }
        assertThat(answers).map(Answer::call).containsExactly(0, 2);
        assertThat(Micros.toSeconds(answers.get(1).verdict.retryAfter())).isEqualTo(3600);
    }

    @Test
    void aCallThatLosesItsSeatGivesItsTurnBack() {
        Quota quota = new Quota("limit", Algorithm.LEAKY_BUCKET, Times.rate("1/s"), 9);
        Seats seats = new Seats(2);
        for (String user : List.of("ann", "ann", "ann", "bob", "bob")) {
            call(seats, claim(quota, user, Claim.PATIENT));
            time.advance(2000);
        }
        assertThat(memory.submit(Request.peek(List.of(claim(quota, "ann", 0))))
                        .join()
                        .standings()
                        .get(0)
                        .remaining())
                .isEqualTo(7);
        time.advance(9 * SECOND);
        assertThat(admitted()).containsExactly(0, 3, 1, 4);
    }

    private static Claim claim(Quota quota, String key, long patience) {
        return new Claim(quota, Account.of(quota, key), 1, patience);
    }

    private void call(Seats seats, Claim... claims) {
        int call = calls++;
        var unused = room.acquire(List.of(claims), seats, new CompletableFuture<>(), waited -> {})
                .thenAccept(verdict -> answers.add(new Answer(call, verdict)));
    }

    private List<Integer> admitted() {
        return answers.stream()
                .filter(answer -> answer.verdict.allowed())
                .map(Answer::call)
                .toList();
    }
}
