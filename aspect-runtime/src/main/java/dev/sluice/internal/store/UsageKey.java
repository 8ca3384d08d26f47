package dev.sluice.internal.store;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * Identifies stored usage: one key under one quota's storage name. It is comparable so that a hash table stays fast
 * when clients choose keys with equal hash codes.
 */
public record UsageKey(String storageName, String key) implements Comparable<UsageKey> {

    /** Shorter than a digest's 43 characters, so that a plain key can never equal the digest of another key. */
    private static final int LONGEST_PLAIN_KEY = 42;

    private static final ThreadLocal<MessageDigest> SHA_256 = ThreadLocal.withInitial(UsageKey::sha256);

    /** Replaces a long key with its digest, so that a key of any length takes bounded memory. */
    public static UsageKey of(Quota quota, String key) {
        return of(quota.storageName(), key);
    }

    public static UsageKey of(String storageName, String key) {
        return new UsageKey(storageName, key.length() <= LONGEST_PLAIN_KEY ? key : text(digest(key)));
    }

    /** The SHA-256 of the original key, for use where the key itself must not be revealed. */
    public byte[] digest() {
        return key.length() <= LONGEST_PLAIN_KEY
                ? digest(key)
                : Base64.getUrlDecoder().decode(key);
    }

    /** Names the key without showing it: the first half of its digest, in base64url. */
    public String fingerprint() {
        return fingerprint(digest());
    }

    public static String fingerprint(byte[] digest) {
        return text(Arrays.copyOf(digest, 16));
    }

    private static byte[] digest(String key) {
        return SHA_256.get().digest(key.getBytes(StandardCharsets.UTF_8));
    }

    private static String text(byte[] digest) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(digest);
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every Java platform has SHA-256", e);
        }
    }

    /** Hand-written, since a record's generated version uses method handles, and each call compares several times. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof UsageKey usageKey
                && key.equals(usageKey.key)
                && storageName.equals(usageKey.storageName);
    }

    @Override
    public int hashCode() {
        return 31 * storageName.hashCode() + key.hashCode();
    }

    @Override
    public int compareTo(UsageKey other) {
        int byKey = key.compareTo(other.key);
        return byKey != 0 ? byKey : storageName.compareTo(other.storageName);
    }

    @Override
    public String toString() {
        return storageName;
    }
}
