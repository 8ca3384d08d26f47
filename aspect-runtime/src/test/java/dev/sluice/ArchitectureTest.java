package dev.sluice;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.sluice.internal.store.Scheduler;
import java.time.Clock;
import org.junit.jupiter.api.Test;

class ArchitectureTest extends ModuleArchitecture {

    @Test
    void eachHeadingUsesOnlyThoseBelowIt() {
        arrows("", ".internal.store");
        arrows(".test");
        arrows(".internal.store..");
        arrows(".internal.engine..", ".internal.store");
        arrows(".internal.config..", ".internal.engine..", ".internal.store", ".internal.store.memory");
        arrows(".internal.entry..", ".internal.config..", ".internal.engine..", ".internal.store");
        arrows(
                ".internal.ops..",
                ".internal.entry",
                ".internal.entry.limiter",
                ".internal.config..",
                ".internal.engine..",
                ".internal.store");
    }

    @Test
    void theAnnotationsNeedOnlyTheJdk() {
        usesOnly(
                new ClassFileImporter().importPackages("dev.sluice.annotation"),
                own(".annotation"),
                "dev.sluice.annotation");
    }

    @Test
    void theAlgorithmsArePure() {
        usesOnly(MODULE, own(".internal.store", ".internal.store.algorithm"), "dev.sluice..");
        noClasses()
                .that()
                .resideInAnyPackage(own(".internal.store.algorithm"))
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Clock.class, Scheduler.class)
                .check(MODULE);
    }

    @Test
    void theEngineAndTheApiKnowNoFramework() {
        usesOnly(
                MODULE,
                own("", ".internal.engine.."),
                "dev.sluice..",
                "io.github.resilience4j..",
                "com.netflix.concurrency..");
    }

    @Test
    void optionalDependenciesStayInTheirPackages() {
        String http = ".internal.entry.http";
        confine("reactor..", ".internal.entry.reactor", http + ".webflux", http + ".graphql");
        confine(
                "org.springframework.web..",
                ".internal.config.path",
                http + ".advice",
                http + ".servlet",
                http + ".webflux");
        confine(
                "org.springframework.http..",
                ".internal.config.path",
                http + ".advice",
                http + ".servlet",
                http + ".webflux");
        confine("org.springframework.web.servlet..", http + ".servlet");
        confine("org.springframework.web.reactive..", http + ".webflux");
        confine("org.springframework.graphql..", http + ".graphql");
        confine(
                "org.springframework.security..",
                ".internal.config.expression",
                http,
                http + ".servlet",
                http + ".webflux");
        confine("io.micrometer.core..", ".internal.ops.metrics");
        confine("org.springframework.boot.actuate..", ".internal.ops.actuator");
        confine("org.springframework.test..", ".test");
        confine("org.springframework.cloud..");
    }

    private static void usesOnly(JavaClasses classes, String[] packages, String... allowed) {
        classes()
                .that()
                .resideInAnyPackage(packages)
                .should()
                .onlyDependOnClassesThat(resideInAnyPackage(allowed).or(resideInAnyPackage("java..", "org.jspecify..")))
                .check(classes);
    }
}
