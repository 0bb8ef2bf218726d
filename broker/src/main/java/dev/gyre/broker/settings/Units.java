package dev.gyre.broker.settings;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes and durations as people write them: {@code 50MB}, {@code 7d}. A KB is 1,024 bytes. */
public final class Units {
  private record Unit(String symbol, long factor) {}

  private static final List<Unit> SIZES =
      List.of(
          new Unit("TB", 1L << 40),
          new Unit("GB", 1L << 30),
          new Unit("MB", 1L << 20),
          new Unit("KB", 1L << 10),
          new Unit("B", 1),
          new Unit("", 1));
  private static final List<Unit> TIMES =
      List.of(
          new Unit("d", 86_400_000),
          new Unit("h", 3_600_000),
          new Unit("m", 60_000),
          new Unit("s", 1_000),
          new Unit("ms", 1));
  private static final Pattern QUANTITY =
      Pattern.compile("(\\d{1,19}(?:\\.\\d{1,9})?) ?([A-Za-z]{0,2})");

  private Units() {}

  /**
   * Reads a size such as {@code 4096}, {@code 64KB} or {@code 1.5GB}, rounded down to whole bytes.
   *
   * @throws GyreException with {@code INVALID_SETTING} if the text is not a size
   */
  public static long parseBytes(String text) {
    return parse(text, SIZES)
        .orElseThrow(() -> refuse(text, "a size. Write it like 50MB, in B, KB, MB, GB or TB."));
  }

  /**
   * Reads a duration such as {@code 500ms} or {@code 7d}, rounded down to whole milliseconds.
   *
   * @throws GyreException with {@code INVALID_SETTING} if the text is not a duration
   */
  public static Duration parseDuration(String text) {
    return Duration.ofMillis(
        parse(text, TIMES)
            .orElseThrow(
                () -> refuse(text, "a duration. Write it like 30s, in ms, s, m, h or d.")));
  }

  /** Writes a size in the largest unit that it fills, to one decimal: {@code 1.5MB}. */
  public static String formatBytes(long bytes) {
    return format(bytes, SIZES, "B");
  }

  /** Writes a duration in the largest unit that it fills, to one decimal: {@code 1.5s}. */
  public static String formatDuration(Duration duration) {
    return format(duration.toMillis(), TIMES, "ms");
  }

  private static OptionalLong parse(String text, List<Unit> units) {
    Matcher quantity = QUANTITY.matcher(text.strip());
    if (!quantity.matches()) {
      return OptionalLong.empty();
    }
    String symbol = quantity.group(2);
    return units.stream()
        .filter(unit -> unit.symbol().equalsIgnoreCase(symbol))
        .map(unit -> new BigDecimal(quantity.group(1)).multiply(BigDecimal.valueOf(unit.factor())))
        .filter(amount -> amount.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) <= 0)
        .mapToLong(BigDecimal::longValue)
        .findFirst();
  }

  private static String format(long amount, List<Unit> units, String smallest) {
    for (Unit unit : units) {
      if (amount >= unit.factor()) {
        BigDecimal scaled =
            BigDecimal.valueOf(amount)
                .divide(BigDecimal.valueOf(unit.factor()), 1, RoundingMode.HALF_UP);
        return scaled.stripTrailingZeros().toPlainString() + unit.symbol();
      }
    }
    return amount + smallest;
  }

  private static GyreException refuse(String text, String expected) {
    return new GyreException(ErrorCode.INVALID_SETTING, Text.quote(text) + " is not " + expected);
  }
}
