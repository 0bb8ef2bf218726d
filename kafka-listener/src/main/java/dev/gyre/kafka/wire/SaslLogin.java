package dev.gyre.kafka.wire;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.access.Caller;
import dev.gyre.broker.access.Logins;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.security.ScramServer;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * One login in Kafka's framing of SASL. It grants no lifetime, so no client logs in again: a
 * connection whose user changes is closed instead.
 */
final class SaslLogin {
  private final Logins logins;
  private Logins.@Nullable Attempt attempt;
  private boolean bare;
  private @Nullable String refusal;

  SaslLogin(Logins logins) {
    this.logins = logins;
  }

  SaslHandshakeResponseData handshake(SaslHandshakeRequestData request, short version) {
    var reply = new SaslHandshakeResponseData().setMechanisms(List.of(ScramServer.MECHANISM));
    if (attempt != null) {
      refusal = "It has begun its login twice.";
      return reply.setErrorCode(Errors.ILLEGAL_SASL_STATE.code());
    }
    if (!request.mechanism().equals(ScramServer.MECHANISM)) {
      refusal = "It has to set sasl.mechanism=" + ScramServer.MECHANISM + ".";
      return reply.setErrorCode(Errors.UNSUPPORTED_SASL_MECHANISM.code());
    }
    attempt = logins.scram();
    bare = version == 0;
    return reply;
  }

  SaslAuthenticateResponseData authenticate(SaslAuthenticateRequestData request) {
    if (attempt == null) {
      return refuse(Errors.ILLEGAL_SASL_STATE, "A login begins with SaslHandshake.");
    }
    try {
      return new SaslAuthenticateResponseData().setAuthBytes(respond(request.authBytes()));
    } catch (GyreException failure) {
      return refuse(Errors.SASL_AUTHENTICATION_FAILED, String.valueOf(failure.getMessage()));
    }
  }

  /** Throws {@link GyreException} if the login fails. */
  byte[] respond(byte[] token) {
    return requireNonNull(attempt).respond(token);
  }

  boolean hasBegun() {
    return attempt != null;
  }

  /** After the oldest handshake each frame is a token, with no header and no room for an error. */
  boolean takesBareTokens() {
    return bare;
  }

  /** Why the last reply has to be the connection's last, if it has. */
  @Nullable String refusal() {
    return refusal;
  }

  Optional<Caller> caller() {
    return Optional.ofNullable(attempt).flatMap(Logins.Attempt::caller);
  }

  /** Who the client claims to be, as a clause for the log. */
  String claim() {
    return attempt == null ? "" : ", as " + attempt;
  }

  private SaslAuthenticateResponseData refuse(Errors error, String reason) {
    refusal = reason;
    return new SaslAuthenticateResponseData().setErrorCode(error.code()).setErrorMessage(reason);
  }
}
