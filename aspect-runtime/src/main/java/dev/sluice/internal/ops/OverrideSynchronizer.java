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

/**
 * Applies operators' overrides and commands from the shared map to this instance, and votes to open shared breakers.
 *
 * <p>{@code rates} and {@code lastCommands} hold what was last applied, so that only changes take effect. The periodic
 * task and operators' requests both update them through {@link #apply}, under this object's lock.
 */
public final class OverrideSynchronizer {

    private static final Log log = LogFactory.getLog(OverrideSynchronizer.class);

    final String instance = UUID.randomUUID().toString().substring(0, 8);

    private final SharedMap sharedMap;
    private final IntSupplier instances;
    private final RateOverrides overrides;
    private final BreakerRegistry breakers;
    private final TierPeriodSharing periods;

    private Map<String, String> rates = Map.of();
    private Map<String, String> lastCommands = Map.of();

    public OverrideSynchronizer(
            SharedMap sharedMap, IntSupplier instances, RateOverrides overrides, BreakerRegistry breakers) {
        this.sharedMap = sharedMap;
        this.instances = instances;
        this.overrides = overrides;
        this.breakers = breakers;
        this.periods = new TierPeriodSharing(sharedMap, overrides.periods());
    }

    /** Refreshes the shared map and applies it. If the refresh fails or is late, the last known entries apply. */
    public void catchUp(Duration maxWait) {
        sharedMap
                .refresh()
                .exceptionally(failure -> null)
                .completeOnTimeout(null, maxWait.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        apply();
    }

    synchronized void apply() {
        List<ControlMessage> messages = ControlMessage.readAll(sharedMap);
        applyRates(messages.stream().filter(one -> one.kind() == Kind.RATE).toList());
        periods.exchange(
                messages.stream().filter(one -> one.kind() == Kind.PERIOD).toList());
        Map<String, List<ControlMessage>> byName =
                messages.stream().collect(Collectors.groupingBy(ControlMessage::name));
        Map<String, String> commands = new HashMap<>();
        for (Breaker breaker : breakers.all()) {
            if (messages.isEmpty()
                    && lastCommands.isEmpty()
                    && breaker.settings().quorum() == 0) {
                continue;
            }
            String id = TextParser.canonical(breaker.name());
            Map<Kind, List<ControlMessage>> own =
                    byName.getOrDefault(id, List.of()).stream().collect(Collectors.groupingBy(ControlMessage::kind));
            String command =
                    own.containsKey(Kind.BREAKER) ? own.get(Kind.BREAKER).get(0).value() : "";
            applyCommand(breaker, command, lastCommands.getOrDefault(id, ""));
            if (!command.isEmpty()) {
                commands.put(id, command);
            }
            if (breaker.settings().quorum() > 0) {
                voteOrFollow(breaker, id, own.getOrDefault(Kind.VOTE, List.of()), command);
            }
        }
        lastCommands = commands;
    }

    private void applyRates(List<ControlMessage> messages) {
        Map<String, String> wanted =
                messages.stream().collect(Collectors.toMap(ControlMessage::subject, ControlMessage::value));
        if (wanted.equals(rates)) {
            return;
        }
        rates = wanted;
        Map<String, Map<String, RateOverrides.RateOverride>> all = new HashMap<>();
        for (ControlMessage message : messages) {
            try {
                RateOverrides.RateOverride override = ControlMessage.override(message.value());
                all.computeIfAbsent(message.name(), name -> new HashMap<>()).put(message.target(), override);
            } catch (IllegalArgumentException e) {
                log.warn(
                        "Ignoring an override of " + TextParser.oneLine(message.name()) + " that Sluice did not write");
            }
        }
        overrides.replace(all);
    }

    /** A command to open holds while it exists, and its end closes the breaker. Each command to close acts once. */
    private static void applyCommand(Breaker breaker, String command, String last) {
        if (command.equals(ControlMessage.OPEN)) {
            breaker.forceOpen();
        } else if (!command.equals(last) && (!command.isEmpty() || last.equals(ControlMessage.OPEN))) {
            breaker.close();
        }
    }

    /**
     * Casts or withdraws this instance's vote, or opens the breaker on a quorum. Only a breaker opened by its own
     * failures votes, or instances would keep each other open for ever. A vote names the command then in force, so that
     * votes cast before a command to close cannot reopen the breaker.
     */
    private void voteOrFollow(Breaker breaker, String id, List<ControlMessage> votes, String command) {
        int quorum = Math.min(breaker.settings().quorum(), instances.getAsInt());
        List<String> voters = votes.stream()
                .filter(vote -> command.isEmpty() || vote.value().equals(command))
                .map(ControlMessage::target)
                .toList();
        Duration left = breaker.timeOpenOnOwnFailures();
        boolean outdated = breaker.state() == State.CLOSED
                && votes.stream().anyMatch(vote -> vote.target().equals(instance));
        if (outdated || (!left.isZero() && voters.size() < quorum && !voters.contains(instance))) {
            var unused = sharedMap.put(ControlMessage.subject(Kind.VOTE, id, instance), command + " -", left);
        } else if (voters.size() >= quorum) {
            breaker.openForOtherInstances();
        }
    }
}
