package dev.sluice.internal.redis;

import dev.sluice.internal.redis.client.RedissonVersions;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.redisson.api.RScript;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.OptionalOptions;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.config.ConstantDelay;
import org.springframework.core.io.ClassPathResource;

/** Runs scripts through Redisson, with bytes for arguments and replies, and without retries. */
final class ScriptRunner {

    /** Added to the timeout for probes and maintenance scripts, which no call waits for. */
    static final Duration GRACE = Duration.ofSeconds(1);

    private final RScript runner;
    private final Executor commandExecutor;

    ScriptRunner(RedissonClient client, Executor commandExecutor, Duration timeout) {
        this.runner = client.getScript(OptionalOptions.defaults()
                .codec(ByteArrayCodec.INSTANCE)
                .retryAttempts(0)
                .retryDelay(new ConstantDelay(timeout))
                .timeout(timeout));
        this.commandExecutor = commandExecutor;
    }

    /** The script must reply with a list. An exception that Redisson throws synchronously fails the future too. */
    <T> CompletableFuture<T> run(String script, List<Object> keys, Object... arguments) {
        return CompletableFuture.completedFuture(script)
                .thenComposeAsync(
                        source -> runner.evalAsync(
                                RScript.Mode.READ_WRITE, source, RedissonVersions.LIST, keys, arguments),
                        commandExecutor);
    }

    static String source(String name) {
        try (InputStream in = new ClassPathResource(name + ".lua", ScriptRunner.class).getInputStream()) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
