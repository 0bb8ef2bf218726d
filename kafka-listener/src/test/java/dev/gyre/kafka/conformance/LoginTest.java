package dev.gyre.kafka.conformance;

import static dev.gyre.kafka.conformance.Requests.batch;
import static dev.gyre.kafka.conformance.Requests.metadata;
import static dev.gyre.kafka.conformance.Requests.produce;
import static dev.gyre.kafka.conformance.SecuredServer.PASSWORD;
import static dev.gyre.kafka.conformance.SecuredServer.logIn;
import static dev.gyre.kafka.conformance.SecuredServer.scram;
import static dev.gyre.kafka.conformance.SecuredServer.shakeHands;
import static dev.gyre.kafka.conformance.SecuredServer.token;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.access.Logins;
import dev.gyre.protocol.message.Resource;
import dev.gyre.protocol.message.Right;
import dev.gyre.protocol.security.ScramClient;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("long")
class LoginTest {
  private static SecuredServer secured;
  private static String user;

  @BeforeAll
  static void start(@TempDir Path root) throws Exception {
    // So that no hang-up here can be the deadline's.
    secured = new SecuredServer(root, Map.of("login-timeout", "10m", "stall-timeout", "10m"));
    user = secured.newUser();
    secured.admin.createTopic("own", 1);
    secured.admin.users().grant(user, Resource.topic("own"), Right.WRITE);
  }

