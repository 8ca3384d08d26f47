package dev.sluice.internal.gateway.tokens;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.mock.http.server.reactive.MockServerHttpRequest;
import reactor.core.publisher.Flux;

class ReadAheadRequestTest {

    private static final int CHUNK = 1024 * 1024;

    private final AtomicInteger sent = new AtomicInteger();
    private final long budget = ReadAheadRequest.BUDGET.get();

    @Test
    void aLongBodyIsReadNoFurtherThanTheBoundAndArrivesWhole() {
        ReadAheadRequest request = request(chunks(9));

        assertThat(request.readAhead().block()).isEqualTo(1_398_102);
        assertThat(sent).hasValue(5);
        assertThat(firstBytes(request)).isEqualTo(IntStream.range(0, 9).boxed().toList());
        assertThat(ReadAheadRequest.BUDGET).hasValue(budget);
    }

    @Test
    void readingAheadStopsWhenAllRequestsTogetherHoldTooMuch() {
        ReadAheadRequest request = request(chunks(3));
        ReadAheadRequest.BUDGET.addAndGet(-budget);
        try {
            assertThat(request.readAhead().block()).isEqualTo(349_526 + 1024);
            assertThat(sent).hasValue(1);
            assertThat(firstBytes(request)).containsExactly(0, 1, 2);
        } finally {
            ReadAheadRequest.BUDGET.addAndGet(budget);
        }
    }

    @Test
    void aBodyThatBreaksOffFailsTheRequestAndFreesItsMemory() {
        ReadAheadRequest request = request(chunks(2).concatWith(Flux.error(new IllegalStateException("gone"))));

        assertThatThrownBy(request.readAhead()::block).hasMessage("gone");
        request.release();
        assertThat(ReadAheadRequest.BUDGET).hasValue(budget);
    }

    /** Each chunk begins with its number. */
    private Flux<DataBuffer> chunks(int count) {
        return Flux.range(0, count).map(number -> {
            byte[] chunk = new byte[CHUNK];
            chunk[0] = (byte) sent.getAndIncrement();
            return DefaultDataBufferFactory.sharedInstance.wrap(chunk);
        });
    }

    private static ReadAheadRequest request(Flux<DataBuffer> body) {
        return new ReadAheadRequest(
                MockServerHttpRequest.post("/").body(body),
                DefaultDataBufferFactory.sharedInstance,
                new RequestEstimator(-1));
    }

    private static List<Integer> firstBytes(ReadAheadRequest request) {
        return request.getBody().map(chunk -> (int) chunk.read()).collectList().block();
    }
}
