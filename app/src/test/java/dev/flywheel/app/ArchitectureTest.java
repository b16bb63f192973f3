package dev.flywheel.app;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The table of modules in docs/architecture.md. */
class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.flywheel");

  @ParameterizedTest
  @CsvSource({
    "protocol, ''",
    "cache, dev.flywheel.protocol com.github.benmanes.caffeine",
    "store, dev.flywheel.protocol org.rocksdb",
    "proxy, dev.flywheel.protocol dev.flywheel.cache io.vertx io.netty io.micrometer io.prometheus"
        + " software.amazon.awssdk"
  })
  void aModuleUsesOnlyWhatItMay(String module, String allowed) {
    String own = "dev.flywheel." + module;
    String[] packages =
        Stream.of((own + " java javax org.jspecify com.fasterxml.jackson " + allowed).split(" "))
            .map(name -> name + "..")
            .toArray(String[]::new);
    classes()
        .that()
        .resideInAPackage(own + "..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(packages)
        .check(PRODUCT);
  }

  @Test
  void nothingDependsOnTheApp() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.flywheel.app..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.flywheel.app..")
        .check(PRODUCT);
  }

  @Test
  void packagesAreNamedForTopics() {
    noClasses().should().resideInAnyPackage("..util..", "..model..").check(PRODUCT);
  }
}
