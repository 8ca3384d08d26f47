package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.jar.JarFile;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Guards what the other tests take for granted: that they run the libraries' own jars on the line that was asked for. */
class LineIT {

    @ParameterizedTest
    @EnumSource(names = {"CONTROLLER_IN_MEMORY", "ROUTE_IN_MEMORY"})
    void theExamplesRunOnThisLine(Target target) {
        assertThat(target.app().log()).contains(App.LINE.replace("boot-", "(v") + ".");
    }

    @ParameterizedTest
    @ValueSource(strings = {"annotations", "aspect-runtime", "redisson-store", "gateway-bridge"})
    void theGatewayHoldsTheLibraryAsItWasBuilt(String library) throws IOException {
        String name = "sluice-" + library + "-" + System.getProperty("sluice.version") + ".jar";
        try (var gateway = new JarFile(App.jar("gateway").toFile())) {
            byte[] packaged = gateway.getInputStream(gateway.getEntry("BOOT-INF/lib/" + name))
                    .readAllBytes();

            assertThat(Path.of("../..", library, "target", name)).hasBinaryContent(packaged);
        }
    }
}
