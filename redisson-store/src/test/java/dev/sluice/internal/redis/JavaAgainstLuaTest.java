package dev.sluice.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.config.settings.TimeParser;
import dev.sluice.internal.redis.lease.LeaseTerms;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Cycle;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.QuotaOptions;
import dev.sluice.internal.store.Rate;
import dev.sluice.internal.store.Receipt;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.Verdict;
import dev.sluice.internal.store.algorithm.RequestEvaluator;
import dev.sluice.internal.store.algorithm.Usage;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.ByteArrayCodec;

/** The script changes usage exactly as the Java algorithms do, whether requests come alone or in batches. */
class JavaAgainstLuaTest {

    private static final long[] COUNTS = {0, 1, 3, 7, 100, 101, 1000, 10_000_000, 999_999_999_989L};
    private static final long[] PERIODS = {1000, 1_000_000, 7_000_001, 3600 * Micros.SECOND, 365 * Micros.DAY};

    private static RedisServer server;
    private static RedissonClient client;

    @BeforeContainer
    static void start() {
        server = RedisServer.start();
        client = Redisson.create(Stores.config(server));
    }

    @AfterContainer
    static void stop() {
        client.shutdown();
        server.close();
    }

    @Property(seed = "11", tries = 300, shrinking = ShrinkingMode.OFF)
    void oneByOne(@ForAll long seed) {
        new Trial(seed).run(120, 1);
    }

    @Property(seed = "12", tries = 300, shrinking = ShrinkingMode.OFF)
    void inBatches(@ForAll long seed) {
        new Trial(seed).run(25, 40);
    }

    private static final class Trial {
        private final Random random;
        private final RedisSettings settings =
                new RedisSettings(UUID.randomUUID().toString(), Duration.ofSeconds(10), true, 1);
        private final BatchScript script = new BatchScript(() -> client, settings);
        private final List<List<Quota>> limits = new ArrayList<>();
        private final Map<UsageKey, Usage> expected = new HashMap<>();
        private final List<StoreRequest> refunds = new ArrayList<>();
        private long now = 1_800_000_000 * Micros.SECOND;

        Trial(long seed) {
            random = new Random(seed);
            for (Algorithm algorithm : EnumSet.complementOf(EnumSet.of(Algorithm.DEFAULT))) {
                // Two settings for one ledger, as with tiers or in a rolling deploy.
                long period = pick(PERIODS);
                boolean window = algorithm == Algorithm.SLIDING_WINDOW || algorithm == Algorithm.FIXED_WINDOW;
                limits.add(List.of(
                        quota(algorithm, period, window), quota(algorithm, window ? period : pick(PERIODS), window)));
            }
            if (random.nextBoolean()) {
                addExtras();
            }
            if (random.nextInt(3) == 0) {
                addPlan();
            }
            if (random.nextInt(3) == 0) {
                Quota slots = limits.get(0)
                        .get(0)
                        .with(QuotaOptions.NONE.withConcurrent(3))
                        .slots();
                limits.add(List.of(slots, slots));
            }
        }

        /** A warming bucket, a calendar window, and the strikes of each algorithm that has them. */
        private void addExtras() {
            for (List<Quota> plain : List.copyOf(limits)) {
                long period = plain.get(0).period();
                ZoneId zone = ZoneId.of(random.nextBoolean() ? "America/Sao_Paulo" : "Australia/Lord_Howe");
                List<Quota> extra = plain.stream()
                        .map(quota -> quota.with(
                                new QuotaOptions(zone, 1000 + random.nextLong(period), 1000 + random.nextLong(period))))
                        .toList();
                switch (plain.get(0).algorithm()) {
                    case TOKEN_BUCKET ->
                        limits.addAll(List.of(
                                extra, extra.stream().map(Quota::strikes).toList()));
                    case SLIDING_WINDOW, FIXED_WINDOW ->
                        limits.add(extra.stream().map(Quota::strikes).toList());
                    default -> {
                        Quota calendar = new Quota(
                                "days",
                                Algorithm.FIXED_WINDOW,
                                TimeParser.rate(random.nextBoolean() ? "9/day" : "90/month"));
                        limits.add(Collections.nCopies(2, calendar.with(new QuotaOptions(zone, 0, 0))));
                    }
                }
            }
        }

