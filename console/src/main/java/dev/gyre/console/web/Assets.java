package dev.gyre.console.web;

import static java.util.Objects.requireNonNull;

import dev.gyre.console.http.Response;
import dev.gyre.console.http.Routes;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The console's files, which are resources beside this class. */
final class Assets {
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html; charset=utf-8",
          "js", "text/javascript; charset=utf-8",
          "css", "text/css; charset=utf-8",
          "svg", "image/svg+xml");

  /** No dot before the extension, so that no other resource can be named. */
  private static final Pattern FILE = Pattern.compile("(?:/[a-z]+){1,2}\\.(html|js|css|svg)");

  private Assets() {}

  static void addTo(Routes routes) {
    routes.addFiles(path -> find(path.equals("/") ? "/index.html" : path));
  }

  private static Optional<Response> find(String path) {
    Matcher file = FILE.matcher(path);
    if (!file.matches()) {
      return Optional.empty();
    }
    try (InputStream in = Assets.class.getResourceAsStream(path.substring(1))) {
      return in == null
          ? Optional.empty()
          : Optional.of(Response.ok(requireNonNull(TYPES.get(file.group(1))), in.readAllBytes()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
