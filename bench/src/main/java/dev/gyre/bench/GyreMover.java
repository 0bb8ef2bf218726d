package dev.gyre.bench;

import static java.util.stream.Collectors.toMap;

import dev.gyre.client.Admin;
import dev.gyre.client.TopicDescription.Partition;
import dev.gyre.protocol.message.RingChange;
import dev.gyre.protocol.message.RingInfo.MemberInfo;
import java.util.List;
import java.util.Map;

/** Gyre is told only which brokers are on the ring, and plans by itself. */
final class GyreMover implements Mover {
  private final Admin admin;
  private List<Integer> members = List.of();
  private String throttle = "";

  GyreMover(String servers) {
    admin = Admin.connect(servers);
  }

  @Override
  public void create(Layout layout) {
    members = admin.ring().members().stream().map(MemberInfo::id).toList();
    order(layout);
    admin.createTopic(layout.topic(), layout.replicas().size(), layout.replicaCount(), Map.of());
  }

  @Override
  public void prepare(Layout from, Layout to, boolean throttled, Map<String, String> settings) {
    members = from.brokers();
    throttle = throttled ? "" : "unlimited";
  }

  @Override
  public void order(Layout to) {
    List<Integer> leaving = members.stream().filter(id -> !to.brokers().contains(id)).toList();
    admin.rebalance(new RingChange(leaving, to.brokers(), Map.of()), throttle);
  }

  @Override
  public boolean hasMoved() {
    var status = admin.rebalanceStatus();
    return !status.planning() && status.moves().isEmpty() && status.adjustments().isEmpty();
  }

  @Override
  public boolean isDone() {
    return admin.rebalanceStatus().isDone();
  }

  @Override
  public Map<Integer, List<Integer>> replicas(String topic) {
    return admin.describeTopic(topic).partitions().stream()
        .collect(toMap(Partition::id, Partition::replicas));
  }

  @Override
  public void close() {
    admin.close();
  }
}
