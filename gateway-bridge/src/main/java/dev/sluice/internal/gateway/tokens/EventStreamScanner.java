package dev.sluice.internal.gateway.tokens;

/** Passes the data of each server-sent event to a JSON scanner as a document of its own, one byte at a time. */
final class EventStreamScanner {

    private static final String DATA = "data:";
    private static final int OTHER_LINE = -1;

    private final JsonScanner<?> json;

    /** How much of {@link #DATA} the line has begun with, or {@link #OTHER_LINE}. */
    private int matched;

    private boolean afterCarriageReturn;

    EventStreamScanner(JsonScanner<?> json) {
        this.json = json;
    }

    void accept(byte next) {
        if (next == '\r' || next == '\n') {
            if (next == '\r' || !afterCarriageReturn) {
                endLine();
            }
        } else if (matched == DATA.length()) {
            json.accept(next);
        } else if (matched != OTHER_LINE) {
            matched = next == DATA.charAt(matched) ? matched + 1 : OTHER_LINE;
        }
        afterCarriageReturn = next == '\r';
    }

    private void endLine() {
        if (matched == 0) {
            json.reset();
        } else if (matched == DATA.length()) {
            json.accept((byte) '\n');
        }
        matched = 0;
    }
}
