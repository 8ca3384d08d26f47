package dev.sluice.examples.chaos;

import dev.sluice.examples.App;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** The file that {@code bin/chaos} prints. */
final class Report {

    private final Path file;

    Report(String name, String heading) {
        file = Path.of("target", App.LINE, "chaos", name + ".md");
        write(heading, StandardOpenOption.TRUNCATE_EXISTING);
    }

    <T> T add(T row) {
        System.out.println(row);
        write(row + "\n", StandardOpenOption.APPEND);
        return row;
    }

    private void write(String text, StandardOpenOption how) {
        try {
            Files.createDirectories(file.getParent());
            Files.writeString(file, text, StandardOpenOption.CREATE, how);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
