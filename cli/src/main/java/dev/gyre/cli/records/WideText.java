package dev.gyre.cli.records;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import java.nio.charset.Charset;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Recognizes UTF-16 and UTF-32. A byte order mark alone is not enough, because other bytes are
 * welcome in a line and may start the same way.
 */
final class WideText {
  private static final int SAMPLE_BYTES = 4096;

  /**
   * A mark and then a newline, or a first line of ASCII, or four ASCII characters. The UTF-32
   * decoders swallow their mark, so it is found as UTF-16's beside a zero.
   */
  private static final Pattern OPENING =
      Pattern.compile("\0?\uFEFF[^\n]*\n|\uFEFF?(?:[\t\r -~]+\n|[\t\r\n -~]{4})");

  private WideText() {}

  static boolean starts(byte[] bytes, int length) {
    int sample = Math.min(length, SAMPLE_BYTES);
    return Stream.of(UTF_16LE, UTF_16BE, Charset.forName("UTF-32LE"), Charset.forName("UTF-32BE"))
        .anyMatch(charset -> OPENING.matcher(new String(bytes, 0, sample, charset)).lookingAt());
  }
}
