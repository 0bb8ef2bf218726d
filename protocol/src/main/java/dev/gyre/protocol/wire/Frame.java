package dev.gyre.protocol.wire;

import dev.gyre.protocol.message.Control;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;

/**
 * One message on a connection.
 *
 * <pre>
 * int32  length of the rest
 * int32  request id
 * int32  length of the control message
 * ...    the control message, in Kryo
 * ...    the payload: record batches, untouched
 * </pre>
 *
 * @param requestId pairs a reply with its request; {@link #ONE_WAY} on a message that is neither
 * @param payload released by whoever takes the frame last
 */
public record Frame(int requestId, Control message, ByteBuf payload) {
  public static final int ONE_WAY = 0;

  /** The two fields that follow the length prefix. */
  static final int HEADER_BYTES = 8;

  public Frame(int requestId, Control message) {
    this(requestId, message, Unpooled.EMPTY_BUFFER);
  }
}
