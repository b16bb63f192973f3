package dev.flywheel.proxy.dax;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flywheel.proxy.dax.codec.AttributeList;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AttributeListsTest {
  private static final AttributeList FIRST = AttributeList.of(List.of("a", "line\nbreak", "é"));
  private static final AttributeList SECOND = AttributeList.of(List.of("ab", "c"));

  @TempDir Path folder;

  /** Clients keep ids through an upgrade of the proxy, so the rule must never change. */
  @Test
  void anIdFollowsFromTheNamesAlone() {
    assertThat(SECOND.id())
        .isEqualTo(5684888948735176L)
        .isNotEqualTo(AttributeList.of(List.of("a", "bc")).id());
  }

  @Test
  void listsOutliveARestartAndALineThatWasCutOff() throws IOException {
    open().store(List.of(FIRST), null).join();
    Files.writeString(file(), "\n[\"ab\",\"c", StandardOpenOption.APPEND);
    AttributeLists afterCrash = open();
    assertThatThrownBy(() -> afterCrash.namesOf(SECOND.id())).hasMessageContaining("does not know");
    afterCrash.store(List.of(FIRST, SECOND), null).join();

    assertThat(open().namesOf(FIRST.id())).isEqualTo(FIRST.names());
    assertThat(open().namesOf(SECOND.id())).isEqualTo(SECOND.names());
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file())))
        .isEqualTo("rw-------");
  }

  @Test
  void noIdIsKnownThatCouldNotBeStored() throws IOException {
    AttributeLists lists = open();
    Files.delete(file());
    Files.createDirectory(file());

    assertThatThrownBy(lists.store(List.of(FIRST), null)::join)
        .hasMessageContaining("cannot write");
    assertThatThrownBy(() -> lists.namesOf(FIRST.id())).hasMessageContaining("does not know");
  }

  @Test
  void anIdNeverGetsASecondMeaning() throws IOException {
    AttributeLists lists = open();
    lists.store(List.of(FIRST), null).join();

    assertThatThrownBy(
            lists.store(List.of(new AttributeList(FIRST.id(), SECOND.names())), null)::join)
        .hasMessageContaining("same id");
    assertThat(lists.namesOf(FIRST.id())).isEqualTo(FIRST.names());
  }

  @ParameterizedTest
  @CsvSource({"65536, 1", "256, 65500"})
  void atALimitNewListsAreRefusedAndOldOnesStay(int count, int nameLength) throws IOException {
    AttributeLists lists = open();
    List<AttributeList> many =
        IntStream.range(0, count)
            .mapToObj(i -> AttributeList.of(List.of("x".repeat(nameLength) + i)))
            .toList();
    lists.store(many, null).join();

    assertThatThrownBy(
            lists.store(List.of(AttributeList.of(List.of("y".repeat(65_000)))), null)::join)
        .hasMessageContaining("as many as it can keep");
    assertThat(lists.store(many.subList(0, 1), null)).isCompleted();
    assertThat(lists.shareUsed()).isGreaterThan(0.99);
  }

  @Test
  void everyListInTheFileIsReadEvenPastTheLimit() throws IOException {
    Files.write(
        file(),
        IntStream.rangeClosed(0, AttributeLists.MAX_LISTS)
            .mapToObj(i -> "[\"n" + i + "\"]")
            .toList());
    AttributeList last = AttributeList.of(List.of("n" + AttributeLists.MAX_LISTS));

    assertThat(open().namesOf(last.id())).isEqualTo(last.names());
  }

  private AttributeLists open() throws IOException {
    return AttributeLists.open(file(), Runnable::run);
  }

  private Path file() {
    return folder.resolve("lists");
  }
}
