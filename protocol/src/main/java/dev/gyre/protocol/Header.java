package dev.gyre.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A named value that travels with a record. Names may repeat. The value is not copied, so leave the
 * array alone once it is in a header.
 */
public final class Header {
  private final String name;
  private final byte @Nullable [] value;

  public Header(String name, byte @Nullable [] value) {
    this.name = requireNonNull(name, "A header needs a name");
    this.value = value;
  }

  /** A header whose value is UTF-8 text. */
  public static Header of(String name, String value) {
    return new Header(name, value.getBytes(UTF_8));
  }

  public String name() {
    return name;
  }

  public byte @Nullable [] value() {
    return value;
  }

  /** The value read as UTF-8. */
  public @Nullable String text() {
    return value == null ? null : new String(value, UTF_8);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Header that
        && name.equals(that.name)
        && Arrays.equals(value, that.value);
  }

  @Override
  public int hashCode() {
    return 31 * name.hashCode() + Arrays.hashCode(value);
  }

  @Override
  public String toString() {
    return name + "=" + text();
  }
}
