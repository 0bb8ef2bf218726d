package dev.gyre.client;

/**
 * Turns keys or values into bytes and back. {@link Serdes} has the built-in ones.
 *
 * <p>An implementation must be thread-safe. It is never called with null, because the clients carry
 * null keys and values themselves.
 *
 * @param <T> the type of key or value
 */
public interface Serde<T> {
  /**
   * Returns the bytes of {@code value}. The caller does not change them.
   *
   * @throws SerdeException if the value cannot be written
   */
  byte[] serialize(T value);

  /**
   * Returns the value in {@code bytes}. The serde may keep the array.
   *
   * @throws SerdeException if the bytes do not hold a value of this type
   */
  T deserialize(byte[] bytes);
}
