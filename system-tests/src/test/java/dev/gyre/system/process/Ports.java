package dev.gyre.system.process;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/**
 * Hands out loopback ports, each once. They lie below the range that systems give to outgoing
 * connections, so a server's port is still free when that server restarts.
 */
public final class Ports {
  private static final int LIMIT = 32_000;
  private static int next = ThreadLocalRandom.current().nextInt(10_000, 30_000);

  private Ports() {}

  public static int free() {
    return freeRun(1);
  }

  /** The first of some consecutive free ports. */
  static synchronized int freeRun(int count) {
    while (next < LIMIT) {
      int first = next;
      next += count;
      if (IntStream.range(first, next).allMatch(Ports::isFree)) {
        return first;
      }
    }
    throw new IllegalStateException("There is no free port below " + LIMIT + ".");
  }

  public static String address(int port) {
    return "127.0.0.1:" + port;
  }

  private static boolean isFree(int port) {
    try (var probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return probe.isBound();
    } catch (IOException taken) {
      return false;
    }
  }
}
