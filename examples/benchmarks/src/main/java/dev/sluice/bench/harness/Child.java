package dev.sluice.bench.harness;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A JVM of its own on this class path. It says {@code ready} and a word when it has started, and after each order. */
public final class Child implements Contender {

    private static final String READY = "ready ";

    private final String name;
    private final Process process;
    private final String greeting;

    public Child(String name, Class<?> main, String... arguments) {
        this.name = name;
        List<String> command =
                new ArrayList<>(List.of(ProcessHandle.current().info().command().orElseThrow()));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("-classpath", System.getProperty("java.class.path"), main.getName()));
        command.addAll(List.of(arguments));
        try {
            process = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        greeting = awaitReady();
    }

    /** The child's side: greets, then obeys each line until its parent is gone. */
    public static void serve(String greeting, Consumer<String> obey) {
        System.out.println(READY + greeting);
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
                .lines()
                .forEach(order -> {
                    obey.accept(order);
                    System.out.println(READY + order);
                });
        System.exit(0);
    }

    public String greeting() {
        return greeting;
    }

    public void order(String line) {
        PrintWriter orders = new PrintWriter(process.outputWriter(), true);
        orders.println(line);
        awaitReady();
    }

    private String awaitReady() {
        return process.inputReader()
                .lines()
                .filter(line -> line.startsWith(READY))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(name + " has stopped"))
                .substring(READY.length());
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
