package dev.sluice.internal.entry.method;

import dev.sluice.CallRejectedException;
import java.util.stream.IntStream;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.util.ClassUtils;

/** Small applications with all of Sluice's auto-configuration. */
public final class Applications {

    public static final AutoConfigurations SLUICE =
            AutoConfigurations.of(ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                    .filter(name -> name.startsWith("dev.sluice") || name.endsWith(".AopAutoConfiguration"))
                    .map(name -> ClassUtils.resolveClassName(name, null))
                    .toArray(Class<?>[]::new));

    private Applications() {}

    public static ApplicationContextRunner with(Class<?>... beans) {
        return new ApplicationContextRunner().withConfiguration(SLUICE).withUserConfiguration(beans);
    }

    /** How many of so many calls are not rejected. */
    public static long passed(int calls, Runnable call) {
        return IntStream.range(0, calls)
                .filter(i -> {
                    try {
                        call.run();
                        return true;
                    } catch (CallRejectedException e) {
                        return false;
                    }
                })
                .count();
    }
}
