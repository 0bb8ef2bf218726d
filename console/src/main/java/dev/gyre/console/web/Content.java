package dev.gyre.console.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The start of a key, a value or a header: as text if it reads as that, and else in hex.
 *
 * @param length of all of it, in bytes
 */
record Content(int length, boolean cut, @Nullable String text, @Nullable String hex) {
  /** Enough for a line. */
  static final int GLIMPSE_BYTES = 256;

  static Content of(byte[] bytes, int mostBytes) {
    int shown = Math.min(bytes.length, mostBytes);
    boolean cut = shown < bytes.length;
    CharBuffer chars = CharBuffer.allocate(shown);
    // A cut may fall inside a character, which is then left out.
    boolean isText =
        !UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, 0, shown), chars, !cut).isError()
            && chars.flip().chars().noneMatch(c -> c < ' ' && !Character.isWhitespace(c));
    return isText
        ? new Content(bytes.length, cut, chars.toString(), null)
        : new Content(bytes.length, cut, null, HexFormat.of().formatHex(bytes, 0, shown));
  }

  static @Nullable Content orNull(byte @Nullable [] bytes, int mostBytes) {
    return bytes == null ? null : of(bytes, mostBytes);
  }
}