        /** One key's calls with a billing date, with another, and with none; also their strikes and notices. */
        private void addPlan() {
            Rate rate = TimeParser.rate(List.of("90/month", "90/3mo", "90/year").get(random.nextInt(3)));
            Quota undated = new Quota("plan", Algorithm.FIXED_WINDOW, rate)
                    .with(new QuotaOptions(
                            ZoneId.of("America/Havana"),
                            0,
                            Micros.DAY,
                            Quota.OnStoreFailure.LOCAL,
                            QuotaOptions.ANY_NUMBER,
                            Cycle.UNKNOWN,
                            List.of(80),
                            false));
            List<Quota> plan = Arrays.asList(
                    undated,
                    undated.startingOn(LocalDate.of(2024, 1, 31)),
                    undated.startingOn(LocalDate.ofEpochDay(random.nextInt(30_000))));
            Collections.shuffle(plan, random);
            limits.add(plan);
            limits.add(plan.stream().map(Quota::strikes).toList());
            limits.add(plan.stream().map(quota -> quota.notice(80)).toList());
        }

        private Quota quota(Algorithm algorithm, long period, boolean window) {
            Rate rate = new Rate(pick(COUNTS), period);
            long burst = window ? rate.count() : Math.min(Rate.MAX_COUNT, 1 + random.nextLong(3 * rate.count() + 1));
            return new Quota("limit", algorithm, rate, burst);
        }

        void run(int steps, int largestBatch) {
            Quota pace = limits.get(random.nextInt(limits.size())).get(0);
            for (int step = 0; step < steps; step++) {
                long gap = random.nextLong(1 + Math.min(pace.period() / pick(1, 7, 150, 100_000), 20 * Micros.DAY));
                now += random.nextInt(20) == 0 ? -Math.min(gap, Micros.SECOND) : gap;
                List<StoreRequest> requests = new ArrayList<>();
                for (int size = 1 + random.nextInt(largestBatch); requests.size() < size; ) {
                    StoreRequest request = request();
                    requests.addAll(Collections.nCopies(
                            request.kind() == StoreRequest.Kind.ACQUIRE ? 1 + random.nextInt(size) / 4 : 1, request));
                }
                check(requests);
            }
        }

        private void check(List<StoreRequest> requests) {
            Batch batch = new Batch(script.keys);
            List<PendingRequest> calls =
                    requests.stream().map(PendingRequest::new).toList();
            calls.forEach(batch::add);
            List<byte[]> reply = script.send(batch, now, false).join();
            assertThat(batch.replay(reply)).as("corrupt values").isZero();

            Map<UsageKey, Quota> touched = new LinkedHashMap<>();
            for (PendingRequest call : calls) {
                assertThat(call.replayed).as("%s", call.request).isEqualTo(applyInJava(call.request));
                call.request.charges().forEach(charge -> touched.put(charge.usageKey(), charge.quota()));
            }
            touched.forEach((usageKey, quota) -> {
                byte[] value = client.<byte[]>getBucket(
                                new RedisKeys(settings.namespace()).of(usageKey), ByteArrayCodec.INSTANCE)
                        .get();
                assertThat(value == null ? null : UsageDecoder.read(quota, value))
                        .as("%s", quota)
                        .isEqualTo(expected.get(usageKey));
            });
        }

