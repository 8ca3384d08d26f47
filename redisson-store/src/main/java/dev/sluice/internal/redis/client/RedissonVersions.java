package dev.sluice.internal.redis.client;

import dev.sluice.internal.config.settings.MisconfigurationException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RScript;
import org.redisson.config.BaseConfig;
import org.redisson.config.Config;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.core.io.support.PropertiesLoaderUtils;
import org.springframework.util.ClassUtils;

/** What differs between Redisson 3 and 4, and which of its jars work together. */
public final class RedissonVersions {

    /** Redisson 3 calls it {@code MULTI}. */
    public static final RScript.ReturnType LIST = Arrays.stream(RScript.ReturnType.values())
            .filter(type -> type.name().matches("LIST|MULTI"))
            .findFirst()
            .orElseThrow();

    private static final String OLDEST = "3.49.0";

    private RedissonVersions() {}

    /** Redisson 4 moved credentials and TLS from the servers' settings to the client's. */
    static void setSecurity(Config config, BaseConfig<?> servers, Map<String, @Nullable Object> settings) {
        boolean moved = ClassUtils.hasMethod(Config.class, "setPassword", String.class);
        new BeanWrapperImpl(moved ? config : servers).setPropertyValues(settings);
    }

    /** Maven may pick Sluice's version of Redisson over the one that the application's Redisson modules need. */
    public static void verify(@Nullable ClassLoader loader) {
        Map<String, String> versions = artifacts(loader);
        String core = versions.get("redisson");
        if (core == null) {
            return;
        }

        versions.forEach((artifact, version) -> {
            String fix = "; give all org.redisson dependencies one version, for example by adding"
                    + " org.redisson:redisson:" + version + " to your own dependencies";
            if (numbers(version)[0] != numbers(core)[0]) {
                throw new MisconfigurationException(
                        "The Redis store", artifact + " " + version + " does not work with Redisson " + core + fix);
            }
            if (!version.equals(core)) {
                LogFactory.getLog(RedissonVersions.class)
                        .warn(artifact + " " + version + " may not work with Redisson " + core + fix);
            }
        });
    }

    /** Separate from {@link #verify}, since an old Redisson is harmless unless Sluice uses the Redis store. */
    public static void requireRecent(@Nullable ClassLoader loader) {
        String core = artifacts(loader).get("redisson");
        if (core != null && Arrays.compare(numbers(core), numbers(OLDEST)) < 0) {
            throw new MisconfigurationException(
                    "The Redis store",
                    "Redisson " + core + " is too old; use " + OLDEST + " or later for all org.redisson dependencies");
        }
    }

    private static int[] numbers(String version) {
        return Arrays.stream(version.split("\\D+", -1))
                .filter(part -> !part.isEmpty())
                .mapToInt(Integer::parseInt)
                .toArray();
    }

    private static Map<String, String> artifacts(@Nullable ClassLoader loader) {
        Map<String, String> versions = new TreeMap<>();
        try {
            for (Resource file : new PathMatchingResourcePatternResolver(loader)
                    .getResources("classpath*:META-INF/maven/org.redisson/*/pom.properties")) {
                Properties pom = PropertiesLoaderUtils.loadProperties(file);
                versions.putIfAbsent(pom.getProperty("artifactId"), pom.getProperty("version"));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return versions;
    }
}
