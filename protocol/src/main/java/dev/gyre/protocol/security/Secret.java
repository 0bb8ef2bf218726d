package dev.gyre.protocol.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A password or a shared secret: one line of text, which {@link #toString} does not show. */
public final class Secret {
  private static final int MAX_CHARS = 1024;

  private final String text;

  private Secret(String text) {
    this.text = text;
  }

  /**
   * Takes the text without the line ends that follow it. Spaces count.
   *
   * @param source names where the text is from, in an error
   * @throws GyreException with {@code INVALID_SETTING} unless it is one line of sensible length
   */
  public static Secret of(String text, String source) {
    int end = text.length();
    while (end > 0 && (text.charAt(end - 1) == '\n' || text.charAt(end - 1) == '\r')) {
      end--;
    }
    String line = text.substring(0, end);
    if (line.isEmpty() || line.length() > MAX_CHARS || line.lines().count() > 1) {
      throw new GyreException(
          ErrorCode.INVALID_SETTING,
          "Cannot use %s: it %s. A secret is one line of 1 to %d characters."
              .formatted(source, line.isEmpty() ? "is empty" : "has too much in it", MAX_CHARS));
    }
    return new Secret(line);
  }

  /** Reads a file as an editor or {@code echo} leaves it, and fails as {@link #of} does. */
  public static Secret read(Path file) {
    return of(SmallFile.read(file), file.toString());
  }

  /** From the file if one is named, else from the variable unless that is unset or empty. */
  public static Optional<Secret> find(
      @Nullable Path file, String variable, Map<String, String> environment) {
    return file != null
        ? Optional.of(read(file))
        : Optional.ofNullable(environment.get(variable))
            .filter(value -> !value.isEmpty())
            .map(value -> of(value, variable));
  }

  public String reveal() {
    return text;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Secret that
        && MessageDigest.isEqual(text.getBytes(UTF_8), that.text.getBytes(UTF_8));
  }

  /** The same for all, since a hash can end up in a log. */
  @Override
  public int hashCode() {
    return 0;
  }

  @Override
  public String toString() {
    return "(hidden)";
  }
}
