package dev.sluice.internal.entry.http;

import dev.sluice.RateLimitExceededException;
import dev.sluice.internal.config.settings.HeaderStyle;
import dev.sluice.internal.engine.pipeline.Admission;
import dev.sluice.internal.engine.pipeline.Limit;
import dev.sluice.internal.engine.pipeline.LimitStatus;
import dev.sluice.internal.engine.pipeline.Refusal;
import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Collects the balances of one request's limits, and writes them as response headers. Guarded by its monitor. */
public final class RateLimitHeaders {

    private record Entry(Limit<?> limit, String label, Quota quota, Balance balance) {

        /** The retry-after time if the limit is exceeded and waiting helps; otherwise the time until the reset. */
        long resetSeconds() {
            boolean waits = !balance.fits() && balance.retryAfter() != Micros.FOREVER;
            return Micros.toSeconds(waits ? balance.retryAfter() : balance.reset());
        }
    }

    private static final Pattern MEMBER =
            Pattern.compile("\\s*(\"(?:[^\"\\\\]|\\\\.)*+\"|[^\",;]+)((?:[^\",]|\"[^\"]*\")*+)");

    private final HeaderStyle style;
    private final List<Entry> entries = new ArrayList<>(2);

    public RateLimitHeaders(HeaderStyle style) {
        this.style = style;
    }

    /** Records a call's limits. Duplicate labels get a number, so a refusal may be returned with new labels. */
    public synchronized Admission add(Admission admission, List<LimitStatus> limits) {
        RateLimitExceededException exceeded =
                admission instanceof Refusal refusal && refusal.exception() instanceof RateLimitExceededException over
                        ? over
                        : null;
        List<String> violated = new ArrayList<>(0);
        for (LimitStatus status : limits) {
            Limit<?> limit = status.limit();
            entries.removeIf(entry -> entry.limit.id().equals(limit.id()));
            String label = unused(limit.label());
            if (status.quota().hasRate()) {
                entries.add(new Entry(limit, label, status.quota(), status.balance()));
            }
            if (!status.balance().fits()) {
                violated.add(label);
            }
        }
        return exceeded == null || violated.equals(exceeded.violatedPolicies())
                ? admission
                : ((Refusal) admission)
                        .with(new RateLimitExceededException(exceeded.name(), exceeded.retryAfter(), violated));
    }

    /** @param upstream gives the values that the response already has for a header, which are merged in */
    public synchronized void write(Function<String, List<String>> upstream, BiConsumer<String, String> set) {
        if (entries.isEmpty()) {
            return;
        }
        if (style == HeaderStyle.BOTH || style == HeaderStyle.IETF) {
            StringBuilder policies = new StringBuilder(48);
            StringBuilder balances = new StringBuilder(48);
            for (Entry entry : entries) {
                long seconds = Micros.toSeconds(entry.quota.period());
                long count = (long) (entry.quota.count() * ((double) (seconds * Micros.SECOND) / entry.quota.period()));
                member(policies, entry.label)
                        .append(";q=")
                        .append(count)
                        .append(";w=")
                        .append(seconds);
                member(balances, entry.label).append(";a=").append(entry.balance.remaining());
                balances.append(";w=").append(entry.resetSeconds());
            }
            set.accept("RateLimit-Policy", join(policies, upstream.apply("RateLimit-Policy")));
            set.accept("RateLimit", join(balances, upstream.apply("RateLimit")));
        }
        if (style == HeaderStyle.BOTH || style == HeaderStyle.X_RATELIMIT) {
            Entry tightest = tightest();
            if (!isLower(upstream.apply("X-RateLimit-Remaining"), tightest.balance.remaining())) {
                set.accept("X-RateLimit-Limit", Long.toString(tightest.quota.capacity()));
                set.accept("X-RateLimit-Remaining", Long.toString(tightest.balance.remaining()));
                set.accept("X-RateLimit-Reset", Long.toString(tightest.resetSeconds()));
            }
        }
    }

    /** The limit with the longest wait, then the fewest permits left, then the latest reset. */
    private Entry tightest() {
        return entries.size() == 1
                ? entries.get(0)
                : Collections.min(
                        entries,
                        Comparator.<Entry>comparingLong(entry -> -entry.balance.retryAfter())
                                .thenComparingLong(entry -> entry.balance.remaining())
                                .thenComparingLong(entry -> -entry.balance.reset()));
    }

    private static boolean isLower(List<String> header, long remaining) {
        return !header.isEmpty() && header.get(0).matches("\\d{1,18}") && Long.parseLong(header.get(0)) < remaining;
    }

    /** Names in the header must be unique, so an upstream's "api" becomes "api-2" if Sluice has an "api" too. */
    private String join(StringBuilder ours, List<String> theirs) {
        if (theirs.isEmpty()) {
            return ours.toString();
        }
        Set<String> taken = entries.stream().map(Entry::label).collect(Collectors.toCollection(HashSet::new));
        for (Matcher member = MEMBER.matcher(String.join(",", theirs)); member.find(); ) {
            String name = member.group(1);
            if (name.startsWith("\"")) {
                String label = unused(name.substring(1, name.length() - 1), taken::contains);
                taken.add(label);
                member(ours, label).append(member.group(2));
            } else {
                ours.append(", ").append(name).append(member.group(2));
            }
        }
        return ours.toString();
    }

    private String unused(String label) {
        return entries.isEmpty()
                ? label
                : unused(label, other -> entries.stream().anyMatch(entry -> entry.label.equals(other)));
    }

    private static String unused(String label, Predicate<String> taken) {
        String free = label;
        for (int number = 2; taken.test(free); number++) {
            free = label.replaceFirst("-\\d+$", "") + "-" + number;
        }
        return free;
    }

    private static StringBuilder member(StringBuilder list, String label) {
        return list.append(list.isEmpty() ? "\"" : ", \"").append(label).append('"');
    }
}
