package dev.gyre.producer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.client.TopicPartition;
import dev.gyre.client.net.Deadline;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.Header;
import dev.gyre.protocol.batch.BatchWriter;
import dev.gyre.protocol.batch.RecordCursor;
import dev.gyre.ring.KeyRange;
import dev.gyre.ring.Lineage;
import dev.gyre.ring.Reshape;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BatchDividerTest {
  private static final int BUDGET_BYTES = 16 << 10;
  private static final int RECORDS = 100;
  private static final long CUT = KeyRange.POINTS / 2;
  private static final Lineage SPLIT_AND_MERGED =
      Lineage.of(1, List.of(Reshape.split(0, CUT), new Reshape(List.of(1, 2), CUT)), Map.of());
  private static final Heirs HALVES = new Heirs(0, SPLIT_AND_MERGED, partition -> partition == 0);

  private final BufferBudget budget = new BufferBudget(BUDGET_BYTES);
  private final Ledger ledger = new Ledger();
  private final BatchDivider divider = new BatchDivider(budget, ledger);
  private final List<Promise> callbacks = new ArrayList<>();

  /** It takes the whole budget. */
  private final Batch whole = fill(begin(BUDGET_BYTES));

  @ParameterizedTest
  @EnumSource(Compression.class)
  void eachHeirGetsItsRecordsUnchangedAndInOrder(Compression compression) {
    assertThat(whole.finish(compression).compression()).isEqualTo(compression);
    List<Batch> parts = divider.divide(whole, HALVES);

    assertThat(parts).map(Batch::partition).containsExactly(1, 2);
    for (Batch part : parts) {
      int[] expected =
          IntStream.range(0, RECORDS)
              .filter(i -> HALVES.partitionOf(key(i)) == part.partition())
              .toArray();
      assertThat(part.recordCount()).isEqualTo(expected.length);
      assertThat(part.begunNanos()).isEqualTo(whole.begunNanos());
      var cursor = new RecordCursor();
      cursor.open(part.finish(compression));
      for (int index = 0; cursor.next(); index++) {
        int i = expected[index];
        assertThat(cursor.timestamp()).isEqualTo(timestamp(i));
        assertThat(cursor.key()).isEqualTo(key(i));
        assertThat(cursor.value()).isEqualTo(value(i));
        assertThat(cursor.headers()).isEqualTo(headers(i));
        assertThat(part.callback(index)).isSameAs(callbacks.get(i));
      }
    }
  }

  @Test
  void aSoleHeirGetsTheBatchAsItIs() {
    var merged = new Heirs(0, SPLIT_AND_MERGED, partition -> partition < 3);
    assertThat(divider.divide(whole, merged)).containsExactly(whole);

    whole.storedAt(7);
    whole.complete(1);
    assertThat(callbacks.get(1)).isCompletedWithValue(new Receipt("t", 3, 8));
  }

  @Test
  void thePartsAreCountedAgainstTheBudgetInPlaceOfTheWhole() {
    List<Batch> parts = divider.divide(whole, HALVES);
    int left = BUDGET_BYTES - parts.stream().mapToInt(part -> part.buffer().capacity()).sum();

    assertThatThrownBy(() -> begin(left + 1)).hasMessageContaining("buffer has been full");
    assertThat(begin(left).buffer().capacity()).isEqualTo(left);
  }

  @Test
  void aFlushWaitsForEveryPartAlsoOnceTheProducerIsClosing() {
    ledger.close();
    for (Batch part : divider.divide(whole, HALVES)) {
      assertThatThrownBy(() -> ledger.awaitAll(now(), true)).hasMessageContaining("earlier sends");
      ledger.settle(part);
      assertThatThrownBy(() -> ledger.awaitAll(now(), false)).hasMessageContaining("earlier sends");
      ledger.finish(part);
    }
    ledger.awaitAll(now(), false);
  }

  private Batch begin(int bytes) {
    var batch = new Batch(new TopicPartition("t", 0), budget.allocate(bytes, now(), false));
    ledger.begin(batch);
    return batch;
  }

  private Batch fill(Batch batch) {
    for (int i = 0; i < RECORDS; i++) {
      callbacks.add(new Promise());
      batch.append(
          timestamp(i), key(i), value(i), BatchWriter.flatten(headers(i)), callbacks.get(i));
    }
    return batch;
  }

  private static Deadline now() {
    return Deadline.after(Duration.ZERO);
  }

  private static long timestamp(int i) {
    return i * 37L % 100 * 1_000_000;
  }

  private static byte @Nullable [] key(int i) {
    return i % 11 == 0 ? null : ("key-" + i % 20).getBytes(UTF_8);
  }

  private static byte @Nullable [] value(int i) {
    return i % 7 == 0 ? null : ("value ".repeat(10) + i).getBytes(UTF_8);
  }

  private static List<Header> headers(int i) {
    return i % 3 == 0 ? List.of(Header.of("né", "" + i), new Header("none", null)) : List.of();
  }
}
