package dev.sluice.internal.gateway.tokens;

/** Turns sizes and JSON values into numbers of tokens. */
final class TokenCounts {

    /** Far above any real count, and low enough that the product of two fits a {@code long}. */
    static final long MAX = 1_000_000_000;

    /** English prose has about four bytes to a token. Code and most other languages have fewer. */
    private static final int BYTES_PER_TOKEN = 3;

    private TokenCounts() {}

    static long ofBytes(long bytes) {
        return Math.min(MAX, -Math.floorDiv(-bytes, BYTES_PER_TOKEN));
    }

    /** Rounds up, as some servers take {@code 1e3} or {@code 99.5}. Returns -1 for a negative number or none. */
    static long parse(String value) {
        if (value.equals("null")) {
            return -1;
        }
        try {
            double number = Double.parseDouble(value);
            // What was cut off may hold an exponent.
            boolean cutOff = value.length() == JsonScanner.MAX_LENGTH;
            return number >= 0 ? (cutOff ? MAX : Math.min(MAX, (long) Math.ceil(number))) : -1;
        } catch (NumberFormatException notANumber) {
            return -1;
        }
    }
}
