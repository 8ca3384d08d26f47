package dev.sluice.internal.gateway.tokens;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads the usage from the bytes of one upstream response, and keeps none of them. The upstream's thread feeds it,
 * while the client's may close it or ask for the usage, so the monitor guards all state.
 */
final class ResponseReader {

    private final int status;
    private final @Nullable Decompressor decompressor;
    private UsageCollector collector = new UsageCollector(false);
    private @Nullable JsonScanner<UsageCollector.Field> json;
    private @Nullable EventStreamScanner events;
    private boolean closed;

    ResponseReader(int status, String contentEncoding) {
        String coding = contentEncoding.strip().toLowerCase(Locale.ROOT);
        this.status = status;
        this.decompressor = canInflate(coding) ? new Decompressor(coding.endsWith("gzip"), this::scan) : null;
        this.closed = decompressor == null && !coding.isEmpty() && !coding.equals("identity");
    }

    private static boolean canInflate(String coding) {
        return coding.equals("gzip") || coding.equals("x-gzip") || coding.equals("deflate");
    }

    /** Narrows the entries of an {@code Accept-Encoding} header to those that this class can read. */
    static String readableEncodings(List<String> accepted) {
        String readable = accepted.stream()
                .filter(entry -> canInflate(entry.split(";", 2)[0].strip().toLowerCase(Locale.ROOT)))
                .collect(Collectors.joining(", "));
        return readable.isEmpty() ? "identity" : readable;
    }

    synchronized void accept(ByteBuffer bytes) {
        if (closed) {
            return;
        }
        if (decompressor == null) {
            scan(bytes);
        } else {
            decompressor.accept(bytes);
        }
    }

    private void scan(ByteBuffer bytes) {
        while (bytes.hasRemaining()) {
            byte next = bytes.get();
            // White space and a byte order mark, whose bytes are negative, say nothing about the format.
            if (json == null && next > ' ') {
                begin(next != '{' && next != '[');
            }
            if (events != null) {
                events.accept(next);
            } else if (json != null) {
                json.accept(next);
            }
        }
    }

    /** The first byte tells the format, so a wrong {@code Content-Type} does no harm. */
    private void begin(boolean stream) {
        collector = new UsageCollector(stream);
        json = new JsonScanner<>(UsageCollector.PATHS, collector);
        events = stream ? new EventStreamScanner(json) : null;
    }

    /** The last byte has arrived. */
    synchronized void completed() {
        if (decompressor == null || !decompressor.hasGivenUp()) {
            collector.completed();
        }
    }

    synchronized void close() {
        closed = true;
        if (decompressor != null) {
            decompressor.close();
        }
    }

    synchronized Usage usage(long estimatedInput) {
        return status >= 300 && !collector.hasCounts() ? Usage.NONE : collector.usage(estimatedInput);
    }
}
