package dev.sluice;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Clock;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {

    private static final JavaClasses RUNTIME = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.sluice");

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.(**)").should().beFreeOfCycles().check(RUNTIME);
    }

    @Test
    void theAnnotationsNeedOnlyTheJdk() {
        mayUseOnly(List.of("dev.sluice.annotation"));
    }

    @Test
    void theAlgorithmsArePure() {
        mayUseOnly(List.of("dev.sluice.algorithm", "dev.sluice.store"), "dev.sluice.annotation");
        noClasses()
                .that()
                .resideInAPackage("dev.sluice.algorithm")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Clock.class)
                .check(RUNTIME);
    }

    @Test
    void thePipelineKnowsNoFramework() {
        mayUseOnly(
                List.of("dev.sluice", "dev.sluice.pipeline", "dev.sluice.breaker", "dev.sluice.internal.engine"),
                "dev.sluice.annotation",
                "dev.sluice.store",
                "io.github.resilience4j..",
                "com.netflix.concurrency..");
    }

    @Test
    void optionalDependenciesStayInTheirPackages() {
        confine("reactor..", "dev.sluice.graphql", "dev.sluice.reactor", "dev.sluice.webflux", "dev.sluice.webfluxfn");
        confine(
                "org.springframework.web..",
                "dev.sluice.web",
                "dev.sluice.servlet",
                "dev.sluice.webflux",
                "dev.sluice.mvcfn",
                "dev.sluice.webfluxfn");
        confine("org.springframework.web.servlet..", "dev.sluice.mvcfn");
        confine("org.springframework.web.reactive..", "dev.sluice.webfluxfn");
        confine("io.micrometer.core..", "dev.sluice.metrics");
        confine("org.springframework.security..", "dev.sluice.security");
        confine("org.springframework.graphql..", "dev.sluice.graphql");
        confine("org.springframework.test..", "dev.sluice.test");
        confine("org.springframework.boot.actuate..", "dev.sluice.actuator");
        confine("org.springframework.cloud..", "dev.sluice.cloud");
        confine("org.springframework.http..", "dev.sluice.web", "dev.sluice.webflux");
    }

    private static void mayUseOnly(List<String> packages, String... others) {
        String[] allowed = Stream.of(packages, List.of(others), List.of("java..", "org.jspecify.."))
                .flatMap(List::stream)
                .toArray(String[]::new);
        classes()
                .that()
                .resideInAnyPackage(packages.toArray(String[]::new))
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(allowed)
                .check(RUNTIME);
    }

    private static void confine(String dependency, String... packages) {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(dependency)
                .check(RUNTIME);
    }
}
