package dev.sluice.neighbours;

import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.AutoConfigurationImportFilter;
import org.springframework.boot.autoconfigure.AutoConfigurationMetadata;
import org.springframework.context.EnvironmentAware;
import org.springframework.core.env.Environment;

/** Leaves out the auto-configuration of each {@link Library} that the property {@code libraries} does not list. */
public final class LibraryFilter implements AutoConfigurationImportFilter, EnvironmentAware {

    private List<Library> absent;

    @Override
    public void setEnvironment(Environment environment) {
        String wanted = environment.getProperty("libraries", "");
        absent = Stream.of(Library.values())
                .filter(library -> !wanted.contains(library.name()))
                .toList();
    }

    @Override
    public boolean[] match(String[] candidates, AutoConfigurationMetadata metadata) {
        boolean[] matches = new boolean[candidates.length];
        for (int i = 0; i < candidates.length; i++) {
            String name = candidates[i];
            matches[i] = name == null || absent.stream().noneMatch(library -> library.owns(name));
        }
        return matches;
    }
}
