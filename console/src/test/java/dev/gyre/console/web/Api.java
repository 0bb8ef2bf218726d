package dev.gyre.console.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.List;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Asks one broker's console as its pages do. */
record Api(String url, HttpClient client, @Nullable String login) {
  Api(String url) {
    this(url, HttpClient.newHttpClient(), null);
  }

  HttpResponse<String> fetch(String path) throws Exception {
    var request = HttpRequest.newBuilder(URI.create(url + path));
    if (login != null) {
      request.header(
          "Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
    }
    return client.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  JsonNode get(String route) throws Exception {
    HttpResponse<String> response = fetch("/api/" + route);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return new ObjectMapper().readTree(response.body());
  }

  /** The status, a space, and the text. */
  String refusal(String route) throws Exception {
    HttpResponse<String> response = fetch("/api/" + route);
    return response.statusCode() + " " + response.body();
  }

  /** What a JSON pointer finds in each element. */
  static List<String> column(JsonNode array, String pointer) {
    return StreamSupport.stream(array.spliterator(), false)
        .map(one -> one.at(pointer).asText())
        .toList();
  }
}
