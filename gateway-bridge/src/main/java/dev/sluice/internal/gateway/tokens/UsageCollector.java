package dev.sluice.internal.gateway.tokens;

import java.util.EnumMap;
import java.util.Map;

/**
 * Collects the usage reports and measures the generated text in the JSON of one response. The formats of OpenAI and
 * Anthropic use different paths, so one table serves them all. Only whole paths count: a client can make the model
 * write {@code "usage"} in its text or in a tool's arguments.
 *
 * <p>In a stream, a report may be a running total. It is final if its event continues no answer, or if the stream ends
 * in good order with no text after it. Not thread-safe.
 */
final class UsageCollector implements JsonScanner.Listener<UsageCollector.Field> {

    enum Field {
        EVENT,
        TYPE,
        REPORT,
        PROMPT,
        INPUT,
        CACHE_WRITE,
        CACHE_READ,
        OUTPUT,
        TOTAL,
        TEXT,
        DELTA,
        STOP_REASON
    }

    static final JsonScanner.Path<Field> PATHS = paths();

    private final boolean stream;
    private final Map<Field, Long> counts = new EnumMap<>(Field.class);
    private long textBytes;
    private long textPieces;
    private boolean answerStopped;
    private boolean reportIsCurrent;
    private boolean isFinal;
    private Event event = new Event();

    /** What the event that is being read has held so far. Its members can come in any order. */
    private static final class Event {
        boolean report;
        boolean text;
        boolean delta;
        boolean stopReason;
        boolean opening;
    }

    UsageCollector(boolean stream) {
        this.stream = stream;
    }

    private static JsonScanner.Path<Field> paths() {
        JsonScanner.Path<Field> paths = new JsonScanner.Path<Field>()
                .with(Field.EVENT, "")
                .with(Field.TYPE, "type")
                // Not message.usage, with which Anthropic opens a stream.
                .with(Field.REPORT, "usage", "response.usage")
                .with(Field.DELTA, "delta", "choices.delta")
                .with(Field.STOP_REASON, "delta.stop_reason", "choices.finish_reason")
                .with(Field.TEXT, "delta.text", "delta.thinking", "delta.partial_json")
                .with(Field.TEXT, "content.text", "content.thinking")
                .with(Field.TEXT, "output.content.text", "output.arguments", "choices.text");
        for (String message : new String[] {"choices.delta.", "choices.message."}) {
            paths.with(Field.TEXT, message + "content", message + "refusal")
                    .with(Field.TEXT, message + "reasoning", message + "reasoning_content")
                    .with(Field.TEXT, message + "tool_calls.function.arguments", message + "function_call.arguments");
        }
        for (String usage : new String[] {"usage.", "response.usage.", "message.usage."}) {
            paths.with(Field.PROMPT, usage + "prompt_tokens")
                    .with(Field.INPUT, usage + "input_tokens")
                    .with(Field.CACHE_WRITE, usage + "cache_creation_input_tokens")
                    .with(Field.CACHE_READ, usage + "cache_read_input_tokens")
                    .with(Field.OUTPUT, usage + "completion_tokens", usage + "output_tokens")
                    .with(Field.TOTAL, usage + "total_tokens");
        }
        return paths;
    }

    @Override
    public void value(Field field, String text) {
        switch (field) {
            case PROMPT, INPUT, CACHE_WRITE, CACHE_READ, OUTPUT, TOTAL -> {
                long count = TokenCounts.parse(text);
                if (count >= 0) {
                    counts.merge(field, count, Math::max);
                }
            }
            case STOP_REASON -> event.stopReason |= !text.isEmpty() && !text.equals("null");
            // OpenAI's last event, [DONE], scans as an array of one literal.
            case EVENT, TYPE -> onType(text);
            case REPORT, TEXT, DELTA -> {}
        }
    }

    private void onType(String type) {
        switch (type) {
            case "DONE", "message_stop" -> completed();
            case "response.created", "response.queued", "response.in_progress" -> event.opening = true;
            default -> {}
        }
    }

    @Override
    public void stringGrew(Field field, int bytes) {
        if (field == Field.TEXT || field == Field.DELTA) {
            textBytes += bytes;
            if (stream && !event.text) {
                event.text = true;
                textPieces++;
                reportIsCurrent = false;
                isFinal = false;
            }
        }
    }

    @Override
    public void objectEnded(Field field) {
        if (field == Field.REPORT && !counts.isEmpty()) {
            event.report = true;
            isFinal |= !stream;
        } else if (field == Field.DELTA) {
            event.delta = true;
        } else if (field == Field.EVENT) {
            endEvent();
        }
    }

    private void endEvent() {
        answerStopped = event.stopReason || (answerStopped && !event.text);
        if (event.report && !event.opening && !isPlaceholder()) {
            reportIsCurrent = true;
            isFinal |= answerStopped || !(event.delta || event.text);
        }
        event = new Event();
    }

    /** A report of nothing but zeros, after text, was only put there to fill the field. */
    private boolean isPlaceholder() {
        return textBytes > 0 && counts.values().stream().allMatch(count -> count == 0);
    }

    /** The response has ended in good order. */
    void completed() {
        isFinal |= reportIsCurrent;
    }

    boolean hasCounts() {
        return !counts.isEmpty();
    }

    /** @param estimatedInput used if the upstream has not reported the input */
    Usage usage(long estimatedInput) {
        long output = count(Field.OUTPUT);
        long input = estimatedInput;
        if (counts.containsKey(Field.PROMPT)) {
            input = count(Field.PROMPT);
        } else if (counts.containsKey(Field.INPUT)) {
            // Only Anthropic leaves cached tokens out of the input, and only it uses these names for them.
            input = count(Field.INPUT) + count(Field.CACHE_WRITE) + count(Field.CACHE_READ);
        } else if (counts.containsKey(Field.TOTAL)) {
            input = Math.max(0, count(Field.TOTAL) - output);
        }
        if (!isFinal) {
            // A piece of streamed text is at least one token, however short.
            output = Math.max(output, Math.max(textPieces, TokenCounts.ofBytes(textBytes)));
        }
        return new Usage(input, output, Math.max(count(Field.TOTAL), input + output), isFinal);
    }

    private long count(Field field) {
        return counts.getOrDefault(field, 0L);
    }
}
