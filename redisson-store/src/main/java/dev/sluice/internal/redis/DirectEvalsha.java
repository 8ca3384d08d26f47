package dev.sluice.internal.redis;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.redisson.client.RedisConnection;
import org.redisson.client.RedisRedirectException;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.client.protocol.CommandData;
import org.redisson.client.protocol.RedisCommand;
import org.redisson.client.protocol.RedisCommands;

/** Runs a script directly on a connection, since Redisson's timers and pooling cost a sixth of a round trip. */
final class DirectEvalsha {

    private static final RedisCommand<List<Object>> EVALSHA = new RedisCommand<>(RedisCommands.EVAL_LIST, "EVALSHA");

    private final byte[] digest;

    DirectEvalsha(String script) {
        this.digest = sha1(script);
    }

    /** Has no timeout. Falls back to {@code throughClient} if Redis lacks the script or the keys' slot has moved. */
    CompletableFuture<Object> run(
            RedisConnection connection,
            List<Object> keys,
            byte[] argument,
            Supplier<CompletableFuture<Object>> throughClient) {
        List<Object> parameters = new ArrayList<>(keys.size() + 3);
        parameters.add(digest);
        // As bytes, since Redisson would borrow a buffer to encode each string.
        parameters.add(bytes(keys.size()));
        keys.forEach(key -> parameters.add(bytes(key)));
        parameters.add(argument);
        CompletableFuture<Object> reply = new CompletableFuture<>();
        var unused = connection.send(new CommandData<>(reply, ByteArrayCodec.INSTANCE, EVALSHA, parameters.toArray()));
        return reply.exceptionallyCompose(failure -> failure instanceof RedisRedirectException
                        || String.valueOf(failure.getMessage()).startsWith("NOSCRIPT")
                ? throughClient.get()
                : CompletableFuture.failedFuture(failure));
    }

    private static byte[] bytes(Object text) {
        return text.toString().getBytes(StandardCharsets.UTF_8);
    }

    private static byte[] sha1(String script) {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-1").digest(script.getBytes(StandardCharsets.UTF_8));
            return HexFormat.of().formatHex(digest).getBytes(StandardCharsets.US_ASCII);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every Java platform has SHA-1", e);
        }
    }
}
