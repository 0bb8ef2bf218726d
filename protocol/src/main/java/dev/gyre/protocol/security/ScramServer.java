package dev.gyre.protocol.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.security.MessageDigest;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The server's side of one SCRAM-SHA-256 login: two messages in, and two out. */
public final class ScramServer {
  public static final String MECHANISM = "SCRAM-SHA-256";

  /** The same for a wrong password and an unknown user. */
  private static final String REFUSAL = "The user name or the password is wrong.";

  private static final Pattern FIRST =
      Pattern.compile(
          "(?<header>[ny],(?:a=(?<as>[^,]+))?,)(?<bare>n=(?<user>[^,]+),r=(?<nonce>%s)%s)"
              .formatted(Scram.NONCE, Scram.EXTENSIONS));
  private static final Pattern LAST =
      Pattern.compile(
          "(?<signed>c=(?<header>%1$s),r=(?<nonce>%2$s)%3$s),p=(?<proof>%1$s)"
              .formatted(Scram.BASE64, Scram.NONCE, Scram.EXTENSIONS));

  private record Challenge(
      String user, ScramVerifier verifier, String header, String nonce, String transcript) {}

  private final Function<String, ScramVerifier> verifiers;
  private final String ownNonce;
  private @Nullable Challenge challenge;
  private boolean proofSeen;
  private boolean complete;

  /** For a name that is no user's, the function gives one of {@link ScramVerifier#decoys}. */
  public ScramServer(Function<String, ScramVerifier> verifiers) {
    this(verifiers, Scram.nonce());
  }

  ScramServer(Function<String, ScramVerifier> verifiers, String ownNonce) {
    this.verifiers = verifiers;
    this.ownNonce = ownNonce;
  }

  /**
   * Answers the client's next message. It takes microseconds.
   *
   * @throws GyreException with {@code LOGIN_FAILED}, and a message that the client may be shown
   */
  public byte[] respond(byte[] message) {
    return (challenge == null ? challenge(message) : verify(challenge, message)).getBytes(UTF_8);
  }

  /** Whether the client has proved that it is {@link #user}. */
  public boolean isComplete() {
    return complete;
  }

  /**
   * The name that the client gave, or "" before it has. It is any text until the login is complete.
   */
  public String user() {
    return challenge == null ? "" : challenge.user;
  }

  /** What the client's proof is checked against, which may since have been replaced. */
  public ScramVerifier verifier() {
    return requireNonNull(challenge).verifier;
  }

  private String challenge(byte[] message) {
    Matcher first = Scram.parse(FIRST, message);
    if (first.group("as") != null && !first.group("as").equals(first.group("user"))) {
      throw new GyreException(ErrorCode.LOGIN_FAILED, "A user cannot log in as another.");
    }
    String user = first.group("user").replace("=2C", ",").replace("=3D", "=");
    ScramVerifier verifier = verifiers.apply(user);
    String nonce = first.group("nonce") + ownNonce;
    String reply = "r=" + nonce + ",s=" + Scram.encode(verifier.salt) + ",i=" + verifier.iterations;
    challenge =
        new Challenge(
            user, verifier, first.group("header"), nonce, first.group("bare") + "," + reply);
    return reply;
  }

  private String verify(Challenge sent, byte[] message) {
    if (proofSeen) {
      throw Scram.malformed();
    }
    proofSeen = true;
    Matcher last = Scram.parse(LAST, message);
    byte[] proof = Scram.decode(last.group("proof"));
    // Older versions of librdkafka put their own nonce in front a second time.
    if (!last.group("nonce").endsWith(sent.nonce)
        || !last.group("header").equals(Scram.encode(sent.header.getBytes(UTF_8)))
        || proof.length != Scram.KEY_BYTES) {
      throw Scram.malformed();
    }
    String transcript = sent.transcript + "," + last.group("signed");
    byte[] clientKey = Scram.xor(proof, Scram.hmac(sent.verifier.storedKey, transcript));
    if (!MessageDigest.isEqual(Scram.hash(clientKey), sent.verifier.storedKey)) {
      throw new GyreException(ErrorCode.LOGIN_FAILED, REFUSAL);
    }
    complete = true;
    return "v=" + Scram.encode(Scram.hmac(sent.verifier.serverKey, transcript));
  }
}
