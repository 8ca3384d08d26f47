package dev.sluice.internal.redis.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.DoubleStream;
import org.redisson.api.RScript;
import org.redisson.api.RedissonClient;
import org.springframework.core.io.ClassPathResource;

/**
 * One caller's use of the limit {@code api} on an instance of commit 7518973. It runs that commit's script with the keys
 * and arguments that the commit sends, since a shallow clone cannot build the commit itself.
 */
final class OldInstance {

    private static final int ACQUIRE = 0;
    private static final int REFUND = 2;
    private static final int ADJUST = 3;
    private static final double PATIENT = 0x1p52;
    private static final double CENTURY = micros(Duration.ofDays(36_525));
    private static final List<String> TAGS = List.of(
            "6u", "by", "25", "f9", "tf", "db", "o2", "gg", "8c", "06", "po", "4v", "ed", "m1", "fa", "iq", "k4", "ca",
            "4h", "x5", "63", "ez", "2s", "yk", "z6", "rc", "ab", "i7", "c9", "tx", "gy", "p8");

    private record Claim(String name, Kind kind, Duration blockFor) {}

    private final RedissonClient redis;
    private final Clock clock;
    private final int count;
    private final String script;
    private final List<Claim> claims;

    /** @param blockFor zero for a limit without a block */
    OldInstance(RedissonClient redis, Clock clock, Kind kind, int count, Duration blockFor, String key)
            throws IOException, NoSuchAlgorithmException {
        this.redis = redis;
        this.clock = clock;
        this.count = count;
        script = new ClassPathResource("old-script.lua", getClass()).getContentAsString(UTF_8);
        Claim usage = new Claim(name(kind.suffix, key), kind, Duration.ZERO);
        Claim strikes = new Claim(name("b" + kind.strikes().suffix, key), kind.strikes(), blockFor);
        claims = blockFor.isZero() ? List.of(usage) : List.of(usage, strikes);
    }

    private static String name(String suffix, String key) throws NoSuchAlgorithmException {
        byte[] digest = MessageDigest.getInstance("SHA-256").digest(key.getBytes(UTF_8));
        return SharedRedis.PREFIX + "{" + TAGS.get(Math.floorMod(digest[0], TAGS.size())) + "}:api:" + suffix + ":"
                + Base64.getUrlEncoder().withoutPadding().encodeToString(Arrays.copyOf(digest, 16));
    }

    boolean tryAcquire(int cost) {
        return send(ACQUIRE, 1, cost, claims) == 1;
    }

    /** Takes all that is left, in calls of one permit, and says how many passed. */
    int takeAll() {
        return send(ACQUIRE, count + 1, 1, claims);
    }

    void adjust(int permits) {
        claims.forEach(claim -> send(ADJUST, 1, permits, List.of(claim)));
    }

    /** Takes one permit, and returns what refunds it. */
    Runnable takeRefundable() {
        assertThat(tryAcquire(1)).isTrue();
        Claim usage = claims.get(0);
        DoubleBuffer value = numbers(redis.<byte[]>getBucket(usage.name).get());
        // A receipt has the time of the charge and, for a bucket, its count of permits charged.
        double[] receipt = switch (usage.kind) {
            case TOKEN, LEAKY -> new double[] {value.get(0), value.get(4)};
            case WARMING -> new double[] {value.get(2), value.get(6)};
            default -> new double[] {value.get(0), 0};
        };
        return () -> send(REFUND, 1, 1, List.of(usage), receipt);
    }

    /** Returns how many of the calls were granted. */
    private int send(int step, int calls, int cost, List<Claim> sent, double... receipt) {
        Instant now = clock.instant();
        ByteBuffer out = ByteBuffer.allocate(512).order(ByteOrder.LITTLE_ENDIAN);
        DoubleStream.of(1, micros(now), micros(Duration.ofMinutes(1)), sent.size())
                .forEach(out::putDouble);
        for (Claim claim : sent) {
            Kind kind = claim.kind;
            // Strikes keep the limit's own period, even where their algorithm differs.
            double period = micros(claims.get(0).kind.period);
            double ceiling = count + Math.floor(Math.min(CENTURY / period * count, 1e12));
            DoubleStream.of(
                            kind.algorithm,
                            count,
                            period,
                            count,
                            ceiling,
                            micros(kind.warmUp()),
                            micros(claim.blockFor))
                    .forEach(out::putDouble);
            kind.boundaries(now).forEach(boundary -> out.putDouble(micros(boundary)));
        }
        out.put((byte) step).putShort((short) calls).putShort((short) sent.size());
        for (int i = 1; i <= sent.size(); i++) {
            out.putShort((short) i).putShort((short) i).putDouble(cost).putDouble(PATIENT);
        }
        DoubleStream.of(receipt).forEach(out::putDouble);

        List<Object> names = sent.stream().<Object>map(Claim::name).toList();
        Object argument = Arrays.copyOf(out.array(), out.position());
        List<byte[]> reply =
                redis.getScript().eval(RScript.Mode.READ_WRITE, script, RScript.ReturnType.LIST, names, argument);
        DoubleBuffer summary = numbers(reply.get(sent.size()));
        assertThat(summary.get(3)).as("values that the old script discarded").isZero();
        return (int) summary.get(2);
    }

    private static DoubleBuffer numbers(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asDoubleBuffer();
    }

    private static double micros(Instant time) {
        return micros(Duration.between(Instant.EPOCH, time));
    }

    private static double micros(Duration time) {
        return (double) TimeUnit.MICROSECONDS.convert(time);
    }
}
