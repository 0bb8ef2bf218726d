package dev.gyre.ring;

/**
 * What a partition weighs.
 *
 * @param bytesPerSecond what its leader takes in
 * @param logBytes what a copy of it costs
 */
public record Load(long bytesPerSecond, long logBytes) {
  /** Throws {@link IllegalArgumentException} for a negative value. */
  public Load {
    if (bytesPerSecond < 0 || logBytes < 0) {
      throw new IllegalArgumentException(
          "A partition cannot take in %s bytes a second and hold %s. Use 0 or more."
              .formatted(bytesPerSecond, logBytes));
    }
  }
}