        private Verdict applyInJava(StoreRequest request) {
            List<Charge> charges = request.charges();
            Usage[] usages = charges.stream()
                    .map(charge -> expected.get(charge.usageKey()))
                    .toArray(Usage[]::new);
            Verdict verdict = RequestEvaluator.apply(request, usages, now);
            for (int i = 0; i < usages.length; i++) {
                expected.put(charges.get(i).usageKey(), usages[i]);
                if (i == 0 && verdict.first().receipt() instanceof Receipt.Grant lease) {
                    Charge unused = charges.get(0).withCost(random.nextLong(lease.permits() + 1));
                    refunds.add(StoreRequest.returnLease(unused, charges.get(1), lease));
                } else if (request.kind() == StoreRequest.Kind.RENEW
                        || (request.kind() == StoreRequest.Kind.ACQUIRE && verdict.allowed())) {
                    refunds.add(StoreRequest.refund(
                            charges.get(i), verdict.balances().get(i).receipt()));
                }
            }
            return verdict;
        }

        private StoreRequest request() {
            Collections.shuffle(limits, random);
            List<Charge> charges =
                    limits.stream().limit(pick(1, 1, 1, 2, 3)).map(this::charge).toList();
            Charge first = charges.get(0);
            int kind = random.nextInt(40);
            if (kind < 8 && !refunds.isEmpty()) {
                StoreRequest refund = refunds.remove(refunds.size() - 1 - random.nextInt(Math.min(refunds.size(), 6)));
                Charge earlier = refund.charges().get(0);
                if (earlier.quota().isHeldUntilReleased() && kind < 6) {
                    return StoreRequest.renew(earlier, refund.receipt());
                }
                // An actual cost gives back part of a charge.
                return kind == 0 && refund.kind() == StoreRequest.Kind.REFUND
                        ? refund.with(List.of(earlier.withCost(earlier.cost() / 2)))
                        : refund;
            }
            return switch (kind) {
                case 8 ->
                    StoreRequest.reset(
                            first, pick(0, 1) * random.nextLong(first.quota().period()));
                case 9, 10 -> StoreRequest.peek(charges);
                case 11, 12, 13 ->
                    StoreRequest.adjust(
                            new Charge(first.quota(), first.usageKey().key(), first.cost() * pick(-3, -1, 1, 5)),
                            pick(0, 1, 2) * random.nextLong(first.quota().period()));
                case 14, 15, 16, 17, 18, 19 ->
                    LeaseTerms.isLeasable(first.quota()) ? lease(first) : StoreRequest.acquire(charges);
                default -> StoreRequest.acquire(charges);
            };
        }

        /** A lease, or now and then what stops one or makes it void. */
        private StoreRequest lease(Charge permits) {
            Quota quota = permits.quota();
            Rate listing = new Rate(4, quota.period());
            Charge ledger =
                    permits.under(new Quota(permits.usageKey().storageName(), Algorithm.SLIDING_WINDOW, listing), 1);
            Charge check = permits.under(new Quota("check", Algorithm.SLIDING_WINDOW, new Rate(1, 1000)), 0);
            long ahead = quota.algorithm() == Algorithm.SLIDING_WINDOW ? Math.min(quota.period() / 40, 50_000) : 0;
            return switch (random.nextInt(12)) {
                case 0 -> StoreRequest.adjust(check.withCost(1));
                case 2, 3 ->
                    StoreRequest.adjust(permits.withCost(-permits.cost())).unlessLeased(ledger.withCost(0));
                case 1 -> StoreRequest.reset(permits).unlessLeased(ledger.withCost(0));
                case 4 -> StoreRequest.reset(ledger);
                default -> StoreRequest.lease(permits.withCost(Math.max(1, permits.cost())), ledger, check, ahead);
            };
        }

        private Charge charge(List<Quota> settings) {
            Quota quota =
                    settings.get(random.nextInt(8) < settings.size() - 1 ? 1 + random.nextInt(settings.size() - 1) : 0);
            long cost = pick(0, 1, 1, 1, 1, 2, 1 + random.nextLong(1 + quota.capacity() / 3), quota.capacity() + 1);
            long maxWait = pick(Charge.UNBOUNDED_WAIT, 0, random.nextLong(quota.period()));
            return new Charge(quota, UsageKey.of(quota, random.nextInt(4) == 0 ? "b" : "a"), cost, maxWait);
        }

        private long pick(long... choices) {
            return choices[random.nextInt(choices.length)];
        }
    }
}
