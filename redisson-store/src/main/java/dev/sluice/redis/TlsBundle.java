package dev.sluice.redis;

import org.redisson.config.Config;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.ssl.SslManagerBundle;

/** A class of its own, since Boot 2.7 has no SSL bundles. */
final class TlsBundle {

    private TlsBundle() {}

    static void apply(String name, Config config, BeanFactory beans) {
        SslManagerBundle managers =
                beans.getBean(SslBundles.class).getBundle(name).getManagers();
        config.setSslTrustManagerFactory(managers.getTrustManagerFactory())
                .setSslKeyManagerFactory(managers.getKeyManagerFactory());
    }
}
