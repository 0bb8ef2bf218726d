package dev.gyre.producer;

import dev.gyre.protocol.batch.BatchWriter;
import org.jspecify.annotations.Nullable;

/** A serialized record on its way into a batch. */
final class RawRecord {
  final long timestampMillis;
  final byte @Nullable [] key;
  final byte @Nullable [] value;
  final byte[] @Nullable [] headers;
  final long contentBytes;

  RawRecord(
      long timestampMillis,
      byte @Nullable [] key,
      byte @Nullable [] value,
      byte[] @Nullable [] headers) {
    this.timestampMillis = timestampMillis;
    this.key = key;
    this.value = value;
    this.headers = headers;
    contentBytes = BatchWriter.contentBytes(key, value, headers);
  }

  /** The room that it needs in a batch. */
  long room() {
    return BatchWriter.roomFor(contentBytes, headerCount());
  }

  int headerCount() {
    return headers.length / 2;
  }
}
