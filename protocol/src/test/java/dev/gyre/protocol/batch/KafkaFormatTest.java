package dev.gyre.protocol.batch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.protocol.Compression;
import dev.gyre.protocol.Header;
import dev.gyre.protocol.batch.Batches.Plain;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;

/** Our reader and writer against those of kafka-clients. */
class KafkaFormatTest {
  @Property(tries = 90, seed = "1")
  void kafkaReadsWhatWeWrite(@ForAll long seed, @ForAll Compression compression) {
    List<Plain> records = Batches.random(new Random(seed));
    RecordBatch ours = Batches.write(records, compression);
    ours.stampOffset(500, 4);

    var theirs = MemoryRecords.readableRecords(ours.bytes()).batches().iterator().next();
    theirs.ensureValid();
    var read = new ArrayList<Plain>();
    theirs.forEach(
        record ->
            read.add(
                new Plain(
                    record.timestamp(),
                    record.key(),
                    record.value(),
                    Stream.of(record.headers())
                        .map(h -> new Header(h.key(), h.value()))
                        .toList())));
    assertThat(read).isEqualTo(records);
    assertThat(
            List.of(
                theirs.nextOffset(),
                theirs.partitionLeaderEpoch(),
                theirs.producerId(),
                theirs.producerEpoch(),
                theirs.baseSequence()))
        .isEqualTo(List.of(500L + records.size(), 4, 7L, (short) 3, 11));
  }

  @Property(tries = 90, seed = "2")
  void weAcceptAndReadWhatKafkaWrites(@ForAll long seed, @ForAll Compression compression) {
    List<Plain> records = Batches.random(new Random(seed));
    RecordBatch batch =
        new BatchValidator().validate(writtenByKafka(records, compression.name()), 1 << 20);
    assertThat(batch.compression()).isEqualTo(compression);
    assertThat(Batches.read(batch)).isEqualTo(records);
  }

  @Property(tries = 60, seed = "4")
  void bothReadAThinnedBatchAtItsOldOffsets(@ForAll long seed, @ForAll Compression compression) {
    var random = new Random(seed);
    List<Plain> records = Batches.random(random);
    RecordBatch whole = Batches.write(records, compression);
    whole.stampOffset(500, 4);
    List<Long> kept =
        LongStream.range(500, whole.endOffset())
            .filter(offset -> random.nextInt(3) == 0)
            .boxed()
            .toList();

    RecordBatch thinned = new BatchThinner().thin(whole, record -> kept.contains(record.offset()));

    new BatchValidator().validateThinned(thinned);
    assertThat(Batches.read(thinned))
        .isEqualTo(kept.stream().map(offset -> records.get((int) (offset - 500))).toList());
    var theirs = MemoryRecords.readableRecords(thinned.bytes()).batches().iterator().next();
    theirs.ensureValid();
    assertThat(theirs).extracting(record -> record.offset()).isEqualTo(kept);
    assertThat(theirs.nextOffset()).isEqualTo(whole.endOffset());
    assertThat(thinned.endSequence()).isEqualTo(whole.endSequence());
  }

  @Test
  void kafkaStepsOverAFiller() {
    RecordBatch filler = BatchThinner.clip(new BatchThinner().filler(10, 90, 2, 7), 20, 80);
    var theirs = MemoryRecords.readableRecords(filler.bytes()).batches().iterator().next();
    theirs.ensureValid();
    assertThat(theirs).isEmpty();
    assertThat(List.of(theirs.baseOffset(), theirs.nextOffset(), theirs.partitionLeaderEpoch()))
        .isEqualTo(List.of(20L, 80L, 2));
  }

  @Property(tries = 30, seed = "3")
  void uncompressedBatchesAreTheSameBytes(@ForAll long seed) {
    List<Plain> records = Batches.random(new Random(seed));
    assertThat(Batches.write(records, Compression.NONE).bytes())
        .isEqualTo(writtenByKafka(records, "none"));
  }

  @Test
  void recordsAtEachChangeOfAVarintsWidthAreTheSameBytes() {
    var records = new ArrayList<Plain>();
    for (int time : new int[] {100, 163, 164, 36, 35}) {
      for (int key : new int[] {0, 1, 63, 64}) {
        for (int value : new int[] {0, 56, 57, 58, 59, 63, 64, 8063, 8064, 8184, 8192}) {
          records.add(
              new Plain(time, ByteBuffer.allocate(key), ByteBuffer.allocate(value), List.of()));
        }
      }
    }
    while (records.size() < 8200) {
      records.add(new Plain(100, ByteBuffer.allocate(1), ByteBuffer.allocate(1), List.of()));
    }
    RecordBatch ours = Batches.write(records, Compression.NONE);

    assertThat(ours.bytes()).isEqualTo(writtenByKafka(records, "none"));
    assertThat(Batches.read(ours)).isEqualTo(records);
  }

  private static ByteBuffer writtenByKafka(List<Plain> records, String codec) {
    SimpleRecord[] theirs =
        records.stream()
            .map(
                r ->
                    new SimpleRecord(
                        r.timestamp(),
                        r.key(),
                        r.value(),
                        r.headers().stream()
                            .map(h -> new RecordHeader(h.name(), h.value()))
                            .toArray(RecordHeader[]::new)))
            .toArray(SimpleRecord[]::new);
    var compression =
        org.apache.kafka.common.compress.Compression.of(codec.toLowerCase(Locale.ROOT)).build();
    return MemoryRecords.withIdempotentRecords(compression, 7, (short) 3, 11, theirs).buffer();
  }
}
