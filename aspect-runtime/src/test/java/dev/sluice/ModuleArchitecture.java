package dev.sluice;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfiguration;

/** The rules for every module, and the words in which each states its own. Packages are named from {@code dev.sluice}. */
public abstract class ModuleArchitecture {

    protected static final JavaClasses MODULE = new ClassFileImporter().importPath("target/classes");

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.(**)").should().beFreeOfCycles().check(MODULE);
    }

    @Test
    void whatIsNotApiOrAutoConfigurationIsInternal() {
        classes()
                .that()
                .resideOutsideOfPackages(own("", ".test", ".gateway", ".autoconfigure.."))
                .should()
                .resideInAnyPackage(own(
                        ".internal.engine..",
                        ".internal.store..",
                        ".internal.config..",
                        ".internal.entry..",
                        ".internal.ops..",
                        ".internal.redis..",
                        ".internal.gateway.."))
                .check(MODULE);
    }

    @Test
    void autoConfigurationsAreInTheirPackageAndNothingElseUsesIt() {
        classes()
                .that()
                .areAnnotatedWith(AutoConfiguration.class)
                .should()
                .resideInAnyPackage(own(".autoconfigure.."))
                .check(MODULE);
        confine("dev.sluice.autoconfigure..");
    }

    /** Of Sluice's packages, this one uses only itself, the API and those that follow. */
    protected static void arrows(String from, String... to) {
        classes()
                .that()
                .resideInAnyPackage(own(from))
                .should()
                .onlyDependOnClassesThat(resideInAnyPackage(own(to))
                        .or(resideInAnyPackage(own(from, "", ".annotation")))
                        .or(resideOutsideOfPackage("dev.sluice..")))
                .check(MODULE);
    }

    /** Only these packages, and auto-configuration, use the library. */
    protected static void confine(String library, String... packages) {
        noClasses()
                .that()
                .resideOutsideOfPackages(own(packages))
                .and()
                .resideOutsideOfPackages(own(".autoconfigure.."))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library)
                .check(MODULE);
    }

    protected static String[] own(String... packages) {
        return Stream.of(packages).map(name -> "dev.sluice" + name).toArray(String[]::new);
    }
}
