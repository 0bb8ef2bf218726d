package dev.gyre.protocol.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a server keeps in place of a password. It cannot be used to log in, but guesses can be tried
 * against it, so {@link #toString} hides it.
 */
public final class ScramVerifier {
  private static final int ITERATIONS = 8192;
  private static final Pattern FORM =
      Pattern.compile("SCRAM-SHA-256\\$(\\d{1,5}):(%1$s)\\$(%1$s):(%1$s)".formatted(Scram.BASE64));

  final int iterations;
  final byte[] salt;
  final byte[] storedKey;
  final byte[] serverKey;

  private ScramVerifier(int iterations, byte[] salt, byte[] storedKey, byte[] serverKey) {
    this.iterations = iterations;
    this.salt = salt;
    this.storedKey = storedKey;
    this.serverKey = serverKey;
  }

  /** With a new salt. It takes some milliseconds, by design. */
  public static ScramVerifier of(Secret password) {
    return of(password, Scram.random(), ITERATIONS);
  }

  static ScramVerifier of(Secret password, byte[] salt, int iterations) {
    var keys = new Scram.Keys(password.reveal(), salt, iterations);
    return new ScramVerifier(iterations, salt, keys.stored, keys.server);
  }

  /**
   * Verifiers that no password matches, for users who do not exist. Servers with the same secret
   * show the same salt for a name every time, as they would for a real user.
   */
  public static Function<String, ScramVerifier> decoys(Secret secret) {
    byte[] key = new Scram.Keys(secret.reveal(), "decoys".getBytes(UTF_8), ITERATIONS).stored;
    byte[] unmatched = Scram.random();
    return user -> new ScramVerifier(ITERATIONS, Scram.hmac(key, user), unmatched, unmatched);
  }

  /**
   * Reads what {@link #encode} wrote.
   *
   * @throws GyreException with {@code INVALID_REQUEST} if the text is anything else
   */
  public static ScramVerifier parse(String text) {
    try {
      Matcher parts = Scram.parse(FORM, text.getBytes(UTF_8));
      var read =
          new ScramVerifier(
              Integer.parseInt(parts.group(1)),
              Scram.decode(parts.group(2)),
              Scram.decode(parts.group(3)),
              Scram.decode(parts.group(4)));
      if (read.iterations < Scram.MIN_ITERATIONS
          || read.iterations > Scram.MAX_ITERATIONS
          || read.storedKey.length != Scram.KEY_BYTES
          || read.serverKey.length != Scram.KEY_BYTES) {
        throw Scram.malformed();
      }
      return read;
    } catch (GyreException e) {
      throw new GyreException(
          ErrorCode.INVALID_REQUEST,
          "A verifier is SCRAM-SHA-256$ITERATIONS:SALT$STORED_KEY:SERVER_KEY, with %d to %d iterations."
              .formatted(Scram.MIN_ITERATIONS, Scram.MAX_ITERATIONS));
    }
  }

  /** The form of RFC 5803: {@code SCRAM-SHA-256$ITERATIONS:SALT$STORED_KEY:SERVER_KEY}. */
  public String encode() {
    return "SCRAM-SHA-256$"
        + iterations
        + ":"
        + Scram.encode(salt)
        + "$"
        + Scram.encode(storedKey)
        + ":"
        + Scram.encode(serverKey);
  }

  /** Checks a plain password. It takes some milliseconds, so it is not for an event loop. */
  public boolean matches(String password) {
    return MessageDigest.isEqual(new Scram.Keys(password, salt, iterations).stored, storedKey);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ScramVerifier that && encode().equals(that.encode());
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(salt);
  }

  @Override
  public String toString() {
    return "(hidden)";
  }
}
