package dev.gyre.broker.settings;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.nio.file.InvalidPathException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One setting: its name, what it does, the values that it takes, and its default. */
public final class Setting<T> {
  private static final int MAX_VALUE_CHARS = 4096;

  private final String name;
  private final @Nullable String defaultText;
  private final Kind<T> kind;
  private final String description;

  /** A set of values: how to say it, how to read one, and which of those read belong to it. */
  record Kind<T>(String accepts, Function<String, T> parser, Predicate<T> allowed) {
    static Kind<Long> size(String min, String max) {
      return range("a size", Units::parseBytes, min, max);
    }

    static Kind<Duration> duration(String min, String max) {
      return range("a duration", Units::parseDuration, min, max);
    }

    static Kind<Integer> whole(int min, int max) {
      return range("a whole number", Integer::valueOf, "" + min, "" + max);
    }

    static Kind<Boolean> flag() {
      return new Kind<>("true or false", text -> parseFlag(text), value -> true);
    }

    /** A port that can also be chosen by the broker, or left closed. */
    static Kind<String> optionalPort() {
      return new Kind<>(
          "a whole number from 0 to 65535, auto or off",
          text -> text,
          text ->
              text.matches("auto|off")
                  || (text.matches("[0-9]{1,5}") && Integer.parseInt(text) <= 65_535));
    }

    static Kind<String> text(String accepts, String pattern) {
      return new Kind<>(accepts, text -> text, text -> text.matches(pattern));
    }

    static <T extends Comparable<T>> Kind<T> range(
        String noun, Function<String, T> parser, String min, String max) {
      T low = parser.apply(min);
      T high = parser.apply(max);
      return new Kind<>(
          noun + " from " + min + " to " + max,
          parser,
          value -> value.compareTo(low) >= 0 && value.compareTo(high) <= 0);
    }

    /** The same values, and a word that stands for none. */
    Kind<Optional<T>> or(String none) {
      return new Kind<>(
          accepts + ", or " + none,
          text -> text.equals(none) ? Optional.empty() : Optional.of(parser.apply(text)),
          value -> value.map(allowed::test).orElse(true));
    }

    private static boolean parseFlag(String text) {
      return switch (text) {
        case "true" -> true;
        case "false" -> false;
        default -> throw new GyreException(ErrorCode.INVALID_SETTING, "Not true or false.");
      };
    }
  }

  Setting(String name, @Nullable String defaultText, Kind<T> kind, String description) {
    this.name = name;
    this.defaultText = defaultText;
    this.kind = kind;
    this.description = description;
  }

  public String name() {
    return name;
  }

  /** The default as a user would write it, if there is one. */
  public Optional<String> defaultText() {
    return Optional.ofNullable(defaultText);
  }

  /** The values that are allowed, in words. */
  public String accepts() {
    return kind.accepts();
  }

  public String description() {
    return description;
  }

  /** The value that is given, or else the default. */
  Optional<T> find(Map<String, String> given) {
    return Optional.ofNullable(given.get(name)).or(this::defaultText).map(this::parse);
  }

  T get(Map<String, String> given) {
    return find(given)
        .orElseThrow(
            () ->
                new GyreException(
                    ErrorCode.INVALID_SETTING,
                    "%s is not set, and has no default. It takes %s.".formatted(name, accepts())));
  }

  T parse(String text) {
    if (text.length() > MAX_VALUE_CHARS) {
      throw refuse(text);
    }
    T value;
    try {
      value = kind.parser().apply(text.strip());
    } catch (GyreException | NumberFormatException | InvalidPathException e) {
      throw refuse(text);
    }
    if (!kind.allowed().test(value)) {
      throw refuse(text);
    }
    return value;
  }

  private GyreException refuse(String text) {
    String example =
        defaultText().filter(d -> !d.isEmpty()).map(" The default is %s."::formatted).orElse("");
    return new GyreException(
        ErrorCode.INVALID_SETTING,
        "%s cannot be %s: it takes %s.%s".formatted(name, Text.quote(text), accepts(), example));
  }
}
