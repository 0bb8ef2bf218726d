package dev.gyre.protocol.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.gyre.protocol.GyreException;
import java.util.List;
import java.util.function.Function;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.auth.callback.UnsupportedCallbackException;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.apache.kafka.common.security.scram.internals.ScramSaslClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScramTest {
  // The example of RFC 7677.
  private static final Secret PENCIL = Secret.of("pencil", "test");
  private static final String CLIENT_NONCE = "rOprNGfwEbeRWgbNEkqO";
  private static final String SERVER_NONCE = "%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0";
  private static final String SALT = "W22ZaJ0SNY7soEsUEjb6gQ==";
  private static final String FIRST = "n,,n=user,r=" + CLIENT_NONCE;
  private static final String CHALLENGE =
      "r=" + CLIENT_NONCE + SERVER_NONCE + ",s=" + SALT + ",i=4096";
  private static final String PROOF =
      "c=biws,r=" + CLIENT_NONCE + SERVER_NONCE + ",p=dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=";
  private static final String SIGNATURE = "v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=";
  private static final ScramVerifier VERIFIER = ScramVerifier.of(PENCIL, Scram.decode(SALT), 4096);

  private final ScramServer server = new ScramServer(user -> VERIFIER, SERVER_NONCE);
  private final ScramClient.Exchange client =
      new ScramClient("user", PENCIL).new Exchange(CLIENT_NONCE);

  @Test
  void bothSidesSayWhatTheRfcSays() {
    assertThat(client.first()).asString(UTF_8).isEqualTo(FIRST);
    assertThat(server.respond(bytes(FIRST))).asString(UTF_8).isEqualTo(CHALLENGE);
    assertThat(server.isComplete()).isFalse();
    assertThat(client.prove(bytes(CHALLENGE))).asString(UTF_8).isEqualTo(PROOF);
    assertThat(server.respond(bytes(PROOF))).asString(UTF_8).isEqualTo(SIGNATURE);
    assertThat(server.isComplete()).isTrue();
    client.verify(bytes(SIGNATURE));
  }

  @Test
  void kafkasClientLogsInWithAnAwkwardNameAndPassword() throws Exception {
    // SASLprep would change both the ligature and the no-break space.
    String password = "\uFB01n\u00A0de siècle, 密码=🔑";
    var kafka =
        new ScramSaslClient(
            ScramMechanism.SCRAM_SHA_256,
            callbacks -> {
              for (Callback callback : callbacks) {
                if (callback instanceof NameCallback name) {
                  name.setName("a,b=2C");
                } else if (callback instanceof PasswordCallback asked) {
                  asked.setPassword(password.toCharArray());
                } else {
                  throw new UnsupportedCallbackException(callback);
                }
              }
            });
    var own = new ScramServer(user -> ScramVerifier.of(Secret.of(password, "test")));
    kafka.evaluateChallenge(
        own.respond(kafka.evaluateChallenge(own.respond(kafka.evaluateChallenge(new byte[0])))));
    assertThat(kafka.isComplete()).isTrue();
    assertThat(own.isComplete()).isTrue();
    assertThat(own.user()).isEqualTo("a,b=2C");
  }

  @Test
  void anUnknownUserLooksLikeAWrongPassword() {
    var secret = Secret.of("the cluster's secret", "test");
    Function<String, ScramVerifier> decoys = ScramVerifier.decoys(secret);
    ScramVerifier real = ScramVerifier.of(Secret.of("another", "test"));

    assertThat(shapeOfFailure(decoys))
        .isEqualTo(shapeOfFailure(user -> real))
        .endsWith("The user name or the password is wrong.");
    assertThat(decoys.apply("ann").salt)
        .as("on another broker, or after a restart")
        .isEqualTo(ScramVerifier.decoys(secret).apply("ann").salt)
        .isNotEqualTo(decoys.apply("bob").salt);
    assertThat(decoys.apply("ann").matches("")).isFalse();
  }

  @Test
  void aServerThatLacksTheVerifierIsFoundOut() {
    client.prove(bytes(CHALLENGE));
    assertThatThrownBy(() -> client.verify(bytes(SIGNATURE.replace("6rri", "7rri"))))
        .hasMessageContaining("without proving");
  }

  @ParameterizedTest
  @CsvSource({"i=4096,i=4095", "i=4096,i=999999999", "r=rOpr,r=other", "s=W22,s=!22"})
  void aClientRefusesABadChallenge(String part, String replacement) {
    assertThatThrownBy(() -> client.prove(bytes(CHALLENGE.replace(part, replacement))))
        .isInstanceOf(GyreException.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "\0user\0pencil",
        "p=tls-unique,,n=user,r=x",
        "n,,m=more,n=user,r=x",
        "n,a=admin,n=user,r=x",
        "n,,n=,r=x"
      })
  void aServerRefusesABadOpeningWithoutRepeatingIt(String message) {
    assertThatThrownBy(() -> server.respond(bytes(message)))
        .isInstanceOf(GyreException.class)
        .hasMessageNotContaining("pencil");
  }

  @Test
  void manyExtensionsAreTakenOrRefusedCleanly() {
    assertThat(server.respond(bytes(FIRST + ",a=".repeat(660)))).isNotEmpty();
    assertThatThrownBy(
            () -> new ScramServer(user -> VERIFIER).respond(bytes(FIRST + ",a=".repeat(100_000))))
        .isInstanceOf(GyreException.class);
  }

  @Test
  void noChangeOfOneByteInAProofLogsInOrFailsUncleanly() {
    // The last two characters of Base64 have bits to spare.
    for (int at = 0; at < PROOF.length() - 2; at++) {
      for (char other : new char[] {',', '=', '\0', '\n', '7', 0xFF}) {
        byte[] changed = bytes(PROOF);
        if (changed[at] != (byte) other) {
          changed[at] = (byte) other;
          var fresh = new ScramServer(user -> VERIFIER, SERVER_NONCE);
          fresh.respond(bytes(FIRST));
          assertThatThrownBy(() -> fresh.respond(changed)).isInstanceOf(GyreException.class);
        }
      }
    }
  }

  @Test
  void aProofCountsOnlyInItsOwnExchange() {
    var later = new ScramServer(user -> VERIFIER);
    later.respond(bytes(FIRST));
    assertThatThrownBy(() -> later.respond(bytes(PROOF))).isInstanceOf(GyreException.class);
    assertThat(later.isComplete()).isFalse();
  }

  @Test
  void anExchangeAllowsOneTry() {
    server.respond(bytes(FIRST));
    assertThatThrownBy(() -> server.respond(bytes(PROOF.replace("dHzb", "eHzb"))))
        .hasMessageContaining("wrong");
    assertThatThrownBy(() -> server.respond(bytes(PROOF))).isInstanceOf(GyreException.class);
    assertThat(server.isComplete()).isFalse();
  }

  @Test
  void aStoredVerifierChecksPlainPasswordsAndStaysOutOfLogs() {
    ScramVerifier read = ScramVerifier.parse(VERIFIER.encode());
    assertThat(read.encode()).startsWith("SCRAM-SHA-256$4096:" + SALT + "$");
    assertThat(read.matches("pencil")).isTrue();
    assertThat(read.matches("Pencil")).isFalse();
    assertThat(read).hasToString("(hidden)");
    for (String bad :
        List.of(
            "pencil", read.encode().replace("4096", "1"), read.encode().replaceAll(".{4}$", ""))) {
      assertThatThrownBy(() -> ScramVerifier.parse(bad))
          .hasMessageStartingWith("A verifier is")
          .hasMessageNotContaining(bad);
    }
  }

  /** The challenge with its random parts blanked, and the refusal. */
  private static String shapeOfFailure(Function<String, ScramVerifier> verifiers) {
    var asked = new ScramServer(verifiers);
    ScramClient.Exchange asking = new ScramClient("user", PENCIL).begin();
    byte[] challenge = asked.respond(asking.first());
    String[] parts = new String(challenge, UTF_8).split(",");
    GyreException refusal =
        catchThrowableOfType(GyreException.class, () -> asked.respond(asking.prove(challenge)));
    return "%d %d %s %s %s"
        .formatted(
            parts[0].length(), parts[1].length(), parts[2], refusal.code(), refusal.getMessage());
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
