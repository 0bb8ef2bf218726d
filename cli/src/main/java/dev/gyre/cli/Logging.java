package dev.gyre.cli;

import java.util.List;

/**
 * Sets up slf4j-simple, which reads its properties once, when the first logger is made. So no
 * command class may hold a logger. A property given with {@code -D} wins.
 */
final class Logging {
  private static final List<String> LIBRARIES = List.of("org.apache", "net.openhft", "io.netty");

  private Logging() {}

  static void configure(boolean server, boolean verbose) {
    set("showDateTime", "true");
    set("dateTimeFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX");
    set("showShortLogName", "true");
    set("showThreadName", String.valueOf(verbose));
    if (verbose) {
      set("defaultLogLevel", "debug");
      LIBRARIES.forEach(library -> set("log." + library, "info"));
    } else if (server) {
      set("defaultLogLevel", "info");
      LIBRARIES.forEach(library -> set("log." + library, "warn"));
      // ZooKeeper warns, with a stack trace, of every connection that closes or is retried.
      set("log.org.apache.zookeeper", "error");
      set("log.org.apache.zookeeper.server.persistence.FileTxnLog", "warn");
      // Gyre says in its own words that a session has expired.
      set("log.org.apache.curator.ConnectionState", "error");
      set("log.org.apache.curator.framework.state", "error");
    } else {
      set("defaultLogLevel", "off");
    }
  }

  private static void set(String name, String value) {
    System.getProperties().putIfAbsent("org.slf4j.simpleLogger." + name, value);
  }
}
