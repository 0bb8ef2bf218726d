package dev.gyre.console.http;

import static io.netty.handler.codec.http.HttpHeaderNames.AUTHORIZATION;
import static io.netty.handler.codec.http.HttpHeaderNames.HOST;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.gyre.broker.access.Access;
import dev.gyre.broker.notice.ClientLog;
import dev.gyre.client.net.Deadline;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** Takes a request through the checks and the login to its route. It never blocks. */
final class Dispatcher implements AutoCloseable {
  static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(10);

  private static final ClientLog LOG = new ClientLog(Dispatcher.class);

  private final HostNames hosts;
  private final Routes routes;
  private final boolean secured;
  private final Lane probes = new Lane("gyre-http-probe", 1, HttpServer.MAX_CONNECTIONS);
  private final Lane workers = new Lane("gyre-http-route", 4, 64);

  /**
   * The console's questions can wait seconds for a sick cluster, just when a scrape matters most.
   */
  private final Lane inquiries = new Lane("gyre-http-api", 8, 64);

  /** Null until the broker has started. */
  private volatile @Nullable Doorman doorman;

  Dispatcher(HostNames hosts, Routes routes, boolean secured) {
    this.hosts = hosts;
    this.routes = routes;
    this.secured = secured;
  }

  void open(Access access) {
    doorman = new Doorman(access);
  }

  /** The answer to what is not a plain read from this server, after which it hangs up. */
  Optional<Response> refusal(HttpRequest request, Optional<SSLSession> tls) {
    Throwable fault = request.decoderResult().cause();
    List<String> host = request.headers().getAll(HOST);
    if (secured && tls.isEmpty()) {
      return refuse(400, "This broker is secured, and speaks TLS only. Use https://.");
    } else if (fault instanceof TooLongHttpLineException) {
      return refuse(414, "The address is too long.");
    } else if (fault instanceof TooLongHttpHeaderException) {
      return refuse(431, "The headers are too long.");
    } else if (fault != null || !request.uri().startsWith("/")) {
      return refuse(400, "This is not an HTTP request for a path.");
    } else if (!List.of(HttpMethod.GET, HttpMethod.HEAD).contains(request.method())) {
      return refuse(405, "This port is read-only. It takes GET and HEAD.");
    } else if (HttpUtil.isTransferEncodingChunked(request)
        || HttpUtil.getContentLength(request, 0L) != 0) {
      return refuse(413, "A request cannot have a body.");
    } else if (host.isEmpty() && request.protocolVersion().equals(HttpVersion.HTTP_1_0)) {
      // Some load balancers probe like this, and no browser does.
      return Optional.empty();
    } else if (host.size() != 1) {
      return refuse(400, "A request needs one Host header.");
    } else if (!hosts.allows(host.get(0))) {
      return refuse(
          403, "The broker does not answer to this host name. Add the name to its http-hosts.");
    }
    return Optional.empty();
  }

  /** It never fails. */
  CompletableFuture<Response> answer(
      HttpRequest request, Optional<SSLSession> tls, SocketAddress from) {
    String path;
    Map<String, List<String>> query;
    try {
      var target = QueryStringDecoder.builder().semicolonIsNormalChar(true).build(request.uri());
      path = target.path();
      query = target.parameters();
    } catch (IllegalArgumentException e) {
      return completedFuture(Response.text(400, "The address has a bad % escape."));
    }
    Optional<Supplier<Response>> probe = routes.probe(path);
    Doorman login = doorman;
    if (probe.isPresent()) {
      return probes.run(probe.get()).exceptionally(Dispatcher::explain);
    } else if (login == null) {
      return completedFuture(Response.text(503, "The broker is starting."));
    }
    Deadline deadline = Deadline.after(ANSWER_TIMEOUT);
    Lane lane = path.startsWith("/api/") ? inquiries : workers;
    return login
        .identify(request.headers().get(AUTHORIZATION), tls, from)
        .thenCompose(
            caller ->
                lane.run(() -> follow(routes.route(path), new Request(caller, query, deadline))))
        .exceptionally(Dispatcher::explain);
  }

  @Override
  public void close() {
    Optional.ofNullable(doorman).ifPresent(Doorman::close);
    probes.close();
    workers.close();
    inquiries.close();
  }

  private static Response follow(Route route, Request request) {
    return request.deadline().remainingNanos() > 0
        ? route.answer(request)
        : Response.text(503, "The request waited too long for its turn. Try again shortly.");
  }

  private static Response explain(Throwable failure) {
    GyreException cause = GyreException.from(failure);
    if (cause.code() == ErrorCode.INTERNAL) {
      LOG.error("Cannot answer an HTTP request.", cause);
    }
    return Response.of(cause);
  }

  private static Optional<Response> refuse(int status, String reason) {
    return Optional.of(Response.text(status, reason));
  }
}
