package dev.gyre.console.web;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gyre.console.Visitor;
import java.io.IOException;
import java.util.List;
import java.util.stream.StreamSupport;

/** Asks one broker's console as its pages do. */
record Api(Visitor http) {
  JsonNode get(String route) throws IOException {
    return http.json("/api/" + route, 200);
  }

  /** The status, a space, and the text. */
  String refusal(String route) {
    return http.says("/api/" + route);
  }

  /** What a JSON pointer finds in each element. */
  static List<String> column(JsonNode array, String pointer) {
    return StreamSupport.stream(array.spliterator(), false)
        .map(one -> one.at(pointer).asText())
        .toList();
  }
}
