package dev.gyre.broker.log;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The segments that are open for appends. Each takes two descriptors and two mappings, so their
 * number is bounded, and the longest unused makes way. Owned by the appender thread.
 */
public final class OpenWriters {
  private final int limit;
  private final int blockBytes;

  /** By the segment's directory, longest unused first. */
  private final Map<Path, Open> open = new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);

  private static final class Open {
    final SegmentWriter writer;
    long lastUsedNanos;

    Open(SegmentWriter writer) {
      this.writer = writer;
    }
  }

  public OpenWriters(int limit, int blockBytes) {
    this.limit = limit;
    this.blockBytes = blockBytes;
  }

  public void closeUnusedSince(long nanos) {
    for (Iterator<Open> oldest = open.values().iterator(); oldest.hasNext(); ) {
      Open next = oldest.next();
      if (next.lastUsedNanos - nanos >= 0) {
        return;
      }
      oldest.remove();
      next.writer.close();
    }
  }

  SegmentWriter get(Path segment, long nowNanos) {
    Open found = open.get(segment);
    if (found == null) {
      makeWay();
      found = new Open(new SegmentWriter(segment, blockBytes));
      open.put(segment, found);
    }
    found.lastUsedNanos = nowNanos;
    return found.writer;
  }

  /** Begins a segment in a directory that does not exist yet. */
  SegmentWriter create(Path segment, long nowNanos) throws IOException {
    makeWay();
    open.put(segment, new Open(SegmentWriter.create(Files.createDirectories(segment), blockBytes)));
    return get(segment, nowNanos);
  }

  private void makeWay() {
    if (open.size() >= limit) {
      close(open.keySet().iterator().next());
    }
  }

  void close(Path segment) {
    Open closing = open.remove(segment);
    if (closing != null) {
      closing.writer.close();
    }
  }
}
