package dev.gyre.cli.server;

import dev.gyre.cli.shell.CommandException;
import dev.gyre.protocol.Address;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.IntStream;

/** Finds runs of free ports, one port for each broker. No two runs overlap. */
final class DevPorts {
  private static final int MAX_PORT = 65_535;
  private static final int PORTS_SEARCHED = 1_000;

  private final String host;
  private final int count;
  private final Set<Integer> promised = new HashSet<>();

  DevPorts(String host, int count) {
    this.host = host;
    this.count = count;
  }

  static void checkRange(String flag, int first, int count) {
    if (first < 0 || first > MAX_PORT - count + 1) {
      throw CommandException.wrongCall(
          "%s takes 0 to %s, not %s.".formatted(flag, MAX_PORT - count + 1, first));
    }
  }

  /** The port of the broker at this index. A first port of 0 stands for any free ones. */
  static int nth(int first, int index) {
    return first == 0 ? 0 : first + index;
  }

  /** The first port of a run at {@code from} or soon after. */
  int search(int from) {
    return promise(
        IntStream.range(from, from + PORTS_SEARCHED)
            .filter(first -> run(first).allMatch(this::isFree))
            .findFirst()
            // With no port to be had the fault lies elsewhere, and the brokers will name it.
            .orElse(from));
  }

  /** Refuses before any broker has joined the ring, where it would stay. */
  int require(String flag, int first) {
    for (int port : run(first).toArray()) {
      if (!isFree(port)) {
        throw new CommandException(
            "Cannot listen on %s: the port is in use, or not allowed. The brokers need ports %s to %s. Choose another %s, or leave it out."
                .formatted(new Address(host, port), first, first + count - 1, flag));
      }
    }
    return promise(first);
  }

  private int promise(int first) {
    run(first).forEach(promised::add);
    return first;
  }

  private IntStream run(int first) {
    return first == 0 ? IntStream.empty() : IntStream.range(first, first + count);
  }

  private boolean isFree(int port) {
    try (var probe = new ServerSocket()) {
      probe.setReuseAddress(true);
      probe.bind(new InetSocketAddress(host, port));
      return !promised.contains(port);
    } catch (IOException e) {
      return false;
    }
  }
}
