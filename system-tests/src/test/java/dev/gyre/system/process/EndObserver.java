package dev.gyre.system.process;

import dev.gyre.client.Credentials;
import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.ListOffsets;
import dev.gyre.protocol.message.ListOffsets.Offsets;
import dev.gyre.protocol.message.PartitionRef;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Asks one broker for the ends of all partitions, whoever leads them. A client would soon turn away
 * from a deposed leader, and that is the broker most likely to give a stale answer.
 */
final class EndObserver implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(1);

  private final int broker;
  private final Address address;
  private final List<PartitionRef> partitions;
  private final History history;
  private final ClusterLink link;

  EndObserver(Deployment cluster, int broker, List<PartitionRef> partitions, History history) {
    this.broker = broker;
    this.partitions = partitions;
    this.history = history;
    address = Address.parseAll(cluster.address(broker)).get(0);
    link =
        ClusterLink.connect(
            Address.parseAll(cluster.servers()), Credentials.none(), "observer-" + broker);
  }

  void observe() {
    Map<Integer, Long> before = history.committed();
    List<Offsets> answers = ask();
    for (int i = 0; i < answers.size(); i++) {
      if (answers.get(i).failure() == null) {
        history.observedEnd(broker, partitions.get(i).partition(), answers.get(i).end(), before);
      }
    }
  }

  @Override
  public void close() {
    link.close();
  }

  private List<Offsets> ask() {
    var request = new ListOffsets(partitions, ListOffsets.NO_TIME, ListOffsets.TRUE_END);
    try {
      return link.once(
              Deadline.after(TIMEOUT),
              () -> link.connection(address).thenCompose(open -> open.request(request)))
          .offsets();
    } catch (GyreException e) {
      if (e.code().isPassing() || e.code() == ErrorCode.TIMED_OUT) {
        return List.of();
      }
      throw e;
    }
  }
}
