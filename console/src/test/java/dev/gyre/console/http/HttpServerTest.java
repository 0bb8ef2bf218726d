package dev.gyre.console.http;

import static dev.gyre.console.ServedCluster.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.broker.Broker;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.broker.vitals.Door;
import dev.gyre.console.Console;
import dev.gyre.console.ServedCluster;
import dev.gyre.console.Visitor;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HttpServerTest {
  private static final String END = "Host: localhost\r\nConnection: close\r\n\r\n";

  private static ServedCluster cluster;

  private final CompletableFuture<Response> slow = new CompletableFuture<>();
  private final List<Socket> sockets = new ArrayList<>();
  private final Routes routes =
      new Routes()
          .addProbe("/live", () -> Response.text(200, "live"))
          .add("/echo", request -> Response.text(200, request.parameter("q").orElse("nothing")))
          .add("/slow", request -> slow.join());
  private HttpServer server;

  @BeforeAll
  static void startBroker(@TempDir Path root) throws IOException {
    cluster = new ServedCluster(root, 1);
  }

  @AfterAll
  static void stopBroker() {
    cluster.close();
  }

  @AfterEach
  void stopServer() throws IOException {
    slow.complete(Response.text(200, "late"));
    for (Socket socket : sockets) {
      socket.close();
    }
    if (server != null) {
      server.close();
    }
  }

  @Test
  void itAnswersGetAndHeadOnOneConnection() throws IOException {
    serve(Map.of());
    Socket socket = send("HEAD /echo?q=a%20b HTTP/1.1\r\nHost: localhost\r\n\r\n");
    var head = new StringBuilder();
    while (head.indexOf("\r\n\r\n") < 0) {
      head.append((char) socket.getInputStream().read());
    }
    socket.getOutputStream().write(("GET /echo?q=a%20b HTTP/1.1\r\n" + END).getBytes(ISO_8859_1));

    assertThat(head).startsWith("HTTP/1.1 200").contains("content-length: 4");
    assertThat(rest(socket)).startsWith("HTTP/1.1 200").endsWith("\r\n\r\na b\n");
    assertThat(rest(send("GET /live HTTP/1.0\r\n\r\n"))).endsWith("live\n");
  }

  @Test
  void itRefusesAllButPlainReadsOfItselfAndAlwaysSendsItsSecurityHeaders() throws IOException {
    serve(Map.of("http-hosts", "gyre.example", "advertise", "broker.example"));
    Map<String, Integer> statuses =
        Map.ofEntries(
            Map.entry("POST /echo HTTP/1.1\r\n" + END, 405),
            Map.entry("GET /echo HTTP/1.1\r\nContent-Length: 9999999999\r\n" + END, 413),
            Map.entry("GET /echo HTTP/1.1\r\nTransfer-Encoding: chunked\r\n" + END, 413),
            Map.entry("GET /echo HTTP/1.1\r\nContent-Length: few\r\n" + END, 400),
            Map.entry("GET /" + "a".repeat(8200), 414),
            Map.entry("GET / HTTP/1.1\r\nCookie: " + "a".repeat(16400), 431),
            Map.entry("hello\r\n\r\n", 400),
            Map.entry("GET /echo?q=%zz HTTP/1.1\r\n" + END, 400),
            Map.entry("GET http://other.example/echo HTTP/1.1\r\n" + END, 400),
            Map.entry("GET /echo HTTP/1.1\r\n\r\n", 400),
            Map.entry("GET /echo HTTP/1.1\r\nHost: other.example\r\n" + END, 400),
            Map.entry("GET /live HTTP/1.1\r\nHost: other.example\r\n\r\n", 403),
            Map.entry("GET /echo HTTP/1.0\r\nHost: other.example\r\n\r\n", 403),
            Map.entry("GET /echo HTTP/1.0\r\nHost: gyre.example\r\n\r\n", 200),
            Map.entry("GET /echo HTTP/1.0\r\nHost: broker.example:80\r\n\r\n", 200),
            Map.entry("GET /../echo HTTP/1.1\r\n" + END, 404));

    for (var expected : statuses.entrySet()) {
      assertThat(rest(send(expected.getKey())))
          .as("%.60s", expected.getKey())
          .startsWith("HTTP/1.1 " + expected.getValue())
          .contains("content-security-policy: default-src 'none';", "nosniff", "no-store");
    }
  }

  @Test
  void aFailureHasTheStatusOfItsCodeAndAFaultTellsNothing() {
    routes.add("/unknown", request -> fail(new GyreException(ErrorCode.UNKNOWN_TOPIC, "No <b>.")));
    routes.add("/fault", request -> fail(new IllegalStateException("an inner detail")));
    Visitor visitor = serve(Map.of());

    assertThat(visitor.says("/unknown")).isEqualTo("404 No <b>.");
    assertThat(visitor.get("/unknown").headers().firstValue("content-type"))
        .contains("text/plain; charset=utf-8");
    assertThat(visitor.says("/fault")).startsWith("500").doesNotContain("detail");
  }

  @Test
  void aPipelinedRequestIsNeverAnsweredOutOfTurn() throws IOException {
    serve(Map.of());
    String more = " HTTP/1.1\r\nHost: localhost\r\n\r\n";

    assertThat(rest(send("GET /echo?q=first" + more + "GET /live" + more)))
        .containsOnlyOnce("HTTP/1.1")
        .contains("connection: close")
        .endsWith("first\n");
  }

  @Test
  void aConnectionThatIsSilentOrTricklesIsClosed() throws IOException {
    serve(Map.of("stall-timeout", "100ms"));
    Socket trickling = send("GET /");

    assertThatThrownBy(
            () -> {
              for (int i = 0; i < 4000; i++) {
                trickling.getOutputStream().write('a');
                Thread.sleep(10);
              }
            })
        .isInstanceOf(SocketException.class);
    assertThat(rest(send(""))).isEmpty();
  }

  @Test
  void idleConnectionsGiveWayToAProbe() throws IOException {
    Visitor visitor = serve(Map.of("stall-timeout", "1h"));
    for (int i = 0; i < HttpServer.MAX_CONNECTIONS; i++) {
      send("");
    }
    var open = cluster.broker(1).instruments().vitals().connections();
    eventually(() -> assertThat(open.of(Door.HTTP)).isEqualTo(HttpServer.MAX_CONNECTIONS));

    assertThat(visitor.says("/live")).isEqualTo("200 live");
    assertThat(rest(sockets.get(0))).isEmpty();
    assertThat(open.of(Door.HTTP)).isEqualTo(HttpServer.MAX_CONNECTIONS);
  }

  @Test
  void whileRoutesAreStuckTheirQueueIsBoundedAndProbesAreAnswered() throws IOException {
    Visitor visitor = serve(Map.of());
    for (int i = 0; i < 100; i++) {
      send("GET /slow HTTP/1.1\r\n" + END);
    }
    eventually(() -> assertThat(answered()).hasSize(100 - 4 - 64));

    assertThat(rest(answered().findAny().orElseThrow())).contains("503", "Too many requests");
    assertThat(visitor.says("/live")).isEqualTo("200 live");
  }

  @Test
  void aBrokerIsLiveButNotReadyWhileItStartsAndItsPortClosesIfThatFails() throws IOException {
    int port;
    try (var free = listen(0)) {
      port = free.getLocalPort();
    }
    Visitor visitor = Visitor.plain("http://127.0.0.1:" + port);
    var seen = new ArrayList<String>();

    assertThatThrownBy(
            () ->
                Console.start(
                    cluster.settings(2, Map.of("http-port", "" + port)),
                    () -> {
                      Stream.of("/live", "/ready", "/metrics")
                          .map(visitor::says)
                          .forEach(seen::add);
                      throw new GyreException(ErrorCode.STORAGE_FAILED, "No disk.");
                    }))
        .hasMessage("No disk.");
    assertThat(seen)
        .containsExactly(
            "200 live", "503 Not ready. It is starting.", "503 The broker is starting.");
    listen(port).close();
  }

  @Test
  void aChosenPortThatIsTakenIsAnErrorAndTheUsualOneIsNot() {
    int taken = URI.create(cluster.url(1)).getPort();
    BrokerSettings chosen = cluster.settings(2, Map.of("http-port", "" + taken));
    BrokerSettings usual = cluster.settings(2, Map.of("http-port", "auto"));

    assertThatThrownBy(() -> Console.start(chosen, () -> Broker.start(chosen)))
        .hasMessageContainingAll(":" + taken, "--http-port");
    assertThat(chosen.data()).doesNotExist();
    try (var one = new HttpServer(usual, routes);
        var other = new HttpServer(usual, routes)) {
      assertThat(one.port()).isNotEqualTo(other.port());
    }
  }

  private Visitor serve(Map<String, String> settings) {
    server = new HttpServer(cluster.settings(1, settings), routes);
    server.open(cluster.broker(1));
    return Visitor.plain("http://127.0.0.1:" + server.port());
  }

  private Socket send(String text) throws IOException {
    var socket = new Socket(InetAddress.getLoopbackAddress(), server.port());
    sockets.add(socket);
    socket.setSoTimeout(60_000);
    socket.getOutputStream().write(text.getBytes(ISO_8859_1));
    return socket;
  }

  private Stream<Socket> answered() throws IOException {
    var answered = Stream.<Socket>builder();
    for (Socket socket : sockets) {
      if (socket.getInputStream().available() > 0) {
        answered.add(socket);
      }
    }
    return answered.build();
  }

  private static String rest(Socket socket) throws IOException {
    return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
  }

  private static ServerSocket listen(int port) throws IOException {
    return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
  }

  private static Response fail(RuntimeException failure) {
    throw failure;
  }
}
