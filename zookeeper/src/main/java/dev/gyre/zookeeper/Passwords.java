package dev.gyre.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.List;
import org.apache.curator.framework.AuthInfo;

/**
 * The passwords of the user {@code gyre} in ZooKeeper's {@code digest} scheme. There is one, or two
 * while it is being changed. They never show in text.
 */
public final class Passwords {
  public static final Passwords NONE = new Passwords(List.of());

  /** The variable that holds them where no file does. */
  public static final String VARIABLE = "GYRE_ZOOKEEPER_PASSWORD";

  static final String SCHEME = "digest";
  static final int MAX_CHARS = 256;

  // The scheme stores an unsalted hash, and the server does not slow guessing down.
  private static final int MIN_CHARS = 16;

  private final List<byte[]> logins;

  private Passwords(List<byte[]> logins) {
    this.logins = logins;
  }

  /**
   * Reads one password, or two with a space between them.
   *
   * @throws IllegalArgumentException if there are not one or two, or one is too easy to guess
   */
  public static Passwords parse(String text) {
    List<String> words = List.of(text.strip().split(" +"));
    String form = "\\p{Graph}{%d,%d}".formatted(MIN_CHARS, MAX_CHARS);
    if (words.size() > 2 || !words.stream().allMatch(word -> word.matches(form))) {
      throw new IllegalArgumentException(
          ("ZooKeeper's password is %d to %d ASCII characters without spaces, or two such words"
                  + " while it is being changed. `openssl rand -hex 32` makes one.")
              .formatted(MIN_CHARS, MAX_CHARS));
    }
    return new Passwords(words.stream().map(word -> ("gyre:" + word).getBytes(UTF_8)).toList());
  }

  public boolean isEmpty() {
    return logins.isEmpty();
  }

  List<AuthInfo> logins() {
    return logins.stream().map(login -> new AuthInfo(SCHEME, login)).toList();
  }

  boolean admit(String scheme, byte[] offered) {
    return SCHEME.equals(scheme)
        && logins.stream().anyMatch(login -> MessageDigest.isEqual(offered, login));
  }
}
