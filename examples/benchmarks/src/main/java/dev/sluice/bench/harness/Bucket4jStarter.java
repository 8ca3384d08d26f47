package dev.sluice.bench.harness;

import com.giffing.bucket4j.spring.boot.starter.config.cache.AbstractCacheResolverTemplate;
import com.giffing.bucket4j.spring.boot.starter.config.cache.SyncCacheResolver;
import io.github.bucket4j.distributed.proxy.AbstractProxyManager;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Sets up the Bucket4j starter on whichever backend suits each cache. */
public final class Bucket4jStarter<K> extends AbstractCacheResolverTemplate<K> implements SyncCacheResolver {

    public static final String AUTO_CONFIGURATIONS = "com\\.giffing\\..*(AopConfig|ServletFilter)";

    private final Function<String, AbstractProxyManager<K>> backends;

    private final Function<String, K> keys;

    public Bucket4jStarter(Function<String, K> keys, Function<String, AbstractProxyManager<K>> backends) {
        this.keys = keys;
        this.backends = backends;
    }

    /** The properties of an annotation's limit, whose cache has its name. */
    public static List<String> method(int index, String name, int count, String unit) {
        String prefix = "bucket4j.methods[" + index + "].";
        return with(
                List.of(prefix + "name=" + name, prefix + "cache-name=" + name), prefix + "rate-limit", count, unit);
    }

    /** Those of a servlet filter on {@code /<name>}, keyed by the header {@code X-Key}. */
    public static List<String> filter(int index, String name, int count, String unit) {
        String prefix = "bucket4j.filters[" + index + "].";
        return with(
                List.of(
                        prefix + "url=/" + name,
                        prefix + "cache-name=" + name,
                        prefix + "rate-limits[0].cache-key=getHeader('X-Key')"),
                prefix + "rate-limits[0]",
                count,
                unit);
    }

    private static List<String> with(List<String> properties, String limit, int count, String unit) {
        Stream<String> bandwidth = Stream.of("capacity=" + count, "time=1", "unit=" + unit)
                .map(setting -> limit + ".bandwidths[0]." + setting);
        return Stream.concat(properties.stream(), bandwidth).toList();
    }

    @Override
    public AbstractProxyManager<K> getProxyManager(String cache) {
        return backends.apply(cache);
    }

    @Override
    public K castStringToCacheKey(String key) {
        return keys.apply(key);
    }

    @Override
    public boolean isAsync() {
        return false;
    }
}
