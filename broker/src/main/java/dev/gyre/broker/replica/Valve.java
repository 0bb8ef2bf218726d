package dev.gyre.broker.replica;

import dev.gyre.protocol.GyreException;
import org.jspecify.annotations.Nullable;

/** Can stop or slow a reader. It is asked once for each read, however many records that has. */
public interface Valve {
  /** Why the reader may read no more, if so. */
  @Nullable GyreException refusal();

  /** Whether it may read now. If not, the reader's listener runs when that may have changed. */
  boolean isOpen();

  /** How much of what is wanted to take in one read. */
  int portion(int wantedBytes);

  void onRead(int bytes);

  void close();
}
