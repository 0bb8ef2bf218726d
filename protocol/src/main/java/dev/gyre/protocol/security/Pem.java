package dev.gyre.protocol.security;

import dev.gyre.protocol.GyreException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The text of a PEM file. Netty's own reader would take half a chain from a file that is being
 * written, and needs BouncyCastle for the keys that cert-manager and older OpenSSL write.
 */
public final class Pem {
  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END \\1-----", Pattern.DOTALL);
  private static final int SEQUENCE = 0x30;
  private static final int OCTET_STRING = 0x04;
  private static final byte[] VERSION_ZERO = {0x02, 0x01, 0x00};

  private final Path file;
  private final String text;

  private Pem(Path file, String text) {
    this.file = file;
    this.text = text;
  }

  /** This and the other methods throw {@link GyreException} with {@code INVALID_SETTING}. */
  public static Pem read(Path file) {
    return new Pem(file, SmallFile.read(file));
  }

  /** One or more, in the file's order. */
  public List<X509Certificate> certificates() {
    List<X509Certificate> found = new ArrayList<>();
    try {
      var factory = CertificateFactory.getInstance("X.509");
      for (MatchResult block : blocks("CERTIFICATE")) {
        found.add(
            (X509Certificate)
                factory.generateCertificate(new ByteArrayInputStream(bytesOf(block))));
      }
    } catch (CertificateException | IllegalArgumentException e) {
      throw unusable("a certificate in it is damaged");
    }
    return found;
  }

  /** The private key, in PKCS #8, PKCS #1 or SEC 1 form, which must be the certificate's. */
  public PrivateKey keyOf(X509Certificate certificate) {
    MatchResult block = blocks("PRIVATE KEY").get(0);
    if (block.group().contains("ENCRYPTED")) {
      throw unusable("the key has a passphrase. `openssl pkey -in FILE -out NEW` removes it");
    }
    PublicKey own = certificate.getPublicKey();
    try {
      byte[] der =
          block.group(1).equals("PRIVATE KEY") ? bytesOf(block) : wrap(bytesOf(block), own);
      PrivateKey key =
          KeyFactory.getInstance(own.getAlgorithm()).generatePrivate(new PKCS8EncodedKeySpec(der));
      requirePair(key, own);
      return key;
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw unusable(
          "it is not the key of the certificate for %s. Give the pair that was made together, with that certificate first in its file"
              .formatted(certificate.getSubjectX500Principal()));
    }
  }

  GyreException unusable(String reason) {
    return SmallFile.unusable(file, reason);
  }

  private List<MatchResult> blocks(String kind) {
    if (BLOCK.matcher(text).replaceAll("").contains("-----")) {
      throw unusable("it is cut short. Copy it again");
    }
    List<MatchResult> found =
        BLOCK.matcher(text).results().filter(block -> block.group(1).endsWith(kind)).toList();
    if (found.isEmpty()) {
      throw unusable(
          "it has no line -----BEGIN " + kind + "-----. Check that it is the right file");
    }
    return found;
  }

  private static byte[] bytesOf(MatchResult block) {
    return Base64.getMimeDecoder().decode(block.group(2));
  }

  private static void requirePair(PrivateKey key, PublicKey own) throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            switch (own.getAlgorithm()) {
              case "RSA" -> "SHA256withRSA";
              case "EC" -> "SHA256withECDSA";
              default -> own.getAlgorithm();
            });
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(own);
    if (!signature.verify(signed)) {
      throw new InvalidKeyException();
    }
  }

  /** PKCS #8 is a bare key behind a version and the algorithm that opens the public key's DER. */
  private static byte[] wrap(byte[] bareKey, PublicKey own) {
    byte[] info = own.getEncoded();
    int start = 2 + (info[1] < 0 ? info[1] & 0x7F : 0);
    byte[] algorithm = Arrays.copyOfRange(info, start, start + 2 + info[start + 1]);
    return der(SEQUENCE, VERSION_ZERO, algorithm, der(OCTET_STRING, bareKey));
  }

  private static byte[] der(int tag, byte[]... parts) {
    int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
    var out = new ByteArrayOutputStream();
    out.write(tag);
    if (length > 0xFF) {
      out.write(0x82);
      out.write(length >> Byte.SIZE);
    } else if (length > 0x7F) {
      out.write(0x81);
    }
    out.write(length);
    Arrays.stream(parts).forEach(out::writeBytes);
    return out.toByteArray();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Pem that && text.equals(that.text);
  }

  @Override
  public int hashCode() {
    return text.length();
  }
}
