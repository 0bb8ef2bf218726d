package dev.gyre.broker.fuzz;

import java.io.IOException;
import java.util.List;

/** A reader of bytes that cannot be trusted. Its constructor takes an empty directory. */
public interface Target {
  /** Well-formed inputs, which must not be refused. */
  List<byte[]> seeds() throws Exception;

  /**
   * To refuse the input it throws {@link IOException} or {@link GyreException}, and nothing else.
   */
  void read(byte[] input) throws IOException;
}
