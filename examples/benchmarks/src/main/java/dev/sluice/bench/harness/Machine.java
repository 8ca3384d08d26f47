package dev.sluice.bench.harness;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says where figures were measured. */
public final class Machine {

    private Machine() {}

    public static String describe() {
        String processor = find("Model name:\\s*(.+)", "lscpu")
                .or(() -> find("(.+)", "sysctl", "-n", "machdep.cpu.brand_string"))
                .orElse("unknown processor");
        return "%d × %s (%s), %s, %s %s, Redis %s"
                .formatted(
                        Runtime.getRuntime().availableProcessors(),
                        processor,
                        System.getProperty("os.arch"),
                        System.getProperty("os.name"),
                        System.getProperty("java.vm.name"),
                        System.getProperty("java.version"),
                        find("v=(\\S+)", "redis-server", "--version").orElse("unknown"));
    }

    private static Optional<String> find(String pattern, String... command) {
        try (var output = new ProcessBuilder(command).start().getInputStream()) {
            Matcher match = Pattern.compile(pattern).matcher(new String(output.readAllBytes(), StandardCharsets.UTF_8));
            return match.find() ? Optional.of(match.group(1)) : Optional.empty();
        } catch (IOException notOnThisSystem) {
            return Optional.empty();
        }
    }
}
