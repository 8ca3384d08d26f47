package dev.sluice.neighbours.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Limiter;
import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Server;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** Equal values are one key, and a type that cannot be one stops start-up. */
@ExtendWith(OutputCaptureExtension.class)
@SuppressWarnings("ArrayRecordComponent") // What is being tested.
class KeyValuesIT {

    public record Device(String owner, byte[] id) {}

    public record Fleet(List<Device> devices, LinkedHashSet<String> tags, Map<String, int[]> ports) {}

    public record Box(Object content) {}

    public static class Opaque {}

    public record Holder(String name, Opaque opaque) {}

    public record Tree(String name, List<Tree> children) {}

    public record Hex(byte[] id) {
        @Override
        public final String toString() {
            return HexFormat.of().formatHex(id);
        }
    }

    /** Has no text of its own, but its hash code goes by its value. */
    static final class Hashed {
        @Override
        public boolean equals(Object other) {
            return other instanceof Hashed;
        }

        @Override
        public int hashCode() {
            return 7;
        }
    }

    static final class Printed {
        private final Object content;

        Printed(Object content) {
            this.content = content;
        }

        @Override
        public String toString() {
            return "Printed(" + content + ")";
        }
    }

    @RestController
    static class Api {
        @PostMapping("/device")
        @RateLimited(rate = "1/1h", key = "#device")
        public String device(@RequestBody Device device) {
            return "ok";
        }

        @PostMapping("/fleet")
        @RateLimited(rate = "1/1h", key = "{#fleet, ip}")
        public String fleet(@RequestBody Fleet fleet) {
            return "ok";
        }
    }

    static class Typed {
        @RateLimited(name = "typed", rate = "1/1h")
        public void call(
                Opaque opaque, Holder holder, List<Opaque> list, Opaque[] array, Mono<String> later, Tree tree) {}

        public Opaque find(String name) {
            return new Opaque();
        }
    }

    private static App app;

    @BeforeAll
    static void start() {
        app = App.on(Server.TOMCAT, Api.class, Typed.class).start();
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @Test
    void aRecordWithAnArrayIsLimited() {
        assertThat(Stream.of("AQI=", "AQI=", "AQM=")
                        .map(id -> app.post("/device", "{\"owner\":\"ann\",\"id\":\"" + id + "\"}")
                                .statusCode()))
                .containsExactly(200, 429, 200);
    }

    @Test
    void theOrderOfASetOrAMapMakesNoOtherKey() {
        String fleet = "{'devices':[{'owner':'ann','id':'AQI='}],'tags':[%s],'ports':{%s}}";
        assertThat(Stream.of(
                                fleet.formatted("'a','b'", "'x':[1],'y':[2]"),
                                fleet.formatted("'b','a'", "'y':[2],'x':[1]"),
                                fleet.formatted("'b','a'", "'y':[1],'x':[2]"))
                        .map(json -> app.post("/fleet", json.replace('\'', '"')).statusCode()))
                .containsExactly(200, 429, 200);
    }

    @Test
    void equalValuesAreOneKeyInPlainCodeToo() {
        assertThat(Limiter.key(new LinkedHashSet<>(List.of(10, 2))))
                .isEqualTo(Limiter.key(new TreeSet<>(Set.of(2, 10))));
        assertThat(Limiter.key(new LinkedHashSet<>(Arrays.asList("a", 1, null))))
                .isEqualTo(Limiter.key(new LinkedHashSet<>(Arrays.asList(null, 1, "a"))));
        assertThat(Limiter.key(new Box(Optional.of(new int[] {1})))).isEqualTo("Box[content=Optional[[1]]]");
        assertThat(Limiter.key(Map.entry("a", new int[] {1}))).isEqualTo("a=[1]");
        assertThat(Limiter.key(new Printed(new byte[] {1}))).isEqualTo("Printed([1])");
    }

    static Stream<Object> valuesThatWereStoredByTheirText() {
        return Stream.of(
                new UUID(1, 2),
                new Box(null),
                new Box(new Box(1.5f)),
                new Box(List.of("b", " ", Optional.empty())),
                new Box(new Hashed()),
                new Hex(new byte[] {1}),
                new Printed("ann@example.org"),
                new Tree("a", List.of(new Tree("b", List.of()))),
                Set.of(),
                new TreeSet<>(Set.of(2, 10)),
                EnumSet.of(TimeUnit.SECONDS, TimeUnit.DAYS),
                new TreeMap<>(Map.of(2, "b", 10, "a")),
                new LinkedHashMap<>(Map.of("a", List.of(1))));
    }

    @ParameterizedTest
    @MethodSource("valuesThatWereStoredByTheirText")
    void aKeyThatWasSoundKeepsItsText(Object value) {
        assertThat(Limiter.key(value)).isEqualTo(Limiter.key(value.toString()));
    }

    @Test
    void anObjectWithoutTextFailsWhereverItIs() {
        for (Object value : List.of(new Box(new Opaque()), Set.of(new Opaque()), new Printed(new Opaque()))) {
            assertThatThrownBy(() -> Limiter.key(value)).hasMessageContaining("Opaque cannot be a key");
        }
    }

    @Test
    void aDeclaredTypeThatCannotBeAKeyStopsStartUp() {
        assertThatThrownBy(() -> App.withoutServer(Typed.class)
                        .properties("sluice.limits.typed.key=#holder")
                        .start()
                        .close())
                .hasStackTraceContaining("Opaque cannot be a key");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            `#opaque`                          | Opaque
            {ip, #holder.opaque}               | Opaque
            user ?: 'o:' + #list               | Opaque
            user == null ? #array : user       | Opaque
            `#list[0]`                         | Opaque
            @'keyValuesIT.Typed'.find(user)    | Opaque
            `#later`                           | Mono
            """)
    void suchATypeIsFoundInEachPartOfAKey(String key, String type, CapturedOutput log) {
        Changes.apply(app, Map.of("sluice.limits.typed.key", key));
        assertThat(log.getAll()).contains("are refused", type + " cannot be a key");
    }

    @ParameterizedTest
    @ValueSource(strings = {"#holder.name", "#tree", "#list.size()", "#opaque == null ? ip : user"})
    void whatCanBeAKeyIsAccepted(String key, CapturedOutput log) {
        Changes.apply(app, Map.of("sluice.limits.typed.key", key));
        assertThat(log.getAll()).contains("The changed settings are in force");
    }
}
