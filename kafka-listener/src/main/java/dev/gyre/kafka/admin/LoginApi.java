package dev.gyre.kafka.admin;

import dev.gyre.kafka.wire.Call;
import dev.gyre.kafka.wire.Notices;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Refuses logins. Java's clients ask even if that is not on offer, and for ever if cut off. */
public record LoginApi(Notices notices) {
  public CompletableFuture<SaslHandshakeResponseData> handshake(
      SaslHandshakeRequestData request, Call call) {
    notices.refuse(call, "login", "Gyre has no logins. Set security.protocol=PLAINTEXT.");
    return CompletableFuture.completedFuture(
        new SaslHandshakeResponseData().setErrorCode(Errors.UNSUPPORTED_SASL_MECHANISM.code()));
  }
}
