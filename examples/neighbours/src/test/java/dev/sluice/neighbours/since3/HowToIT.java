package dev.sluice.neighbours.since3;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.internal.redis.RedisServer;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Library;
import dev.sluice.neighbours.Server;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Follows the pages in {@code docs/how-to} as a reader would, on free ports. A page's code blocks are:
 *
 * <ul>
 *   <li>{@code xml}: dependencies, which begin an example and decide which libraries are auto-configured;
 *   <li>any block after a line such as {@code `login.sh`:}: that file;
 *   <li>{@code sh}: a line with {@code spring-boot:run} or {@code java -jar} starts an instance;
 *   <li>{@code console}: commands, each of which must print what follows it.
 * </ul>
 */
class HowToIT {

    private static final Pattern BLOCK = Pattern.compile("(?ms)(?:^`([^`\\n]+)`:\\n\\n)?^```(\\w*)\\n(.*?)^```$");
    private static final Pattern COMMAND = Pattern.compile("(?ms)^\\$ (.*?(?<!\\\\))\\n(.*?)(?=^\\$ |\\z)");
    private static final Pattern ARGUMENT = Pattern.compile(" --(\\S+)");
    private static final Pattern PORT = Pattern.compile("\\b(8080|8081|6390)\\b");
    private static final Pattern COUNTDOWN = Pattern.compile("(Retry-After: |Reset: |;a=\\d;w=)(\\d+)");
    private static final String REPEAT = "# repeat until you see this";
    private static final Map<String, Library> LIBRARIES = Map.of(
            "spring-boot-starter-actuator", Library.ACTUATOR,
            "spring-boot-starter-security", Library.SECURITY,
            "sluice-gateway-bridge", Library.GATEWAY,
            "sluice-redisson-store", Library.REDIS_STORE);

    private final ClassLoader testLoader = Thread.currentThread().getContextClassLoader();
    private final List<App> instances = new ArrayList<>();

    @TempDir
    Path project;

    static List<Named<String>> examples() throws IOException {
        List<Named<String>> examples = new ArrayList<>();
        try (Stream<Path> pages = Files.list(Path.of("../../docs/how-to"))) {
            for (Path page : pages.sorted().toList()) {
                String[] parts = Files.readString(page).split("(?m)^(?=```xml$)", -1);
                assertThat(parts).as("%s has an example", page).hasSizeGreaterThan(1);
                for (int i = 1; i < parts.length; i++) {
                    examples.add(Named.of(page.getFileName() + ", example " + i, parts[i]));
                }
            }
        }
        return examples;
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("examples")
    void theExamplePrintsWhatThePageShows(String example) throws Exception {
        try (RedisServer redis = RedisServer.start();
                var loader =
                        new URLClassLoader(new URL[] {folder("classes"), folder("src/main/resources")}, testLoader)) {
            Map<String, Integer> ports =
                    Map.of("8080", RedisServer.freePort(), "8081", RedisServer.freePort(), "6390", redis.port());
            List<MatchResult> blocks = BLOCK.matcher(
                            PORT.matcher(example).replaceAll(port -> "" + ports.get(port.group())))
                    .results()
                    .toList();
            for (MatchResult block : blocks) {
                if (block.group(1) == null) {
                    assertThat(block.group(2)).as("a block that is not a file").isIn("xml", "sh", "console");
                } else {
                    Path file = project.resolve(block.group(1));
                    Files.createDirectories(file.getParent());
                    Files.writeString(file, block.group(3));
                }
            }
            compile();

            // Spring scans this loader for the example's beans and properties.
            Thread.currentThread().setContextClassLoader(loader);
            Class<?> main = loader.loadClass("com.example.demo.DemoApplication");
            text(blocks, "sh")
                    .lines()
                    .filter(line -> line.contains("spring-boot:run") || line.startsWith("java -jar"))
                    .forEach(line -> instances.add(start(main, text(blocks, "xml"), ports.get("8080"), line)));

            List<MatchResult> commands =
                    COMMAND.matcher(text(blocks, "console")).results().toList();
            assertThat(commands).isNotEmpty();
            for (MatchResult command : commands) {
                if (command.group(1).endsWith(REPEAT)) {
                    await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> check(command));
                } else {
                    check(command);
                }
            }
        }
    }

    @AfterEach
    void stop() {
        Thread.currentThread().setContextClassLoader(testLoader);
        instances.forEach(App::close);
    }

    private URL folder(String name) throws IOException {
        return Files.createDirectories(project.resolve(name)).toUri().toURL();
    }

    private static String text(List<MatchResult> blocks, String language) {
        return blocks.stream()
                .filter(block -> block.group(2).equals(language))
                .map(block -> block.group(3))
                .collect(joining());
    }

    private void compile() throws IOException {
        String classes = project.resolve("classes").toString();
        try (Stream<Path> files = Files.walk(project.resolve("src/main/java"))) {
            String[] options = Stream.concat(
                            Stream.of("-proc:none", "-parameters", "-d", classes),
                            files.filter(Files::isRegularFile).map(Path::toString))
                    .toArray(String[]::new);
            assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, options))
                    .as("the compiler's exit code")
                    .isZero();
        }
    }

    private static App start(Class<?> main, String dependencies, int defaultPort, String commandLine) {
        return App.on(dependencies.contains("webflux") ? Server.NETTY : Server.TOMCAT, main)
                .with(LIBRARIES.keySet().stream()
                        .filter(dependencies::contains)
                        .map(LIBRARIES::get)
                        .toArray(Library[]::new))
                // The timeout is long, so that a busy machine is not taken for an outage.
                .properties("server.port=" + defaultPort, "sluice.redis.timeout=5s")
                .properties(ARGUMENT.matcher(commandLine)
                        .results()
                        .map(argument -> argument.group(1))
                        .toArray(String[]::new))
                .start();
    }

    private void check(MatchResult command) throws IOException, InterruptedException {
        Path output = project.resolve("output");
        var shell = new ProcessBuilder("bash", "-c", command.group(1))
                .directory(project.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        shell.environment().put("no_proxy", "*");
        Process process = shell.start();
        try {
            assertThat(process.waitFor(1, MINUTES)).as(command.group(1)).isTrue();
        } finally {
            process.destroyForcibly();
        }
        assertThat(comparable(Files.readString(output))).as(command.group(1)).isEqualTo(comparable(command.group(2)));
    }

    /** Leaves out the date, and rounds the seconds that count down up to whole minutes. */
    private static String comparable(String output) {
        return output.lines()
                .map(String::strip)
                .filter(line -> !line.startsWith("Date: "))
                .map(line -> COUNTDOWN
                        .matcher(line)
                        .replaceAll(time -> "$1" + (Integer.parseInt(time.group(2)) + 59) / 60 * 60))
                .collect(joining("\n"));
    }
}
