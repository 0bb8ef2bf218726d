package dev.gyre.protocol.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.security.MessageDigest;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A user who logs in with SCRAM-SHA-256, any number of times. Thread-safe. */
public final class ScramClient {
  private static final String HEADER = "n,,";
  private static final int MAX_REMEMBERED = 64;
  private static final Pattern CHALLENGE =
      Pattern.compile(
          "r=(%s),s=(%s),i=(\\d{1,9})%s".formatted(Scram.NONCE, Scram.BASE64, Scram.EXTENSIONS));
  private static final Pattern SIGNATURE =
      Pattern.compile("v=(%s)%s".formatted(Scram.BASE64, Scram.EXTENSIONS));

  private final String user;
  private final Secret password;

  /** By salt and iteration count. Deriving them is the slow part of a login. */
  private final Map<String, Scram.Keys> remembered = new ConcurrentHashMap<>();

  public ScramClient(String user, Secret password) {
    this.user = user;
    this.password = password;
  }

  public String user() {
    return user;
  }

  public Exchange begin() {
    return new Exchange(Scram.nonce());
  }

  /** One login. Its steps throw {@link GyreException} with {@code LOGIN_FAILED}. */
  public final class Exchange {
    private final String nonce;
    private final String bare;
    private byte @Nullable [] expected;

    Exchange(String nonce) {
      this.nonce = nonce;
      bare = "n=" + user.replace("=", "=3D").replace(",", "=2C") + ",r=" + nonce;
    }

    public byte[] first() {
      return (HEADER + bare).getBytes(UTF_8);
    }

    /** Answers the server's challenge. For a new salt it takes some milliseconds. */
    public byte[] prove(byte[] message) {
      Matcher challenge = Scram.parse(CHALLENGE, message);
      int iterations = Integer.parseInt(challenge.group(3));
      if (!challenge.group(1).startsWith(nonce)
          || iterations < Scram.MIN_ITERATIONS
          || iterations > Scram.MAX_ITERATIONS) {
        throw Scram.malformed();
      }
      Scram.Keys keys = keys(challenge.group(2), iterations);
      String signed = "c=" + Scram.encode(HEADER.getBytes(UTF_8)) + ",r=" + challenge.group(1);
      String transcript = bare + "," + challenge.group() + "," + signed;
      expected = Scram.hmac(keys.server, transcript);
      byte[] proof = Scram.xor(keys.client, Scram.hmac(keys.stored, transcript));
      return (signed + ",p=" + Scram.encode(proof)).getBytes(UTF_8);
    }

    /** Checks the server's last message, which proves that it has this user's verifier. */
    public void verify(byte[] message) {
      if (expected == null
          || !MessageDigest.isEqual(
              expected, Scram.decode(Scram.parse(SIGNATURE, message).group(1)))) {
        throw new GyreException(
            ErrorCode.LOGIN_FAILED,
            "The server accepted the login without proving that it knows the user. Check that the address is your cluster's.");
      }
    }
  }

  private Scram.Keys keys(String salt, int iterations) {
    if (remembered.size() >= MAX_REMEMBERED) {
      remembered.clear();
    }
    return remembered.computeIfAbsent(
        salt + iterations,
        unused -> new Scram.Keys(password.reveal(), Scram.decode(salt), iterations));
  }
}
