package dev.gyre.broker.simulation;

import dev.gyre.broker.replication.Downlink;
import dev.gyre.broker.replication.Uplink;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.FromFollower;
import dev.gyre.protocol.message.FromLeader;
import dev.gyre.protocol.message.PartitionRef;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The brokers' ports, and the connections that followers open to them. */
public final class FakeNetwork {
  /** What listens on a port. */
  public interface Server {
    void onMessage(Downlink from, FromFollower message);

    void onClosed(Downlink link);

    /** As {@link FakeLogs#read}. */
    List<RecordBatch> read(PartitionRef partition, long from, long to);
  }

  /** Hears what becomes of one dial. The last that it hears is {@link #onClosed}. */
  public interface Caller {
    void onOpened(Uplink link);

    void onMessage(Uplink from, FromLeader message);

    void onBatches(long stream, List<RecordBatch> batches);

    void onClosed(boolean refused);
  }

  final Wires wires;

  /** How long the calling end puts up with a connection that has gone silent. */
  final long patience;

  private final Server[] servers = new Server[Wires.HOSTS];
  private final boolean[] silent = new boolean[Wires.HOSTS];
  private final int[][] rejections = new int[Wires.HOSTS][Wires.HOSTS];
  private final List<FakeLink> links = new ArrayList<>();

  /** How likely a read for a push is to fail, which ends the push. */
  double readFailureChance;

  long messages;

  /** How often a paced push has had to wait. */
  long holdUps;

  /** By host, the bytes of batches that it has sent and that were sent to it. */
  final long[] sentBytes = new long[Wires.HOSTS];

  final long[] receivedBytes = new long[Wires.HOSTS];

  public FakeNetwork(Wires wires, long patience) {
    this.wires = wires;
    this.patience = patience;
  }

  /** The port neither refuses nor answers, as while a broker starts. */
  public void bind(int host) {
    silent[host] = true;
  }

  public void serve(int host, Server server) {
    servers[host] = server;
    silent[host] = false;
  }

  /** The process is gone: its connections are reset, and its port refuses. */
  public void kill(int host) {
    servers[host] = null;
    silent[host] = false;
    linksWhere(link -> link.touches(host)).forEach(link -> link.sever(0));
  }

  /** The host is gone, and tells nobody. */
  public void powerOff(int host) {
    servers[host] = null;
    silent[host] = true;
    linksWhere(link -> link.touches(host)).forEach(link -> link.sever(patience));
  }

  /** Returns what hangs up. */
  public Runnable dial(int from, int to, Caller caller) {
    var link = new FakeLink(this, from, to, caller);
    links.add(link);
    wires.clock.after(
        wires.latency.next(),
        () -> {
          if (!wires.joins(from, to) || silent[to]) {
            wires.clock.after(wires.dice.upTo(patience / 4), () -> link.fail(false));
          } else if (servers[to] == null || rejections[from][to] > 0) {
            link.fail(true);
          } else {
            link.accept(servers[to]);
          }
        });
    return link::hangUp;
  }

  /** Breaks the connections from one host to another. Each end finds out in its own time. */
  public void reset(int from, int to) {
    linksWhere(link -> link.from == from && link.to == to)
        .forEach(link -> link.sever(wires.dice.spread(1, patience)));
  }

  /** Refuses connections to a port that is alive, as a firewall can. Returns what ends that. */
  Runnable reject(int from, int to) {
    rejections[from][to]++;
    reset(from, to);
    return () -> rejections[from][to]--;
  }

  /** Cuts one direction of a path. Returns what mends it. */
  Runnable cut(int from, int to) {
    wires.cut(from, to);
    for (FakeLink link : linksWhere(link -> link.touches(from) && link.touches(to))) {
      wires.clock.after(
          patience,
          () -> {
            if (!wires.joins(from, to)) {
              link.hangUp();
            }
          });
    }
    return () -> wires.mend(from, to);
  }

  void forget(FakeLink link) {
    links.remove(link);
  }

  private List<FakeLink> linksWhere(Predicate<FakeLink> condition) {
    return links.stream().filter(condition).toList();
  }
}
