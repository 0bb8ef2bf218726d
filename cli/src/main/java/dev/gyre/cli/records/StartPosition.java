package dev.gyre.cli.records;

import dev.gyre.broker.settings.Text;
import dev.gyre.broker.settings.Units;
import dev.gyre.cli.shell.CommandException;
import dev.gyre.consumer.Position;
import dev.gyre.protocol.GyreException;
import java.time.Clock;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;

/** Reads the value of an option that names a place in a partition, such as {@code --from}. */
public final class StartPosition {
  /** Ends such an option's help. */
  public static final String OFFSET_OR_TIME =
      "an offset, an age such as 10m, or a time such as 2026-01-31T12:00.";

  private StartPosition() {}

  public static Position parse(String option, String text) {
    return parse(option, text, Clock.system(ZoneId.systemDefault()));
  }

  /** An age counts back from the clock's time, and a time without an offset is in its zone. */
  static Position parse(String option, String text, Clock clock) {
    try {
      return switch (text.toLowerCase(Locale.ROOT)) {
        case "earliest" -> Position.earliest();
        case "latest" -> Position.latest();
        default ->
            text.matches("\\d+")
                ? Position.offset(Long.parseLong(text))
                : Position.time(time(text, clock));
      };
    } catch (DateTimeException | GyreException | NumberFormatException e) {
      throw CommandException.wrongCall(
          "%s cannot be %s. It takes earliest, latest, an offset such as 42, an age such as 10m, or a time such as 2026-01-31, 2026-01-31T12:00 or 2026-01-31T12:00:00Z."
              .formatted(option, Text.quote(text)));
    }
  }

  private static Instant time(String text, Clock clock) {
    if (!text.matches("\\d{4}-.*")) {
      return clock.instant().minus(Units.parseDuration(text));
    }
    if (!text.contains(":")) {
      return LocalDate.parse(text).atStartOfDay(clock.getZone()).toInstant();
    }
    TemporalAccessor time = Times.parse(text);
    return Instant.from(time instanceof LocalDateTime local ? local.atZone(clock.getZone()) : time);
  }
}
