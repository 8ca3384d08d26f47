package dev.sluice.control;

import dev.sluice.breaker.Breaker;
import dev.sluice.breaker.Breakers;
import dev.sluice.control.Directive.Kind;
import dev.sluice.plan.Overrides;
import dev.sluice.plan.TierPeriods;
import dev.sluice.settings.Text;
import dev.sluice.settings.Times;
import dev.sluice.store.Board;
import dev.sluice.store.Micros;
import io.github.resilience4j.circuitbreaker.CircuitBreaker.State;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Makes this instance do what the board says, and tells the board when a shared breaker opens here. */
public final class Obedience {

    private static final Log log = LogFactory.getLog(Obedience.class);

    /** A few hours. */
    private static final int TICKS_PER_RENEWAL = 50_000;

    final String instance = UUID.randomUUID().toString().substring(0, 8);

    private final Board board;
    private final IntSupplier instances;
    private final Overrides overrides;
    private final Breakers breakers;

    private Map<String, String> rates = Map.of();

    /** The last order that each breaker obeyed. */
    private Map<String, String> obeyed = Map.of();

    private final Set<TierPeriods.Period> posted = ConcurrentHashMap.newKeySet();
    private int ticksToRenewal;

    public Obedience(Board board, IntSupplier instances, Overrides overrides, Breakers breakers) {
        this.board = board;
        this.instances = instances;
        this.overrides = overrides;
        this.breakers = breakers;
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
        List<Directive> directives = Directive.on(board);
        obeyRates(directives.stream().filter(one -> one.kind() == Kind.RATE).toList());
        sharePeriods(
                directives.stream().filter(one -> one.kind() == Kind.PERIOD).toList());
        Map<String, List<Directive>> byName = directives.stream().collect(Collectors.groupingBy(Directive::name));
        Map<String, String> orders = new HashMap<>();
        for (Breaker breaker : breakers.all()) {
            if (directives.isEmpty() && obeyed.isEmpty() && breaker.policy().quorum() == 0) {
                continue;
            }
            String id = Text.canonical(breaker.name());
            Map<Kind, List<Directive>> own =
                    byName.getOrDefault(id, List.of()).stream().collect(Collectors.groupingBy(Directive::kind));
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

    private void obeyRates(List<Directive> directives) {
        Map<String, String> wanted =
                directives.stream().collect(Collectors.toMap(Directive::subject, Directive::value));
        if (wanted.equals(rates)) {
            return;
        }
        rates = wanted;
        Map<String, Map<String, Overrides.Numbers>> all = new HashMap<>();
        for (Directive directive : directives) {
            try {
                Overrides.Numbers override = Directive.override(directive.value());
                all.computeIfAbsent(directive.name(), name -> new HashMap<>()).put(directive.target(), override);
            } catch (IllegalArgumentException e) {
                log.warn("Ignoring an override of " + Lines.safe(directive.name()) + " that Sluice did not write");
            }
        }
        overrides.replace(all);
    }

    /** A notice lasts well beyond its period, and is renewed for as long as an instance that saw the period runs. */
    private void sharePeriods(List<Directive> directives) {
        Set<TierPeriods.Period> shared = new HashSet<>();
        for (Directive directive : directives) {
            try {
                shared.add(new TierPeriods.Period(directive.name(), Times.rate(directive.target())));
            } catch (IllegalArgumentException e) {
                log.debug("Ignoring a period that Sluice did not write", e);
            }
        }
        overrides.periods().replaceShared(shared);
        if (--ticksToRenewal < 0) {
            ticksToRenewal = TICKS_PER_RENEWAL;
            posted.clear();
        }
        for (TierPeriods.Period period : overrides.periods().own()) {
            if (posted.add(period)) {
                Duration life = Micros.toDuration(Math.min(period.rate().period() * 11 / 10, Micros.CENTURY))
                        .plusDays(30);
                var unused = board.post(
                                Directive.subject(
                                        Kind.PERIOD,
                                        period.limit(),
                                        period.rate().toString()),
                                "- -",
                                life)
                        .whenComplete((done, failure) -> {
                            if (failure != null) {
                                posted.remove(period);
                            }
                        });
            }
        }
    }

    /** An order to open holds while it is there. An order to close acts once, and so does the end of one to open. */
    private static void obeyOrder(Breaker breaker, String order, String last) {
        if (order.equals(Directive.OPEN)) {
            breaker.forceOpen();
        } else if (!order.equals(last) && (!order.isEmpty() || last.equals(Directive.OPEN))) {
            breaker.close();
        }
    }

    /**
     * Only a breaker that opened on its own evidence votes, or the fleet would keep itself open for ever. A vote names
     * the order then in force, so that votes cast before an order to close cannot undo it.
     */
    private void share(Breaker breaker, String id, List<Directive> votes, String order) {
        int quorum = Math.min(breaker.policy().quorum(), instances.getAsInt());
        List<String> voters = votes.stream()
                .filter(vote -> order.isEmpty() || vote.value().equals(order))
                .map(Directive::target)
                .toList();
        Duration left = breaker.openOnOwnEvidence();
        boolean outdated = breaker.state() == State.CLOSED
                && votes.stream().anyMatch(vote -> vote.target().equals(instance));
        if (outdated || (!left.isZero() && voters.size() < quorum && !voters.contains(instance))) {
            var unused = board.post(Directive.subject(Kind.VOTE, id, instance), order + " -", left);
        } else if (voters.size() >= quorum) {
            breaker.follow();
        }
    }
}
