package dev.gyre.system.process;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.List;

/** A cluster that the test's own JVM can reach, whether it runs as processes or as containers. */
public interface Deployment {
  List<Integer> ids();

  /** Where clients reach a broker, as {@code HOST:PORT}. */
  String address(int id);

  Path data(int id);

  String zooKeeper();

  default String servers() {
    return ids().stream().map(this::address).collect(joining(","));
  }

  default List<Integer> othersThan(int id) {
    return ids().stream().filter(other -> other != id).toList();
  }
}
