package dev.sluice.neighbours.since3;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.springframework.boot.SpringApplicationAotProcessor;
import org.springframework.context.ApplicationContext;

/** An application taken through the steps of Boot's {@code process-aot} goal, and started in a JVM of its own. */
final class AotProcess implements AutoCloseable {

    private static final String CLASS_PATH = System.getProperty("java.class.path");
    private static final Pattern PORT = Pattern.compile("Listening on (\\d+)\\R");

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Class<?> main;
    private final Path output;
    private final Path log;
    private final List<String> arguments = new ArrayList<>(List.of(
            "--server.port=0",
            "--server.address=127.0.0.1",
            // Spring Cloud's refresh scope does not support AOT.
            "--spring.cloud.refresh.enabled=false"));

    private Process process;
    private String port;

    AotProcess(Class<?> main, Path output, String... arguments) {
        this.main = main;
        this.output = output;
        this.log = output.resolve("log");
        this.arguments.addAll(List.of(arguments));
    }

    /** Called in the application's JVM. */
    static void announce(ApplicationContext context) {
        System.out.println("Listening on " + context.getEnvironment().getProperty("local.server.port"));
    }

    /** The arguments given here are unknown while the application is processed. */
    void start(String... lateArguments) throws IOException, InterruptedException {
        Path sources = output.resolve("sources");
        String resources = output.resolve("resources").toString();
        String classes = Files.createDirectory(output.resolve("classes")).toString();
        String classPath = String.join(File.pathSeparator, classes, resources, CLASS_PATH);

        String processor = SpringApplicationAotProcessor.class.getName();
        java(CLASS_PATH, processor, main.getName(), sources.toString(), resources, classes, "group", "artifact");
        assertThat(process.waitFor(2, MINUTES)).as(Files.readString(log)).isTrue();
        assertThat(process.exitValue()).as(Files.readString(log)).isZero();

        compile(sources, classes, classPath);

        arguments.addAll(List.of(lateArguments));
        java(classPath, "-Dspring.aot.enabled=true", main.getName());
        await().atMost(2, MINUTES)
                .until(() -> !process.isAlive()
                        || PORT.matcher(Files.readString(log)).find());
        String logged = Files.readString(log);
        Matcher announced = PORT.matcher(logged);
        assertThat(announced.find()).as(logged).isTrue();
        assertThat(logged).contains("Starting AOT-processed " + main.getSimpleName());
        port = announced.group(1);
    }

    /** The status and the body. */
    String get(String path) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(Duration.ofSeconds(10))
                .build();
        HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
        return response.statusCode() + " " + response.body();
    }

    private static void compile(Path sources, String classes, String classPath) throws IOException {
        try (Stream<Path> files = Files.walk(sources)) {
            String[] options = Stream.concat(
                            Stream.of("-proc:none", "-parameters", "-nowarn", "-d", classes, "-cp", classPath),
                            files.filter(Files::isRegularFile).map(Path::toString))
                    .toArray(String[]::new);
            assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, options))
                    .as("the compiler's exit code")
                    .isZero();
        }
    }

    private void java(String classPath, String... words) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command =
                new ArrayList<>(List.of(java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classPath));
        command.addAll(List.of(words));
        command.addAll(arguments);
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    @Override
    public void close() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }
}
