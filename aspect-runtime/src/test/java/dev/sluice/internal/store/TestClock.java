package dev.sluice.internal.store;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/** A clock that moves only when told to. It starts on the hour. */
public final class TestClock extends Clock {

    private volatile Instant now = Instant.parse("2027-01-04T12:00:00Z");

    public void advance(Duration time) {
        now = now.plus(time);
    }

    public void advance(long micros) {
        advance(Duration.of(micros, ChronoUnit.MICROS));
    }

    public void set(Instant time) {
        now = time;
    }

    @Override
    public Instant instant() {
        return now;
    }

    @Override
    public ZoneId getZone() {
        return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
        return this;
    }
}
