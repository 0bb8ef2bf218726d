package dev.gyre.kafka.wire;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.nio.ByteBuffer;
import org.apache.kafka.common.protocol.ByteBufferAccessor;

/**
 * Reads a request that may be large, because it is mostly opaque bytes. It refuses one that is
 * large in parts instead, each of which would take a hundred times its size on the heap.
 */
final class RequestReader extends ByteBufferAccessor {
  /** Of numbers and lengths. Each part has at least one, and a partition's write has three. */
  private static final int MAX_FIELDS = 200_000;

  private int fields;

  RequestReader(ByteBuffer bytes) {
    super(bytes);
  }

  @Override
  public int readInt() {
    count();
    return super.readInt();
  }

  @Override
  public int readUnsignedVarint() {
    count();
    return super.readUnsignedVarint();
  }

  /** The codec sizes a list by its claimed length, once it has checked that against this. */
  @Override
  public int remaining() {
    return Math.min(MAX_FIELDS, super.remaining());
  }

  private void count() {
    if (++fields > MAX_FIELDS) {
      throw new GyreException(
          ErrorCode.INVALID_REQUEST, "A request has more than " + MAX_FIELDS + " fields.");
    }
  }
}
