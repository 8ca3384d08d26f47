package dev.sluice.internal.gateway.tokens;

import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/** Inflates gzip or deflate as it arrives, in fixed memory. It gives up on corrupt data or a bomb. Not thread-safe. */
final class Decompressor implements AutoCloseable {

    /** The output may reach this many bytes, plus {@link #MAX_RATIO} for each byte of input. */
    static final long ALLOWANCE = 128L * 1024 * 1024;

    static final int MAX_RATIO = 100;

    private static final int GZIP_TRAILER_LENGTH = 8;

    private final Consumer<ByteBuffer> output;
    private final ByteBuffer inflated = ByteBuffer.allocate(4096);
    private @Nullable GzipHeader header;
    private @Nullable Inflater inflater;
    private long allowance = ALLOWANCE;
    private boolean closed;
    private boolean givenUp;

    /** @param output must read each buffer at once, as it is reused */
    Decompressor(boolean gzip, Consumer<ByteBuffer> output) {
        this.header = gzip ? new GzipHeader(0) : null;
        this.output = output;
    }

    void accept(ByteBuffer input) {
        allowance += (long) MAX_RATIO * input.remaining();
        try {
            while (!closed && input.hasRemaining()) {
                if (header != null && !header.isComplete()) {
                    header.accept(input.get());
                } else {
                    inflate(input);
                }
            }
        } catch (DataFormatException corrupt) {
            givenUp = true;
            close();
        }
    }

    private void inflate(ByteBuffer input) throws DataFormatException {
        if (inflater == null) {
            // "deflate" should have zlib's header, whose first byte ends in 8, but some servers leave it out.
            inflater = new Inflater(header != null || (input.get(input.position()) & 0xF) != 8);
        }
        inflater.setInput(input);
        while (allowance > 0 && inflater.inflate(inflated.clear()) > 0) {
            allowance -= inflated.position();
            output.accept(inflated.flip());
        }
        if (inflater.finished() && header != null) {
            inflater.reset();
            header = new GzipHeader(GZIP_TRAILER_LENGTH);
        } else if (inflater.finished() || inflater.needsDictionary() || allowance <= 0) {
            givenUp = !inflater.finished();
            close();
        }
    }

    boolean hasGivenUp() {
        return givenUp;
    }

    /** Frees the inflater's native memory. */
    @Override
    public void close() {
        closed = true;
        if (inflater != null) {
            inflater.end();
        }
    }
}
