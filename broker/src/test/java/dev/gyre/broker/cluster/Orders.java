package dev.gyre.broker.cluster;

import dev.gyre.broker.controller.Standing;
import dev.gyre.protocol.message.MoveInfo;
import dev.gyre.protocol.message.PlanRebalance;
import dev.gyre.protocol.message.RingChange;
import dev.gyre.ring.Reshape;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The real intents, for tests that commit them without a broker. */
public final class Orders {
  private Orders() {}

  /** As {@link Intent#next}. */
  public interface Order {
    List<Write> next(ClusterState state);
  }

  public static Order rebalance(RingChange change, String throttle) {
    return MoveOrders.rebalance(change, throttle, Measurement.NONE, Set.of())::next;
  }

  public static Order byLoad(Measurement measured) {
    return MoveOrders.rebalance(RingChange.BY_LOAD, "", measured, Set.of())::next;
  }

  public static Order rebalance() {
    return rebalance(RingChange.NONE, "");
  }

  public static Order drain(int broker) {
    return rebalance(new RingChange(List.of(broker), List.of(), Map.of()), "");
  }

  public static Order undrain(List<Integer> brokers) {
    return rebalance(new RingChange(List.of(), brokers, Map.of()), "");
  }

  public static Order weigh(int broker, double weight) {
    return rebalance(new RingChange(List.of(), List.of(), Map.of(broker, weight)), "");
  }

  public static Order cancel() {
    return MoveOrders.cancel()::next;
  }

  public static Order resume() {
    return MoveOrders.resume()::next;
  }

  public static Order alterTopic(String name, int replicas, Map<String, String> settings) {
    return Intents.alterTopic(name, replicas, settings)::next;
  }

  public static Order reshape(TopicNode topic, Reshape reshape) {
    return new ReshapeOrder(topic.name(), topic.id(), reshape)::next;
  }

  public static Order alterSettings(Map<String, String> settings) {
    return Intents.alterSettings(settings)::next;
  }

  public static Order recover(String topic, int partition) {
    return new AcceptLoss(topic, List.of(partition), Set.of())::next;
  }

  /** What a dry run shows. */
  public static List<MoveInfo> preview(ClusterState state) {
    return MoveReport.preview(
            new Standing(state, Set.of()), new PlanRebalance(RingChange.NONE), Measurement.NONE)
        .moves();
  }
}
