package dev.sluice.internal.redis.upgrade;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;

/** Each kind of stored value, as today's properties ask for it and as commit 7518973 describes it to its script. */
enum Kind {
    TOKEN("algo=token-bucket", "30h", Duration.ofHours(30), 2, "t"),
    WARMING("algo=token-bucket warm-up=4h", "30h", Duration.ofHours(30), 2, "w"),
    /** Fast, because its calls wait for their turns in real time. */
    LEAKY("algo=leaky-bucket burst=30 tiers.vip.burst=300", "300ms", Duration.ofMillis(300), 4, "l"),
    SLIDING("algo=sliding-window", "30h", Duration.ofHours(30), 1, "s30h"),
    FIXED("algo=fixed-window", "6h", Duration.ofHours(6), 3, "f6h"),
    DAY("algo=fixed-window zone=Europe/Berlin", "day", Duration.ofDays(1), 3, "f1d@Europe/Berlin"),
    MONTH("algo=fixed-window", "month", Duration.ofDays(30), 3, "f1mo@Z");

    static final int PLAIN = 30;
    static final int VIP = 300;

    private final String settings;
    final Duration period;
    final int algorithm;
    final String suffix;

    Kind(String settings, String per, Duration period, int algorithm, String suffix) {
        this.settings = settings + " rate=" + PLAIN + "/" + per + " tiers.vip.rate=" + VIP + "/" + per;
        this.period = period;
        this.algorithm = algorithm;
        this.suffix = suffix;
    }

    /** Those of a limit named {@code api}. */
    String[] properties() {
        return Stream.of(settings.split(" ", -1))
                .map(setting -> "sluice.limits.api." + setting)
                .toArray(String[]::new);
    }

    /** How many of so many permits a new key gets. */
    int atFirst(int count) {
        return this == WARMING ? count / 3 : count;
    }

    Duration warmUp() {
        return Duration.ofHours(this == WARMING ? 4 : 0);
    }

    /** The kind that counts the charges towards a block. */
    Kind strikes() {
        return this == WARMING || this == LEAKY ? TOKEN : this;
    }

    /** The start and end of the calendar's window, and the end of the next. */
    List<Instant> boundaries(Instant now) {
        if (this != DAY && this != MONTH) {
            return List.of(Instant.EPOCH, Instant.EPOCH, Instant.EPOCH);
        }
        ZoneId zone = this == DAY ? ZoneId.of("Europe/Berlin") : ZoneOffset.UTC;
        LocalDate today = LocalDate.ofInstant(now, zone);
        return Stream.of(0, 1, 2)
                .map(i -> this == DAY
                        ? today.plusDays(i)
                        : today.withDayOfMonth(1).plusMonths(i))
                .map(day -> day.atStartOfDay(zone).toInstant())
                .toList();
    }
}
