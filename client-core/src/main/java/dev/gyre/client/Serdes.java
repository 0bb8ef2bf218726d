package dev.gyre.client;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The built-in serdes. All are thread-safe and need no closing. */
public final class Serdes {
  private static final Serde<byte[]> BYTES = new Bytes();
  private static final Serde<String> STRING = new Utf8();

  private Serdes() {}

  /** Passes arrays through without copying them. */
  public static Serde<byte[]> bytes() {
    return BYTES;
  }

  /**
   * UTF-8. As in the JDK, malformed bytes read as U+FFFD, and an unpaired surrogate is written as a
   * question mark.
   */
  public static Serde<String> string() {
    return STRING;
  }

  private static final class Bytes implements Serde<byte[]> {
    @Override
    public byte[] serialize(byte[] value) {
      return value;
    }

    @Override
    public byte[] deserialize(byte[] bytes) {
      return bytes;
    }
  }

  private static final class Utf8 implements Serde<String> {
    @Override
    public byte[] serialize(String value) {
      return value.getBytes(UTF_8);
    }

    @Override
    public String deserialize(byte[] bytes) {
      return new String(bytes, UTF_8);
    }
  }
}
