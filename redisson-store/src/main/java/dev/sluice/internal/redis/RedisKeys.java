package dev.sluice.internal.redis;

import dev.sluice.internal.store.UsageKey;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Names the keys in Redis. Usage is at {@code sluice:v1:<namespace>:{<tag>}:<storage name>:<hash of the key>}. */
public final class RedisKeys {

    /** Hash tags whose cluster slots are evenly spaced. They are few, so that batches form on a cluster too. */
    private static final List<String> TAGS = List.of(
            "6u", "by", "25", "f9", "tf", "db", "o2", "gg", "8c", "06", "po", "4v", "ed", "m1", "fa", "iq", "k4", "ca",
            "4h", "x5", "63", "ez", "2s", "yk", "z6", "rc", "ab", "i7", "c9", "tx", "gy", "p8");

    static final int TAG_COUNT = TAGS.size();

    private final String prefix;

    RedisKeys(String namespace) {
        this.prefix = "sluice:v1:"
                + URLEncoder.encode(namespace, StandardCharsets.UTF_8).replace("*", "%2A") + ":";
    }

    String of(UsageKey usageKey) {
        byte[] digest = usageKey.digest();
        return prefix + "{" + TAGS.get(tag(usageKey, digest)) + "}:" + usageKey.storageName() + ":"
                + UsageKey.fingerprint(digest);
    }

    /** Matches every usage key of the namespace. */
    String pattern() {
        return prefix + "{*";
    }

    String pattern(int tag) {
        return prefix + "{" + TAGS.get(tag) + "}*";
    }

    /** A key in this tag's slot that holds nothing. */
    String unused(int tag) {
        return prefix + "{" + TAGS.get(tag) + "}";
    }

    String owner() {
        return prefix + "owner";
    }

    String fleet() {
        return prefix + "fleet";
    }

    String sharedMap() {
        return prefix + "board";
    }

    String resets() {
        return prefix + "resets";
    }

    static int tag(UsageKey usageKey) {
        return tag(usageKey, usageKey.digest());
    }

    /** Hashes the key, so that one client's limits share a slot. For a limit without a key, hashes its name. */
    private static int tag(UsageKey usageKey, byte[] digest) {
        String storageName = usageKey.storageName();
        return Math.floorMod(
                usageKey.key().isEmpty()
                        ? storageName.substring(0, storageName.indexOf(':')).hashCode()
                        : digest[0],
                TAG_COUNT);
    }
}
