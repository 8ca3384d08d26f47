package dev.sluice.internal.gateway.tokens;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reports the values at chosen paths of JSON that arrives one byte at a time. Its memory is fixed, whatever the input.
 * It does not validate: malformed JSON gives fewer or meaningless reports, and never an exception.
 *
 * @param <F> the caller's names for the paths
 */
final class JsonScanner<F> {

    /** Keys and values are cut off at this many characters. */
    static final int MAX_LENGTH = 64;

    private static final int MAX_DEPTH = 16;

    interface Listener<F> {

        /** A string without its quotes, a number or a literal such as {@code null}. Only its ASCII is decoded. */
        void value(F field, String text);

        /** The string at this field has grown by so many bytes of UTF-8. */
        default void stringGrew(F field, int bytes) {}

        default void objectEnded(F field) {}
    }

    /** A tree of the paths to report. */
    static final class Path<F> {
        private final Map<String, Path<F>> children = new HashMap<>();
        private @Nullable F field;

        /** Each path is keys joined by dots, or empty for the document. Arrays add nothing to a path. */
        Path<F> with(F name, String... paths) {
            for (String path : paths) {
                Path<F> node = this;
                for (String key : path.isEmpty() ? new String[0] : path.split("\\.", -1)) {
                    node = node.children.computeIfAbsent(key, absent -> new Path<>());
                }
                node.field = name;
            }
            return this;
        }
    }

    private record Container<F>(Path<F> path, boolean isObject) {}

    private enum State {
        BETWEEN,
        LITERAL,
        STRING,
        ESCAPE,
        UNICODE
    }

    private final Path<F> root;
    private final Listener<F> listener;
    private final Deque<Container<F>> containers = new ArrayDeque<>();
    private final StringBuilder text = new StringBuilder();
    private State state = State.BETWEEN;

    /** Of the next or current value; null if nothing in it is wanted. */
    private @Nullable Path<F> path;

    /** How many unwanted containers are open. They are only counted, so nesting takes no memory. */
    private long skipped;

    private boolean atKey;
    private int hexDigits;
    private char escaped;

    JsonScanner(Path<F> root, Listener<F> listener) {
        this.root = root;
        this.listener = listener;
        this.path = root;
    }

    /** Drops an unfinished document, so that the next byte begins a new one. */
    void reset() {
        containers.clear();
        state = State.BETWEEN;
        path = root;
        skipped = 0;
        atKey = false;
    }

    void accept(byte next) {
        char c = (char) (next & 0xFF);
        switch (state) {
            case BETWEEN -> between(c);
            case LITERAL -> inLiteral(c);
            case STRING -> inString(c);
            case ESCAPE -> afterBackslash(c);
            case UNICODE -> inUnicodeEscape(c);
        }
    }

    private void between(char c) {
        switch (c) {
            case '{', '[' -> open(c == '{');
            case '}', ']' -> close();
            case ',' -> beginMember();
            case ':', ' ', '\t', '\r', '\n' -> {}
            case '"' -> begin(State.STRING);
            default -> {
                begin(State.LITERAL);
                keep(c);
            }
        }
    }

    private void inLiteral(char c) {
        if (c <= ' ' || ",]}[{\"".indexOf(c) >= 0) {
            endScalar();
            between(c);
        } else {
            keep(c);
        }
    }

    private void inString(char c) {
        if (c == '"') {
            endScalar();
        } else if (c == '\\') {
            state = State.ESCAPE;
        } else {
            grow(c, 1);
        }
    }

    private void afterBackslash(char c) {
        if (c == 'u') {
            state = State.UNICODE;
            hexDigits = 0;
        } else {
            state = State.STRING;
            grow("bfnrt".indexOf(c) >= 0 ? ' ' : c, 1);
        }
    }

    private void inUnicodeEscape(char c) {
        escaped = (char) (escaped << 4 | (Character.digit(c, 16) & 0xF));
        if (++hexDigits == 4) {
            state = State.STRING;
            grow(escaped, escaped < 0x80 ? 1 : escaped < 0x800 || Character.isSurrogate(escaped) ? 2 : 3);
        }
    }

    private void open(boolean isObject) {
        if (path == null || containers.size() == MAX_DEPTH) {
            skipped++;
            path = null;
            atKey = false;
        } else {
            containers.push(new Container<>(path, isObject));
            beginMember();
        }
    }

    private void close() {
        if (skipped > 0) {
            skipped--;
            return;
        }
        Container<F> closed = containers.poll();
        path = containers.isEmpty() ? root : null;
        atKey = false;
        if (closed != null && closed.isObject && closed.path.field != null) {
            listener.objectEnded(closed.path.field);
        }
    }

    private void beginMember() {
        Container<F> container = containers.peek();
        if (skipped == 0 && container != null) {
            atKey = container.isObject;
            path = container.isObject ? null : container.path;
        }
    }

    private void begin(State scalar) {
        state = scalar;
        text.setLength(0);
    }

    private void grow(char c, int bytes) {
        keep(c);
        if (path != null && path.field != null) {
            listener.stringGrew(path.field, bytes);
        }
    }

    private void keep(char c) {
        if (text.length() < MAX_LENGTH) {
            text.append(c);
        }
    }

    private void endScalar() {
        state = State.BETWEEN;
        if (atKey) {
            atKey = false;
            path = containers.element().path.children.get(text.toString());
        } else if (path != null && path.field != null) {
            listener.value(path.field, text.toString());
        }
    }
}
