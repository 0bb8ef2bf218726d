package dev.gyre.protocol.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * One message of the login that follows the greeting under TLS.
 *
 * <pre>
 * int8   kind
 * int16  length of the body, 2,048 at most
 * ...    the body
 * </pre>
 */
public final class LoginMessage {
  /** The numbers travel on the wire and never change. */
  public enum Kind {
    /** From a client: it is whom its certificate names. No body. */
    CERTIFICATE(1),
    /** A message of SCRAM-SHA-256, other than the server's last. */
    SCRAM(2),
    /** From a broker: frames may flow. After SCRAM, the body is the server's last message. */
    ACCEPTED(3),
    /** From a broker, before it closes: an int16 error code, and the reason in UTF-8. */
    REFUSED(4);

    private final int number;

    Kind(int number) {
      this.number = number;
    }
  }

  static final int HEADER_BYTES = 3;
  static final int MAX_BODY_BYTES = 2048;

  private final Kind kind;
  private final byte[] body;

  public LoginMessage(Kind kind, byte... body) {
    this.kind = kind;
    this.body = body;
  }

  public static LoginMessage refusal(GyreException reason) {
    byte[] text = String.valueOf(reason.getMessage()).getBytes(UTF_8);
    return new LoginMessage(
        Kind.REFUSED,
        ByteBuffer.allocate(Short.BYTES + text.length)
            .putShort((short) reason.code().number())
            .put(text)
            .array());
  }

  public Kind kind() {
    return kind;
  }

  /** The body of a message of the expected kind. A refusal, or any other, is thrown. */
  public byte[] bodyOf(Kind expected) {
    if (kind == expected) {
      return body;
    }
    if (kind != Kind.REFUSED || body.length < Short.BYTES) {
      throw malformed();
    }
    ByteBuffer fields = ByteBuffer.wrap(body);
    throw new GyreException(ErrorCode.of(fields.getShort()), UTF_8.decode(fields).toString());
  }

  /** The size of the whole message, by its header. */
  static int sizeOf(ByteBuffer header) {
    int length = header.getShort(1);
    kindOf(header);
    if (length < 0 || length > MAX_BODY_BYTES) {
      throw malformed();
    }
    return HEADER_BYTES + length;
  }

  static LoginMessage read(ByteBuffer whole) {
    byte[] body = new byte[whole.capacity() - HEADER_BYTES];
    whole.get(HEADER_BYTES, body);
    return new LoginMessage(kindOf(whole), body);
  }

  ByteBuf write(ByteBufAllocator allocator) {
    return allocator
        .ioBuffer(HEADER_BYTES + body.length)
        .writeByte(kind.number)
        .writeShort(body.length)
        .writeBytes(body);
  }

  private static Kind kindOf(ByteBuffer header) {
    return Arrays.stream(Kind.values())
        .filter(kind -> kind.number == header.get(0))
        .findAny()
        .orElseThrow(LoginMessage::malformed);
  }

  private static GyreException malformed() {
    return new GyreException(
        ErrorCode.LOGIN_FAILED,
        "The other end sent something else where a step of the login was due.");
  }
}
