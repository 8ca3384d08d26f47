package dev.sluice.internal.config.address;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientAddressResolverTest {

    private final ClientAddressResolver addresses =
            new ClientAddressResolver(AddressRanges.parse("10.0.0.0/8, ::1"), "X-Forwarded-For", 64);

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            10.0.0.1 => 6.6.6.6, 203.0.113.7, 10.0.0.2 => 203.0.113.7
            10.0.0.1 => 6.6.6.6,203.0.113.7,10.0.0.2 => 203.0.113.7
            10.0.0.1 => 6.6.6.6 | 203.0.113.7:5555 | 10.0.0.2:80 => 203.0.113.7
            0:0:0:0:0:0:0:1 => ::ffff:203.0.113.7 => 203.0.113.7
            10.0.0.1 => for=6.6.6.6, by=x;for="[2001:DB8::7]:80";proto=https => 2001:db8::/64
            10.0.0.1 => 2001:db8:0:0:1:2:3:4 => 2001:db8::/64
            10.0.0.1 => 6.6.6.6, client.example, 10.0.0.2 => 10.0.0.2
            10.0.0.1 => 10.0.0.3, 10.0.0.2 => 10.0.0.3
            198.51.100.9 => 203.0.113.7 => 198.51.100.9
            """)
    void believesOnlyTrustedProxies(String peer, String lines, String client) {
        assertThat(addresses.of(new RequestOrigin(peer, List.of(lines.split(" \\| ", -1))), true))
                .isEqualTo(client);
    }
}
