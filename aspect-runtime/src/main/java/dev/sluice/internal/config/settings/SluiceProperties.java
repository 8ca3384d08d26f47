package dev.sluice.internal.config.settings;

import dev.sluice.internal.config.address.AddressRanges;
import dev.sluice.internal.store.memory.MemoryBudget;
import inet.ipaddr.IPAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.CollectionUtils;

/**
 * Everything under {@code sluice}. Values are bound as text, so that they are read the same way as in annotations.
 *
 * @param enabled Whether Sluice enforces anything.
 * @param store Where usage is kept: memory or redis. Defaults to redis if sluice-redisson-store is on the class path.
 * @param namespace Keeps applications that share a Redis apart. Defaults to spring.application.name.
 * @param defaults Default values for the attributes that a limit or breaker does not set.
 * @param limits Limits by name. These settings override the annotation's.
 * @param breakers Breakers by name. These settings override the annotation's.
 * @param http Client addresses and response headers.
 * @param gateway The gateway bridge.
 * @param memory Bounds on the usage that an instance holds in memory.
 * @param redis The Redis store.
 * @param waiting Bounds on calls that wait for a permit or a turn.
 */
@ConfigurationProperties("sluice")
public record SluiceProperties(
        @DefaultValue("true") boolean enabled,
        @Nullable StoreType store,
        @Nullable String namespace,
        @DefaultValue Defaults defaults,
        @Nullable Map<String, LimitProperties> limits,
        @Nullable Map<String, BreakerProperties> breakers,
        @DefaultValue Http http,
        @DefaultValue Gateway gateway,
        @DefaultValue Memory memory,
        @DefaultValue Redis redis,
        @DefaultValue Waiting waiting) {

    /** Which clock times the limits on Redis: the Redis server's, or each instance's. */
    public enum TimeSource {
        SERVER,
        CLIENT
    }

    public enum StoreType {
        MEMORY,
        REDIS
    }

    /**
     * Default values for the attributes that a limit or breaker does not set.
     *
     * @param limit Defaults for every limit.
     * @param breaker Defaults for every breaker.
     */
    public record Defaults(
            @NestedConfigurationProperty @Nullable LimitProperties limit,
            @NestedConfigurationProperty @Nullable BreakerProperties breaker) {}

    /**
     * Client addresses and response headers.
     *
     * @param trustedProxies Addresses or CIDR blocks of proxies whose forwarded header is trusted. None by default.
     * @param forwardedHeader The header in which trusted proxies pass the client's address.
     * @param ipv6Prefix How many leading bits of an IPv6 address identify one client.
     * @param headers Which headers tell clients about their quota.
     */
    public record Http(
            @Nullable List<String> trustedProxies,
            @DefaultValue("X-Forwarded-For") String forwardedHeader,
            @DefaultValue("64") String ipv6Prefix,
            @DefaultValue("both") HeaderStyle headers) {

        public List<IPAddress> proxies() {
            return CollectionUtils.isEmpty(trustedProxies)
                    ? List.of()
                    : read(this, "sluice.http", "trusted-proxies", text -> AddressRanges.parse(TextParser.clean(text)));
        }

        public String header() {
            return read(this, "sluice.http", "forwarded-header", TextParser::headerName);
        }

        public int ipv6Bits() {
            return read(
                    this, "sluice.http", "ipv6-prefix", text -> (int) TextParser.whole(text.replace("/", ""), 1, 128));
        }
    }

    /**
     * The gateway bridge.
     *
     * @param clientAddressHeader A header in which routes send the client's address upstream, replacing any it sent.
     */
    public record Gateway(@Nullable String clientAddressHeader) {

        public Optional<String> addressHeader() {
            return Source.of(this, "sluice.gateway").read("client-address-header", TextParser::headerName);
        }
    }

    /**
     * Bounds on the usage that an instance holds in memory, with either store.
     *
     * @param maxKeys Most keys held at once. Beyond that, the least used are evicted, and keys being refused go last.
     * @param maxSize Most memory for the usage of all keys, such as 64MB. Defaults to a fifth of the heap.
     */
    public record Memory(
            @DefaultValue("1000000") String maxKeys,
            @Nullable String maxSize) {
        public MemoryBudget budget() {
            long keys = read(this, "sluice.memory", "max-keys", text -> TextParser.whole(text, 2, Integer.MAX_VALUE));
            return Source.of(this, "sluice.memory")
                    .read("max-size", TextParser::bytes)
                    .map(bytes -> new MemoryBudget(bytes, keys))
                    .orElseGet(() -> MemoryBudget.ofKeys(keys));
        }
    }

    /**
     * The Redis store.
     *
     * @param timeout How long Redis may take to respond before limits are decided without it.
     * @param clock Which clock limits use: server (Redis's), or client (each instance's) if Redis refuses TIME.
     * @param instances How many instances share the limits. Used until this instance has reached Redis to count them.
     * @param leases Whether an instance takes permits in advance for a busy key, and decides its calls in memory.
     */
    public record Redis(
            @DefaultValue("250ms") String timeout,
            @DefaultValue("server") TimeSource clock,
            @DefaultValue("1") String instances,
            @DefaultValue("true") boolean leases) {

        public int instanceCount() {
            return read(this, "sluice.redis", "instances", TextParser::positive);
        }

        public Duration timeoutDuration() {
            return read(this, "sluice.redis", "timeout", TimeParser::duration);
        }
    }

    /**
     * Bounds on calls that wait for a permit or a turn. Beyond a bound, a call that would have to wait is refused.
     *
     * @param maxThreads Most waiting calls that each hold a thread.
     * @param maxCalls Most waiting calls that hold no thread.
     */
    public record Waiting(
            @DefaultValue("50") String maxThreads,
            @DefaultValue("10000") String maxCalls) {

        public int threads() {
            return read(this, "sluice.waiting", "max-threads", TextParser::positive);
        }

        public int calls() {
            return read(this, "sluice.waiting", "max-calls", TextParser::positive);
        }
    }

    private static <T> T read(Record block, String prefix, String name, Function<String, T> reader) {
        return Source.of(block, prefix).read(name, reader).orElseThrow();
    }
}
