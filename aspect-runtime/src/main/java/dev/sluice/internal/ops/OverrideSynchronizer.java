package dev.sluice.internal.ops;

import dev.sluice.internal.config.plan.RateOverrides;
import dev.sluice.internal.config.settings.TextParser;
import dev.sluice.internal.engine.breaker.Breaker;
import dev.sluice.internal.engine.breaker.BreakerRegistry;
import dev.sluice.internal.ops.ControlMessage.Kind;
import dev.sluice.internal.store.SharedMap;
import io.github.resilience4j.circuitbreaker.CircuitBreaker.State;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Makes this instance do what the board says, and tells the board when a shared breaker opens here. */
public final class OverrideSynchronizer {

    private static final Log log = LogFactory.getLog(OverrideSynchronizer.class);

    final String instance = UUID.randomUUID().toString().substring(0, 8);

    private final SharedMap board;
    private final IntSupplier instances;
    private final RateOverrides overrides;
    private final BreakerRegistry breakers;
    private final TierPeriodSharing periods;

    private Map<String, String> rates = Map.of();

    /** The last order that each breaker obeyed. */
    private Map<String, String> obeyed = Map.of();

    public OverrideSynchronizer(
            SharedMap board, IntSupplier instances, RateOverrides overrides, BreakerRegistry breakers) {
        this.board = board;
        this.instances = instances;
        this.overrides = overrides;
        this.breakers = breakers;
        this.periods = new TierPeriodSharing(board, overrides.periods());
    }

    /** Waits so long for news. Without any, what was last heard stands until it expires. */
    public void catchUp(Duration patience) {
        board.refresh()
                .exceptionally(away -> null)
                .completeOnTimeout(null, patience.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        obey();
    }

    synchronized void obey() {
        List<ControlMessage> directives = ControlMessage.on(board);
        obeyRates(directives.stream().filter(one -> one.kind() == Kind.RATE).toList());
        periods.exchange(
                directives.stream().filter(one -> one.kind() == Kind.PERIOD).toList());
        Map<String, List<ControlMessage>> byName =
                directives.stream().collect(Collectors.groupingBy(ControlMessage::name));
        Map<String, String> orders = new HashMap<>();
        for (Breaker breaker : breakers.all()) {
            if (directives.isEmpty() && obeyed.isEmpty() && breaker.policy().quorum() == 0) {
                continue;
            }
            String id = TextParser.canonical(breaker.name());
            Map<Kind, List<ControlMessage>> own =
                    byName.getOrDefault(id, List.of()).stream().collect(Collectors.groupingBy(ControlMessage::kind));
            String order =
                    own.containsKey(Kind.BREAKER) ? own.get(Kind.BREAKER).get(0).value() : "";
            obeyOrder(breaker, order, obeyed.getOrDefault(id, ""));
            if (!order.isEmpty()) {
                orders.put(id, order);
            }
            if (breaker.policy().quorum() > 0) {
                share(breaker, id, own.getOrDefault(Kind.VOTE, List.of()), order);
            }
        }
        obeyed = orders;
    }

    private void obeyRates(List<ControlMessage> directives) {
        Map<String, String> wanted =
                directives.stream().collect(Collectors.toMap(ControlMessage::subject, ControlMessage::value));
        if (wanted.equals(rates)) {
            return;
        }
        rates = wanted;
        Map<String, Map<String, RateOverrides.Numbers>> all = new HashMap<>();
        for (ControlMessage directive : directives) {
            try {
                RateOverrides.Numbers override = ControlMessage.override(directive.value());
                all.computeIfAbsent(directive.name(), name -> new HashMap<>()).put(directive.target(), override);
            } catch (IllegalArgumentException e) {
                log.warn("Ignoring an override of " + TextParser.oneLine(directive.name())
                        + " that Sluice did not write");
            }
        }
        overrides.replace(all);
    }

    /** An order to open holds while it is there. An order to close acts once, and so does the end of one to open. */
    private static void obeyOrder(Breaker breaker, String order, String last) {
        if (order.equals(ControlMessage.OPEN)) {
            breaker.forceOpen();
        } else if (!order.equals(last) && (!order.isEmpty() || last.equals(ControlMessage.OPEN))) {
            breaker.close();
        }
    }

    /**
     * Only a breaker that opened on its own evidence votes, or the fleet would keep itself open for ever. A vote names
     * the order then in force, so that votes cast before an order to close cannot undo it.
     */
    private void share(Breaker breaker, String id, List<ControlMessage> votes, String order) {
        int quorum = Math.min(breaker.policy().quorum(), instances.getAsInt());
        List<String> voters = votes.stream()
                .filter(vote -> order.isEmpty() || vote.value().equals(order))
                .map(ControlMessage::target)
                .toList();
        Duration left = breaker.openOnOwnEvidence();
        boolean outdated = breaker.state() == State.CLOSED
                && votes.stream().anyMatch(vote -> vote.target().equals(instance));
        if (outdated || (!left.isZero() && voters.size() < quorum && !voters.contains(instance))) {
            var unused = board.post(ControlMessage.subject(Kind.VOTE, id, instance), order + " -", left);
        } else if (voters.size() >= quorum) {
            breaker.follow();
        }
    }
}
