package dev.gyre.system.kafka;

import dev.gyre.broker.log.CopyName;
import dev.gyre.broker.store.StoreInspector;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.system.process.Patience;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;

/** The codecs of a topic's batches in a broker's directory, by Kafka's names. */
record StoredCodecs(String topic, Set<String> found) implements StoreInspector.Visitor {
  /** Reads again if the broker's checkpoint came in between. */
  static Set<String> of(Path directory, String topic) {
    return Patience.await("a reading of " + directory)
        .ignoreExceptionsInstanceOf(IOException.class)
        .until(
            () -> {
              var codecs = new StoredCodecs(topic, new TreeSet<>());
              StoreInspector.inspect(directory, codecs);
              return codecs.found;
            },
            found -> true);
  }

  @Override
  public boolean wants(CopyName copy) {
    return copy.topic().equals(topic);
  }

  @Override
  public void batch(CopyName copy, RecordBatch batch) {
    found.add(batch.compression().name().toLowerCase(Locale.ROOT));
  }

  @Override
  public void damage(Path file, String problem) {
    throw new AssertionError(file + ": " + problem);
  }
}