  @AfterAll
  static void stop() throws Exception {
    secured.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void logsInWithEachVersionOnce(int version) throws IOException {
    try (Line line = secured.connect()) {
      assertThat(logIn(line, user, PASSWORD, version).errorCode()).isZero();
      assertThat(shakeHands(line, 1).errorCode()).isEqualTo(Errors.ILLEGAL_SASL_STATE.code());
      assertThat(seesOwnTopic(line)).isTrue();
    }
  }

  @Test
  void onlyRefusedLoginsAreCountedAsSuch() throws IOException {
    Logins logins = secured.server.broker.access().logins();
    long before = logins.refusals();

    secured.logIn(user).close();
    assertThat(logins.refusals()).isEqualTo(before);

    try (Line line = secured.connect()) {
      logIn(line, user, "wrong", 2);
    }
    assertThat(logins.refusals()).isEqualTo(before + 1);
  }

  @Test
  void theOldestHandshakeIsFollowedByBareTokens() throws IOException {
    try (Line line = secured.connect()) {
      assertThat(shakeHands(line, 0).errorCode()).isZero();
      ScramClient.Exchange scram = scram(user, PASSWORD);
      line.writeFrame(scram.first());
      line.writeFrame(scram.prove(line.readFrame()));
      scram.verify(line.readFrame());
      assertThat(seesOwnTopic(line)).isTrue();
    }
    try (Line line = secured.connect()) {
      shakeHands(line, 0);
      ScramClient.Exchange scram = scram(user, "wrong");
      line.writeFrame(scram.first());
      line.writeFrame(scram.prove(line.readFrame()));
      assertThat(line.isHungUp()).isTrue();
    }
  }

  @Test
  void aWrongPasswordAndAnUnknownUserAreRefusedAlike() throws IOException {
    try (Line known = secured.connect();
        Line unknown = secured.connect()) {
      SaslAuthenticateResponseData refusal = logIn(known, user, "wrong", 2);
      assertThat(refusal.errorCode()).isEqualTo(Errors.SASL_AUTHENTICATION_FAILED.code());
      assertThat(logIn(unknown, "nobody", PASSWORD, 2)).isEqualTo(refusal);
      assertThat(known.isHungUp()).isTrue();
      assertThat(unknown.isHungUp()).isTrue();
    }
  }

  @Test
  void refusesAnotherMechanismAndStepsOutOfOrder() throws IOException {
    try (Line line = secured.connect()) {
      SaslHandshakeResponseData reply =
          line.ask(new SaslHandshakeRequestData().setMechanism("PLAIN"), 1);
      assertThat(reply.errorCode()).isEqualTo(Errors.UNSUPPORTED_SASL_MECHANISM.code());
      assertThat(reply.mechanisms()).containsExactly("SCRAM-SHA-256");
      assertThat(line.isHungUp()).isTrue();
    }
    try (Line line = secured.connect()) {
      SaslAuthenticateResponseData reply = line.ask(token(scram(user, PASSWORD).first()), 2);
      assertThat(reply.errorCode()).isEqualTo(Errors.ILLEGAL_SASL_STATE.code());
      assertThat(line.isHungUp()).isTrue();
    }
    try (Line line = secured.connectWithCertificateOf(user)) {
      shakeHands(line, 1);
      line.ask(token(scram("admin", "wrong").first()), 2);
      line.send(metadata("own"), 12);
      assertThat(line.isHungUp()).isTrue();
    }
  }

  @Test
  void aStrangerIsToldTheVersionsAndNothingElse() throws IOException {
    ApiVersionsResponseData offer;
    try (Line line = secured.connect()) {
      line.send(new ApiVersionsRequestData(), 99, 0);
      assertThat(line.<ApiVersionsResponseData>receive(0).errorCode())
          .isEqualTo(Errors.UNSUPPORTED_VERSION.code());
      offer = line.ask(new ApiVersionsRequestData(), 0);
      logIn(line, user, PASSWORD, 2);
      assertThat(line.<ApiVersionsResponseData>ask(new ApiVersionsRequestData(), 0))
          .isEqualTo(offer);
    }
    for (var api : offer.apiKeys()) {
      ApiKeys key = ApiKeys.forId(api.apiKey());
      if (key != ApiKeys.API_VERSIONS && !key.name.startsWith("Sasl")) {
        try (Line line = secured.connect()) {
          line.send(key.messageType.newRequest(), api.maxVersion());
          assertThat(line.isHungUp()).as(key.name).isTrue();
        }
      }
    }
  }

  @Test
  void onlyAUserMayAskForTheVersionsAgainAndAgain() throws IOException {
    try (Line stranger = secured.connect();
        Line known = secured.connectWithCertificateOf(user)) {
      for (int i = 0; i < 16; i++) {
        stranger.ask(new ApiVersionsRequestData(), 0);
        known.ask(new ApiVersionsRequestData(), 0);
      }
      stranger.send(new ApiVersionsRequestData(), 0);
      assertThat(stranger.isHungUp()).isTrue();
      known.ask(new ApiVersionsRequestData(), 0);
      assertThat(seesOwnTopic(known)).isTrue();
    }
  }

  @Test
  void aStrangerMayNotBeginALargeFrame() throws IOException {
    try (Line line = secured.connect()) {
      line.write(ByteBuffer.allocate(Integer.BYTES).putInt(4097).array());
      assertThat(line.isHungUp()).isTrue();
    }
  }

  @Test
  void aCertificateLogsItsUserInForAFirstRequestOfAnySize() throws IOException {
    try (Line line = secured.connectWithCertificateOf(user)) {
      ProduceResponseData reply = line.ask(produce("own", 0, batch("x".repeat(100_000))), 11);
      assertThat(reply.responses().iterator().next().partitionResponses().get(0).errorCode())
          .isZero();
    }
  }

  @Test
  void aLoginBySaslCountsInPlaceOfTheCertificate() throws IOException {
    try (Line line = secured.connectWithCertificateOf(user)) {
      logIn(line, secured.newUser(), PASSWORD, 2);
      assertThat(seesOwnTopic(line)).isFalse();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"nobody", "admin"})
  void aCertificateForNoStoredUserIsNoLogin(String name) throws IOException {
    try (Line line = secured.connectWithCertificateOf(name)) {
      line.send(metadata("own"), 12);
      assertThat(line.isHungUp()).isTrue();
    }
  }

  @Test
  void theDeadlineEndsAStrangersConnectionAndNotAnIdleUsers(@TempDir Path root) throws Exception {
    try (var strict = new SecuredServer(root, Map.of("login-timeout", "4s"));
        Line idle = strict.connectWithCertificateOf(strict.newUser());
        Line stranger = strict.connect()) {
      idle.ask(new ApiVersionsRequestData(), 0);
      stranger.ask(new ApiVersionsRequestData(), 0);
      assertThat(stranger.isHungUp()).isTrue();
      assertThat(idle.<MetadataResponseData>ask(metadata(), 12).brokers()).hasSize(1);
    }
  }

  @Test
  void aChangedPasswordOrADeletedUserEndsOpenConnections() throws IOException {
    String changed = secured.newUser();
    String deleted = secured.newUser();
    try (Line one = secured.logIn(changed);
        Line other = secured.connectWithCertificateOf(deleted)) {
      other.ask(metadata(), 12);
      secured.admin.users().setPassword(changed, "another-password");
      secured.admin.users().delete(deleted);
      assertThat(one.isHungUp()).isTrue();
      assertThat(other.isHungUp()).isTrue();
    }
  }

  private static boolean seesOwnTopic(Line line) throws IOException {
    return line.<MetadataResponseData>ask(metadata("own"), 12).topics().find("own").errorCode()
        == 0;
  }
}
