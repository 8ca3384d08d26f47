package dev.sluice.internal.config.settings;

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
 * @param store Where usage is kept: memory or redis. Redis when sluice-redisson-store is on the class path.
 * @param namespace Keeps applications that share a Redis apart. Defaults to spring.application.name.
 * @param defaults Settings for whatever a limit or breaker leaves unsaid.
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

    /** Whose time limits on Redis go by. */
    public enum TimeSource {
        SERVER,
        CLIENT
    }

    /** Where usage is kept. */
    public enum StoreType {
        MEMORY,
        REDIS
    }

    /**
     * Settings for whatever a limit or breaker leaves unsaid.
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
     * @param trustedProxies Addresses or CIDR blocks of the proxies whose forwarded header is believed. None by default.
     * @param forwardedHeader The header in which those proxies name the client.
     * @param ipv6Prefix How many leading bits of an IPv6 address make one client.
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
                    : read(this, "sluice.http", "trusted-proxies", text -> TextParser.list(text, TextParser::network));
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
     * @param clientAddressHeader A header in which routes pass the client's address upstream, overwriting the client's own.
     */
    public record Gateway(@Nullable String clientAddressHeader) {

        public Optional<String> addressHeader() {
            return Source.of(this, "sluice.gateway").read("client-address-header", TextParser::headerName);
        }
    }

    /**
     * Bounds on the usage that an instance holds in memory, with either store.
     *
     * @param maxKeys Most quotas held at once. Beyond it the least used are forgotten, and refused callers last.
     * @param maxSize Most memory that they take, such as 64MB. Defaults to a fifth of the heap.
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
     * @param timeout How long Redis may take to answer before limits are decided without it.
     * @param clock Whose time limits go by: Redis's, or each instance's for a server that refuses TIME.
     * @param instances How many instances share the limits, for one that has never reached Redis to count them.
     */
    public record Redis(
            @DefaultValue("250ms") String timeout,
            @DefaultValue("server") TimeSource clock,
            @DefaultValue("1") String instances) {

        public int fleetSize() {
            return read(this, "sluice.redis", "instances", TextParser::positive);
        }

        public Duration answerTime() {
            return read(this, "sluice.redis", "timeout", TimeParser::duration);
        }
    }

    /**
     * Bounds on calls that wait for a permit or a turn. A call beyond them is refused unless it can run at once.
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
