package dev.gyre.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.client.kryo.KryoSerde;
import java.util.List;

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

  /**
   * A binary serde for records, plain classes, enums, collections and the JDK's common value types.
   * Making one inspects the classes, so keep it and share it.
   *
   * <p>Versions of a class read each other's records, matching classes by simple name and fields by
   * name. A field that the record lacks reads as null, zero, false or an empty optional, or keeps
   * what a plain class's no-argument constructor gave it. <b>A renamed field is such a field</b>,
   * so do not rename. A changed type, or an unknown class or enum constant, is a {@link
   * SerdeException} that names the field. {@code docs/serdes.md} has the rules.
   *
   * @param alsoAllowed in any order, the classes that may stand where a supertype is declared; the
   *     subtypes of a sealed type need not be given
   * @throws IllegalArgumentException if a type that can be reached from {@code type} cannot be
   *     stored
   */
  public static <T> Serde<T> kryo(Class<T> type, Class<?>... alsoAllowed) {
    return new KryoSerde<>(type, List.of(alsoAllowed));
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
