package dev.gyre.protocol;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** A host and a port. The name is resolved anew for each connection. */
public record Address(String host, int port) {
  public static final int DEFAULT_PORT = 7400;

  private static final Pattern FORM =
      Pattern.compile("(?:\\[([\\w:.%]+)]|([\\w.-]+))(?::(\\d{1,5}))?");

  /**
   * Reads {@code HOST}, {@code HOST:PORT} or {@code [IPV6]:PORT}.
   *
   * @throws IllegalArgumentException if the text is none of these
   */
  public static Address parse(String text, int defaultPort) {
    var parts = FORM.matcher(text.strip());
    if (parts.matches()) {
      int port = parts.group(3) == null ? defaultPort : Integer.parseInt(parts.group(3));
      if (port >= 1 && port <= 0xFFFF) {
        return new Address(parts.group(parts.group(1) == null ? 2 : 1), port);
      }
    }
    throw new IllegalArgumentException(
        "'"
            + text
            + "' is not an address. Write HOST:PORT, such as 127.0.0.1:"
            + DEFAULT_PORT
            + ".");
  }

  /** Reads addresses with commas between them. */
  public static List<Address> parseAll(String text) {
    return Arrays.stream(text.split(",", -1)).map(one -> parse(one, DEFAULT_PORT)).toList();
  }

  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
