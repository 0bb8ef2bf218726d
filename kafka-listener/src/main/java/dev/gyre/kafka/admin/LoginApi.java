package dev.gyre.kafka.admin;

import dev.gyre.kafka.wire.Call;
import dev.gyre.kafka.wire.Notices;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;
import org.apache.kafka.common.protocol.Errors;

/**
 * Refuses a second login, and any where the broker is not secured. Java's clients ask even if that
 * is not on offer, and for ever if cut off.
 */
public record LoginApi(Notices notices) {
  public CompletableFuture<SaslHandshakeResponseData> handshake(
      SaslHandshakeRequestData request, Call call) {
    Errors error = Errors.ILLEGAL_SASL_STATE;
    if (call.wire().tls().isEmpty()) {
      notices.refuse(
          call,
          "login",
          "This broker is not secured, and has no logins. Set security.protocol=PLAINTEXT.");
      error = Errors.UNSUPPORTED_SASL_MECHANISM;
    }
    return CompletableFuture.completedFuture(
        new SaslHandshakeResponseData().setErrorCode(error.code()));
  }

  public CompletableFuture<SaslAuthenticateResponseData> authenticate(
      SaslAuthenticateRequestData request, Call call) {
    return CompletableFuture.completedFuture(
        new SaslAuthenticateResponseData()
            .setErrorCode(Errors.ILLEGAL_SASL_STATE.code())
            .setErrorMessage("This connection needs no login."));
  }
}
