package dev.sluice.redis;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import org.redisson.api.RScript;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.OptionalOptions;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.config.ConstantDelay;
import org.springframework.core.io.ClassPathResource;

/** What every script needs. */
final class Lua {

    /** How much longer than a call a probe or a chore may take. Nobody waits for those. */
    static final Duration GRACE = Duration.ofSeconds(1);

    private Lua() {}

    /** Takes and gives bytes, and never runs a script a second time. */
    static RScript runner(RedissonClient client, Duration timeout) {
        return client.getScript(OptionalOptions.defaults()
                .codec(ByteArrayCodec.INSTANCE)
                .retryAttempts(0)
                .retryDelay(new ConstantDelay(timeout))
                .timeout(timeout));
    }

    static String source(String name) {
        try (InputStream in = new ClassPathResource(name + ".lua", Lua.class).getInputStream()) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
