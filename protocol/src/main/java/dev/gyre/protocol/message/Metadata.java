package dev.gyre.protocol.message;

import java.util.List;
import java.util.UUID;

/**
 * The cluster as one broker sees it.
 *
 * @param controllerId -1 while there is none, or the broker cannot reach ZooKeeper
 * @param brokers those that are alive
 */
public record Metadata(
    UUID clusterId, int controllerId, List<BrokerInfo> brokers, List<TopicInfo> topics)
    implements Control {
  public Metadata withoutController() {
    return new Metadata(clusterId, -1, brokers, topics);
  }

  static Metadata read(FieldReader in) {
    return new Metadata(
        in.getUuid(), in.getInt(), in.getList(BrokerInfo::read), in.getList(TopicInfo::read));
  }

  @Override
  public void write(FieldWriter out) {
    out.putUuid(clusterId)
        .putInt(controllerId)
        .putList(brokers, FieldWriter::put)
        .putList(topics, FieldWriter::put);
  }
}
