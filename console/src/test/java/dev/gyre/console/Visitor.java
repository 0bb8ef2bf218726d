package dev.gyre.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.gyre.protocol.security.Tls;
import dev.gyre.protocol.security.TlsFiles;
import dev.gyre.testsupport.Authority;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Asks one broker's HTTP port. */
public record Visitor(String url, HttpClient client, @Nullable String authorization) {
  public static Visitor plain(String url) {
    return new Visitor(url, builder().build(), null);
  }

  public static Visitor secured(String url, Authority trusted, Authority.@Nullable Pair own) {
    var files =
        own == null
            ? new TlsFiles(null, null, trusted.certificate())
            : new TlsFiles(own.certificate(), own.key(), trusted.certificate());
    try (Tls tls = Tls.forClient(files)) {
      return new Visitor(url, builder().sslContext(tls.context()).build(), null);
    }
  }

  /** It shares its connections with this one. */
  public Visitor as(String user, String password) {
    byte[] pair = (user + ":" + password).getBytes(UTF_8);
    return new Visitor(url, client, "Basic " + Base64.getEncoder().encodeToString(pair));
  }

  public HttpResponse<String> get(String path) {
    var request = HttpRequest.newBuilder(URI.create(url + path));
    if (authorization != null) {
      request.header("Authorization", authorization);
    }
    return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
  }

  public int status(String path) {
    return get(path).statusCode();
  }

  /** The status, a space, and the text. */
  public String says(String path) {
    HttpResponse<String> response = get(path);
    return response.statusCode() + " " + response.body().strip();
  }

  public JsonNode json(String path, int status) throws IOException {
    return new ObjectMapper().readTree(body(path, status));
  }

  public Scrape scrape() {
    return new Scrape(body("/metrics", 200));
  }

  /** A scrape leaves out the lag that a slow broker has not told in time. */
  public Scrape scrapeWithLag() {
    return await()
        .atMost(Duration.ofMinutes(1))
        .pollDelay(Duration.ZERO)
        .until(
            this::scrape,
            scrape ->
                scrape.text().contains("gyre_group_lag")
                    && scrape.of("gyre_metrics_omitted{what=\"lag\"}") == 0);
  }

  private String body(String path, int status) {
    HttpResponse<String> response = get(path);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
    return response.body();
  }

  private static HttpClient.Builder builder() {
    return HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
  }
}
