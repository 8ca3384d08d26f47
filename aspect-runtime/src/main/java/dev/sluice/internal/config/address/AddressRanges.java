package dev.sluice.internal.config.address;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Tests addresses against the ranges that {@code ipIn} is given. */
public final class AddressRanges {

    /** Bounded, since a bean may supply the text. */
    private static final Cache<String, List<IPAddress>> PARSED =
            Caffeine.newBuilder().executor(Runnable::run).maximumSize(10_000).build();

    private AddressRanges() {}

    /** Reads one or more addresses or blocks, or throws {@link IllegalArgumentException}. */
    public static List<IPAddress> parse(String text) {
        return Stream.of(StringUtils.tokenizeToStringArray(text, ",; []\"'"))
                .map(AddressRanges::block)
                .toList();
    }

    private static IPAddress block(String text) {
        IPAddress address = text.matches("(\\d+(\\.\\d+){3}|[\\p{XDigit}.]*:[\\p{XDigit}:.]*)(/\\d+)?")
                ? new IPAddressString(text).getAddress()
                : null;
        if (address == null) {
            throw new IllegalArgumentException(text + " is no address or block; write them as 10.0.0.0/8, ::1");
        }
        return address.toPrefixBlock();
    }

    public static boolean contain(@Nullable String[] ranges, @Nullable String address) {
        IPAddress client = address == null ? null : ClientAddressResolver.parse(address);
        return client != null
                && Stream.of(ranges)
                        .filter(Objects::nonNull)
                        .flatMap(text -> requireNonNull(PARSED.get(text, AddressRanges::parse)).stream())
                        .anyMatch(range -> range.contains(client));
    }
}
