package dev.sluice.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** A TLS port for a {@link RedisServer}, with a self-signed certificate for 127.0.0.1. */
record Tls(Path folder, int port) {

    static Tls create(Path folder) throws IOException, InterruptedException {
        String command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test"
                + " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem";
        Process openssl = new ProcessBuilder(command.split(" ", -1))
                .directory(folder.toFile())
                .start();
        assertThat(openssl.waitFor()).isZero();
        return new Tls(folder, RedisServer.freePort());
    }

    String[] options() {
        return new String[] {
            "--tls-port", String.valueOf(port),
            "--tls-cert-file", certificate(),
            "--tls-key-file", folder.resolve("key.pem").toString(),
            "--tls-auth-clients", "no",
            "--tls-ca-cert-file", certificate(),
            "--tls-cluster", "yes"
        };
    }

    /** Adds the SSL bundle {@code redis}. */
    ApplicationContextRunner trustedBy(ApplicationContextRunner application) {
        return application
                .withConfiguration(AutoConfigurations.of(SslAutoConfiguration.class))
                .withPropertyValues("spring.ssl.bundle.pem.redis.truststore.certificate=file:" + certificate());
    }

    String certificate() {
        return folder.resolve("certificate.pem").toString();
    }
}
