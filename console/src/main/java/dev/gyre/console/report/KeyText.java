package dev.gyre.console.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;

/** A key's bytes as text that can be shown anywhere, and that no other key has. */
public final class KeyText {
  private KeyText() {}

  /** Bytes that are not UTF-8, or that would not be visible, become {@code \xNN}. */
  public static String of(byte[] key) {
    var text = new StringBuilder();
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer bytes = ByteBuffer.wrap(key);
    while (bytes.hasRemaining()) {
      CharBuffer chars = CharBuffer.allocate(bytes.remaining());
      CoderResult result = decoder.decode(bytes, chars, true);
      chars.flip().codePoints().forEach(point -> append(text, point));
      if (result.isError()) {
        escape(text, bytes.get());
      }
    }
    return text.toString();
  }

  private static void append(StringBuilder text, int point) {
    if (point == '\\' || point == '"') {
      text.append('\\').appendCodePoint(point);
    } else if (point == ' ' || isVisible(point)) {
      text.appendCodePoint(point);
    } else {
      for (byte part : Character.toString(point).getBytes(UTF_8)) {
        escape(text, part);
      }
    }
  }

  private static boolean isVisible(int point) {
    return switch (Character.getType(point)) {
      case Character.CONTROL, Character.FORMAT, Character.UNASSIGNED, Character.PRIVATE_USE ->
          false;
      default -> !Character.isSpaceChar(point);
    };
  }

  private static void escape(StringBuilder text, byte part) {
    text.append("\\x%02x".formatted(part));
  }
}
