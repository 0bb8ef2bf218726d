package dev.gyre.system.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.log.CopyName;
import dev.gyre.broker.store.StoreInspector;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.batch.RecordCursor;
import dev.gyre.system.process.History.Entry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;

/** What a broker's directory holds of one topic. */
final class StoredLog implements StoreInspector.Visitor {
  private final String topic;
  private final RecordCursor records = new RecordCursor();
  private final List<Entry> entries = new ArrayList<>();
  private final Map<Integer, CRC32> checksums = new HashMap<>();
  private final List<String> damage = new ArrayList<>();

  private StoredLog(String topic) {
    this.topic = topic;
  }

  /** Reads again if a running broker's checkpoint came in between. */
  static StoredLog read(Path directory, String topic) {
    StoredLog log =
        Patience.await("a reading of " + directory)
            .ignoreExceptionsInstanceOf(IOException.class)
            .until(
                () -> {
                  var attempt = new StoredLog(topic);
                  StoreInspector.inspect(directory, attempt);
                  return attempt;
                },
                attempt -> true);
    assertThat(log.damage).as("damage in " + directory).isEmpty();
    return log;
  }

  List<Entry> entries() {
    return entries;
  }

  Map<Integer, Long> checksums() {
    return checksums.entrySet().stream()
        .collect(toMap(Map.Entry::getKey, sum -> sum.getValue().getValue()));
  }

  @Override
  public boolean wants(CopyName copy) {
    return copy.topic().equals(topic);
  }

  @Override
  public void batch(CopyName copy, RecordBatch batch) {
    int partition = copy.partition().partition();
    checksums.computeIfAbsent(partition, unused -> new CRC32()).update(batch.bytes().duplicate());
    for (records.open(batch); records.next(); ) {
      String key = new String(records.key(), UTF_8);
      String value = new String(records.value(), UTF_8);
      entries.add(Traffic.entry(partition, records.offset(), key, value));
    }
  }

  @Override
  public void damage(Path file, String problem) {
    damage.add(file + ": " + problem);
  }
}
