package dev.sluice.internal.redis.client;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;

/** Reads Boot's SSL bundles. A separate class, so that it is never loaded on Boot 2.7, which has none. */
final class TlsBundle {

    private TlsBundle() {}

    static Object named(String name, BeanFactory beans) {
        return beans.getBean(SslBundles.class).getBundle(name);
    }

    /** The bundle's contents, keyed by the names of Redisson's settings. */
    static Map<String, @Nullable Object> settings(Object sslBundle) {
        SslBundle bundle = (SslBundle) sslBundle;
        Map<String, @Nullable Object> settings = new HashMap<>();
        settings.put("sslTrustManagerFactory", bundle.getManagers().getTrustManagerFactory());
        settings.put("sslKeyManagerFactory", bundle.getManagers().getKeyManagerFactory());
        settings.put("sslProtocols", bundle.getOptions().getEnabledProtocols());
        settings.put("sslCiphers", bundle.getOptions().getCiphers());
        return settings;
    }
}
