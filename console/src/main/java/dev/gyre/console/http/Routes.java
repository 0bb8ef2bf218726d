package dev.gyre.console.http;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;

/** What a server answers, by exact path. Thread-safe, so routes can be added while it serves. */
public final class Routes {
  private final Map<String, Route> guarded = new ConcurrentHashMap<>();
  private final Map<String, Supplier<Response>> probes = new ConcurrentHashMap<>();
  private volatile Function<String, Optional<Response>> files = path -> Optional.empty();

  /** Adds a route, which on a secured broker only those reach who have logged in. */
  public Routes add(String path, Route route) {
    guarded.put(path, route);
    return this;
  }

  /** Names where the paths are looked up that have no route. They take a login as routes do. */
  public Routes addFiles(Function<String, Optional<Response>> byPath) {
    files = byPath;
    return this;
  }

  /** Adds an answer for anyone. It must not block, and must tell nothing of topics or users. */
  public Routes addProbe(String path, Supplier<Response> probe) {
    probes.put(path, probe);
    return this;
  }

  Optional<Supplier<Response>> probe(String path) {
    return Optional.ofNullable(probes.get(path));
  }

  Route route(String path) {
    return guarded.getOrDefault(
        path,
        request -> files.apply(path).orElseGet(() -> Response.text(404, "There is no such page.")));
  }
}
