package dev.gyre.broker.group;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Bytes that members pass to each other. Nobody changes the array. */
public final class Opaque {
  public static final Opaque EMPTY = new Opaque(new byte[0]);

  private final byte[] bytes;

  public Opaque(byte[] bytes) {
    this.bytes = bytes;
  }

  public byte[] array() {
    return bytes;
  }

  int size() {
    return bytes.length;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Opaque that && Arrays.equals(bytes, that.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }
}
