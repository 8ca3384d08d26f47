package dev.sluice.internal.ops;

import dev.sluice.internal.config.plan.TierPeriods;
import dev.sluice.internal.config.settings.TimeParser;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.SharedMap;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Exchanges {@link TierPeriods} with other instances through the shared map, under the synchronizer's lock. A period
 * stays in {@code posted} until the next renewal, unless its write fails: then any thread may remove it, for a retry.
 */
final class TierPeriodSharing {

    private static final Log log = LogFactory.getLog(TierPeriodSharing.class);

    /** Nearly three hours, at one exchange every 200 ms. */
    private static final int TICKS_PER_RENEWAL = 50_000;

    private final SharedMap sharedMap;
    private final TierPeriods periods;
    private final Set<TierPeriods.Period> posted = ConcurrentHashMap.newKeySet();
    private int ticksToRenewal;

    TierPeriodSharing(SharedMap sharedMap, TierPeriods periods) {
        this.sharedMap = sharedMap;
        this.periods = periods;
    }

    void exchange(List<ControlMessage> messages) {
        Set<TierPeriods.Period> shared = new HashSet<>();
        for (ControlMessage message : messages) {
            try {
                shared.add(new TierPeriods.Period(message.name(), TimeParser.rate(message.target())));
            } catch (IllegalArgumentException e) {
                log.debug("Ignoring a period that Sluice did not write", e);
            }
        }
        periods.replaceShared(shared);
        if (--ticksToRenewal < 0) {
            ticksToRenewal = TICKS_PER_RENEWAL;
            posted.clear();
        }
        for (TierPeriods.Period period : periods.own()) {
            if (posted.add(period)) {
                post(period);
            }
        }
    }

    /** The entry outlives the period by 30 days or more, and is renewed while an instance that saw the period runs. */
    private void post(TierPeriods.Period period) {
        Duration life = Micros.toDuration(Math.min(period.rate().period() * 11 / 10, Micros.CENTURY))
                .plusDays(30);
        String subject = ControlMessage.subject(
                ControlMessage.Kind.PERIOD, period.limit(), period.rate().toString());
        var unused = sharedMap.put(subject, "- -", life).whenComplete((done, failure) -> {
            if (failure != null) {
                posted.remove(period);
            }
        });
    }
}
