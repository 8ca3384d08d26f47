package dev.sluice.internal.redis.simulation;

import dev.sluice.internal.redis.simulation.Network.Fault;
import dev.sluice.internal.redis.simulation.Rule.Numbers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a simulation did and saw, as its callers and operators could know it. */
final class History {
    enum Kind {
        CALL,
        ADJUST,
        RESET
    }

    enum Answer {
        NONE,
        ADMITTED,
        OVER_LIMIT,
        BREAKER_OPEN,
        UNAVAILABLE
    }

    /**
     * What an event asks of one limit.
     *
     * @param kept what it costs in the end if it is admitted, after {@code refundIf} and {@code actualCost}
     * @param slots how many calls of its key may be in progress; 0 for any number
     */
    record Ask(String key, long cost, long kept, int slots, Numbers numbers) {
        Ask(String key, long cost, Numbers numbers) {
            this(key, cost, cost, 0, numbers);
        }
    }

    /** A call of the listener's {@code onThreshold}. */
    record Notice(long time, String limit, String key, int percent) {}

    static final class Event {
        final Map<Rule, Ask> asks = new LinkedHashMap<>();
        Kind kind = Kind.CALL;
        int instance;
        long start;
        long end;
        Answer answer = Answer.NONE;
        long retryAfter;

        /** When an admitted call stopped running. */
        long released;

        boolean breakerWasOpen;

        @Override
        public String toString() {
            return "%9.3f to %9.3f ms  #%d %s %s %s%s%s"
                    .formatted(
                            start / 1e3,
                            end / 1e3,
                            instance,
                            kind,
                            asks.values(),
                            answer,
                            answer == Answer.OVER_LIMIT ? " for " + retryAfter / 1e3 + " ms" : "",
                            released > 0 ? " until " + released / 1e3 + " ms" : "")
                    .replace("Ask", "");
        }
    }

    /** A fault, until it was first mended; and when every instance had recovered. */
    record Outage(Fault fault, long start, long mended, long recovered) {
        /** Whether Redis may run a request whose reply does not come in time. */
        boolean losesReplies() {
            return fault == Fault.SILENT || fault == Fault.SLOW;
        }
    }

    /** The numbers that a key's calls could have from this time on. */
    record Setting(long from, Rule rule, String key, List<Numbers> numbers) {}

    final List<Event> events = new ArrayList<>();
    final List<Outage> outages = new ArrayList<>();
    final List<Setting> settings = new ArrayList<>();
    final List<Notice> notices = new ArrayList<>();
    final List<String> notes = new ArrayList<>();

    /** The outage that an event had any part in, or null. */
    Outage outage(Event event) {
        for (Outage outage : outages) {
            // A refund or a strike follows its call.
            if (event.end + Model.SETTLED >= outage.start && event.start <= outage.recovered) {
                return outage;
            }
        }
        return null;
    }

    /** The notes, and the last events before this one that share a key with it. */
    String upTo(Event last) {
        List<String> related = events.stream()
                .filter(event -> event.start <= last.end
                        && event.asks.entrySet().stream()
                                .anyMatch(ask -> last.asks.containsKey(ask.getKey())
                                        && last.asks.get(ask.getKey()).key.equals(ask.getValue().key)))
                .map(event -> event + (event == last ? "  <==" : ""))
                .toList();
        return Stream.of(notes, outages, notices, related.subList(Math.max(0, related.size() - 40), related.size()))
                .flatMap(List::stream)
                .map(Object::toString)
                .collect(Collectors.joining("\n"));
    }
}
