package dev.gyre.console.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.gyre.broker.access.Access;
import dev.gyre.broker.access.Caller;
import dev.gyre.broker.notice.ClientLog;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.security.Tls;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * Finds out who a request is from: by HTTP Basic if it has that, else by its certificate. It never
 * blocks. A password is slow to check by design, so one thread does that, and a good one is
 * remembered. A flood of guesses then costs one core, and shuts out nobody who has logged in.
 */
final class Doorman implements AutoCloseable {
  private static final ClientLog LOG = new ClientLog(Doorman.class);
  private static final Pattern BASIC = Pattern.compile("(?i)Basic +([A-Z0-9+/]+={0,2})");
  private static final int MAX_WAITING = 32;
  private static final int MAX_REMEMBERED = 1_000;

  private final Access access;
  private final Lane checker = new Lane("gyre-http-login", 1, MAX_WAITING);

  /** By the digest of the header, so that no password stays in memory. */
  private final Map<ByteBuffer, Caller> remembered = new ConcurrentHashMap<>();

  Doorman(Access access) {
    this.access = access;
  }

  /** Fails with {@code LOGIN_FAILED}, or with {@code UNAVAILABLE} if too many are waiting. */
  CompletableFuture<Caller> identify(
      @Nullable String authorization, Optional<SSLSession> tls, SocketAddress from) {
    if (!access.isSecured()) {
      return completedFuture(Caller.ANYONE);
    } else if (authorization != null) {
      return recall(authorization)
          .map(CompletableFuture::completedFuture)
          .orElseGet(() -> checker.run(() -> byPassword(authorization, from)));
    }
    // A browser sends its password only after a refusal, so this one is nothing to count or log.
    return tls.filter(session -> Tls.nameOf(session).isPresent())
        .map(session -> completedFuture(session).thenApply(shown -> byCertificate(shown, from)))
        .orElseGet(
            () ->
                CompletableFuture.failedFuture(
                    refusal("Log in with a user name and password, or a client certificate.")));
  }

  @Override
  public void close() {
    checker.close();
  }

  private Optional<Caller> recall(String authorization) {
    return Optional.ofNullable(remembered.get(digest(authorization))).filter(this::isCurrent);
  }

  /** A login is void once its user is deleted, or has another password. */
  private boolean isCurrent(Caller caller) {
    return access.account(caller.name()).filter(now -> now.caller().equals(caller)).isPresent();
  }

  private Caller byPassword(String authorization, SocketAddress from) {
    // A page's requests come together, and the first has done the work for all.
    Optional<Caller> known = recall(authorization);
    if (known.isPresent()) {
      return known.get();
    }
    String[] pair = decode(authorization).split(":", 2);
    if (pair.length < 2) {
      throw refusal("The Authorization header is not HTTP Basic with a user name and password.");
    }
    Caller caller = access.logins().byPassword(pair[0], pair[1]).orElse(null);
    if (caller == null) {
      // A name that is nobody's may be a password in the wrong field.
      LOG.info(
          "Refused an HTTP login from {}, as {}.",
          from,
          access.account(pair[0]).map(user -> user.caller().toString()).orElse("an unknown user"));
      throw refusal("The user name or the password is wrong.");
    }
    if (remembered.size() >= MAX_REMEMBERED) {
      remembered.clear();
    }
    remembered.put(digest(authorization), caller);
    return caller;
  }

  private Caller byCertificate(SSLSession session, SocketAddress from) {
    try {
      return access.logins().byCertificate(session);
    } catch (GyreException refusal) {
      LOG.info("Refused an HTTP login from {}. {}", from, refusal.getMessage());
      throw refusal;
    }
  }

  /** Empty if it is not Basic. */
  private static String decode(String authorization) {
    Matcher basic = BASIC.matcher(authorization);
    try {
      return basic.matches() ? new String(Base64.getDecoder().decode(basic.group(1)), UTF_8) : "";
    } catch (IllegalArgumentException e) {
      return "";
    }
  }

  private static ByteBuffer digest(String text) {
    try {
      return ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-256", e);
    }
  }

  private static GyreException refusal(String reason) {
    return new GyreException(ErrorCode.LOGIN_FAILED, reason);
  }
}
