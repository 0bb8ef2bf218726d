package dev.gyre.broker.store;

import static dev.gyre.broker.store.TestStore.batch;
import static dev.gyre.broker.store.TestStore.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.gyre.broker.disk.FileOps;
import dev.gyre.broker.log.CopyName;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.Produce.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecoveryTest {
  @TempDir Path root;

  @Test
  void aTornLastRecordSurvivesTwoRestartsAndNoAcknowledgedOffsetIsReused() throws Exception {
    Path crashed = crashAfterThreeBatches();
    Path journal = crashed.resolve("journal/0.journal");
    TestStore.flipBit(journal, TestStore.find(journal, "29   "));

    try (var test = new TestStore(crashed)) {
      assertThat(test.read(0, 0)).isEqualTo(numbers(0, 20));
      assertThat(test.append(batch(20, 25))).isEqualTo(Outcome.stored(20));
      test.copyTo(root.resolve("again"));
    }
    try (var test = new TestStore(root.resolve("again"))) {
      assertThat(test.append(batch(25, 30))).isEqualTo(Outcome.stored(25));
      assertThat(test.read(0, 0)).isEqualTo(numbers(0, 30));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void damageBeforeTheJournalsEndRefusesTheStartAndDeletesNothing(boolean inHeader)
      throws Exception {
    Path crashed = crashAfterThreeBatches();
    Path journal = crashed.resolve("journal/0.journal");
    long position = TestStore.find(journal, "15   ");
    TestStore.flipBit(journal, inHeader ? position / 4096 * 4096 + 14 : position);
    assertRefusedUntouched(crashed, "is damaged or incomplete");
  }

  @Test
  void aJournalThatWasDeletedRefusesTheStart() throws Exception {
    Path crashed = crashAfterThreeBatches();
    for (Path file : FileOps.list(crashed.resolve("journal"))) {
      Files.delete(file);
    }
    assertRefusedUntouched(crashed, "is missing");
  }

  @Test
  void aDamagedCheckpointRefusesTheStart() throws Exception {
    Path crashed = crashAfterThreeBatches();
    TestStore.flipBit(crashed.resolve("checkpoint"), 9);
    assertRefusedUntouched(crashed, "fails its checksum");
  }

  @Test
  void aCheckpointFromAnEarlierRunRefusesTheStart() throws Exception {
    Path crashed = crashAfterThreeBatches();
    byte[] old = Files.readAllBytes(crashed.resolve("checkpoint"));
    try (var test = new TestStore(crashed)) {
      test.append(batch(30, 40));
    }
    Files.write(crashed.resolve("checkpoint"), old);
    assertRefusedUntouched(crashed, "newer than the checkpoint");
  }

  @Test
  void dataWithoutAnIdentityIsNotFormatted() throws Exception {
    Path crashed = crashAfterThreeBatches();
    Files.delete(crashed.resolve("identity"));
    assertRefusedUntouched(crashed, "identity file is missing");
  }

  @Test
  void aNewerFormatIsRefused() throws Exception {
    Path crashed = crashAfterThreeBatches();
    Files.writeString(crashed.resolve("identity"), "format=2\n");
    assertRefusedUntouched(crashed, "It has format 2");
  }

  @Test
  void aDirectoryTakesOneBrokerAtATime() throws Exception {
    try (var first = new TestStore(root)) {
      assertThatThrownBy(() -> new TestStore(root.resolve("journal/..")))
          .hasMessageContaining("A running broker has locked it");
      assertThat(first.append(batch(0, 1))).isEqualTo(Outcome.stored(0));
    }
  }

  @Test
  void aDirectoryThatTheStoreDoesNotKnowIsLeftAlone() throws Exception {
    Path crashed = crashAfterThreeBatches();
    Path foreign =
        Files.createDirectories(
            crashed.resolve("partitions/other-0.0123456789abcdef/00000000000000000000"));
    new TestStore(crashed).close();
    assertThat(foreign).exists();
  }

  @Test
  void aPartitionThatLeftAndCameBackReplaysNothingOfItsOldCopy() throws Exception {
    try (var test = new TestStore(root.resolve("live"))) {
      test.append(batch(0, 10));
      byte[] before = Files.readAllBytes(test.directory.layout().checkpoint());
      test.store.drop(Set.of(TestStore.TOPIC)).join();
      test.append(batch(0, 3));
      Files.write(test.copyTo(root.resolve("crashed")).resolve("checkpoint"), before);
    }
    try (var test = new TestStore(root.resolve("crashed"))) {
      assertThat(test.read(0, 0)).isEqualTo(numbers(0, 3));
      assertThat(FileOps.list(test.directory.layout().partitions()))
          .containsExactly(test.log(0).directory());
    }
  }

  @Test
  void theInspectorSeesSegmentsAndJournalAndNamesDamage() throws Exception {
    Path segment;
    try (var test = new TestStore(root.resolve("live"))) {
      test.send(0, batch(0, 10), batch(10, 20), batch(20, 30)).join();
      test.store.checkpoint().join();
      test.append(batch(30, 40));
      segment =
          test.copyTo(root.resolve("crashed"))
              .resolve(
                  test.directory.layout().root().relativize(test.log(0).segments().get(0).file()));
    }
    TestStore.flipBit(segment, TestStore.find(segment, "15   "));
    var seen = new ArrayList<String>();
    StoreInspector.inspect(
        root.resolve("crashed"),
        new StoreInspector.Visitor() {
          @Override
          public boolean wants(CopyName copy) {
            return seen.add(copy.toString());
          }

          @Override
          public void batch(CopyName copy, RecordBatch batch) {
            seen.add("" + batch.baseOffset());
          }

          @Override
          public void damage(Path file, String problem) {
            seen.add(problem.substring(0, problem.indexOf(':')));
          }
        });
    assertThat(seen).containsExactly("t/0", "0", "At offset 10 of t/0", "20", "30");
  }

  private Path crashAfterThreeBatches() throws Exception {
    try (var test = new TestStore(root.resolve("live"))) {
      IntStream.of(0, 10, 20).forEach(first -> test.append(batch(first, first + 10)));
      await()
          .until(
              () ->
                  test.directory.layout().journal().resolve("1.journal").toFile().length()
                      == TestStore.SMALL.journalFileBytes());
      return test.copyTo(root.resolve("crashed"));
    }
  }

  private static void assertRefusedUntouched(Path directory, String reason) throws IOException {
    Map<Path, Integer> before = fingerprint(directory);
    assertThatThrownBy(() -> new TestStore(directory))
        .isInstanceOf(IOException.class)
        .hasMessageContaining(reason);
    assertThat(fingerprint(directory)).isEqualTo(before);
  }

  private static Map<Path, Integer> fingerprint(Path directory) throws IOException {
    var hashes = new HashMap<Path, Integer>();
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        hashes.put(file, Arrays.hashCode(Files.readAllBytes(file)));
      }
    }
    return hashes;
  }
}
