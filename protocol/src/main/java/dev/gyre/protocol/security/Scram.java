package dev.gyre.protocol.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * The functions of RFC 5802 with SHA-256, which both sides use. As in Kafka, a password is its
 * UTF-8 bytes, without SASLprep.
 */
final class Scram {
  /** Kafka's clients take these bounds too. The upper one limits the work that a server can ask. */
  static final int MIN_ITERATIONS = 4096;

  static final int MAX_ITERATIONS = 16_384;
  static final int KEY_BYTES = 32;
  static final int MAX_MESSAGE_BYTES = 2048;

  // Parts of patterns.
  static final String NONCE = "[\\p{Graph}&&[^,]]+";
  static final String BASE64 = "[A-Za-z0-9+/]+={0,2}";
  static final String EXTENSIONS = "(?:,[A-Za-z]+=.*?)?";

  private static final SecureRandom RANDOM = new SecureRandom();

  private Scram() {}

  /** What is derived from a password, a salt and an iteration count. */
  static final class Keys {
    final byte[] client;
    final byte[] stored;
    final byte[] server;

    Keys(String password, byte[] salt, int iterations) {
      try {
        var spec = new PBEKeySpec(password.toCharArray(), salt, iterations, KEY_BYTES * Byte.SIZE);
        byte[] salted =
            SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256").generateSecret(spec).getEncoded();
        client = hmac(salted, "Client Key");
        stored = hash(client);
        server = hmac(salted, "Server Key");
      } catch (GeneralSecurityException e) {
        throw new IllegalStateException("This JVM cannot derive keys with PBKDF2", e);
      }
    }
  }

  static byte[] hmac(byte[] key, String text) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key, "HmacSHA256"));
      return mac.doFinal(text.getBytes(UTF_8));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JVM has HmacSHA256", e);
    }
  }

  static byte[] hash(byte[] bytes) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(bytes);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JVM has SHA-256", e);
    }
  }

  static byte[] xor(byte[] a, byte[] b) {
    byte[] result = a.clone();
    for (int i = 0; i < result.length; i++) {
      result[i] ^= b[i];
    }
    return result;
  }

  static byte[] random() {
    byte[] bytes = new byte[KEY_BYTES];
    RANDOM.nextBytes(bytes);
    return bytes;
  }

  static String nonce() {
    return HexFormat.of().formatHex(random());
  }

  static String encode(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }

  static byte[] decode(String text) {
    try {
      return Base64.getDecoder().decode(text);
    } catch (IllegalArgumentException e) {
      throw malformed();
    }
  }

  static Matcher parse(Pattern form, byte[] message) {
    Matcher parts = form.matcher(new String(message, UTF_8));
    if (message.length > MAX_MESSAGE_BYTES || !parts.matches()) {
      throw malformed();
    }
    return parts;
  }

  /** It repeats nothing of the message, which may be a password sent by another mechanism. */
  static GyreException malformed() {
    return new GyreException(
        ErrorCode.LOGIN_FAILED, "A message of the login does not follow SCRAM-SHA-256.");
  }
}
