package dev.gyre.client.net;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.protocol.Address;
import dev.gyre.protocol.message.BrokerInfo;
import dev.gyre.protocol.message.Metadata;
import dev.gyre.protocol.message.PartitionInfo;
import dev.gyre.protocol.message.TopicInfo;
import dev.gyre.ring.Lineage;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class RouteTest {
  private static final UUID ID = new UUID(1, 1);
  private static final Address ONE = new Address("old", 1);
  private static final Address TWO = new Address("old", 2);

  @Test
  void eachPartitionTakesTheHigherEpoch() {
    Route merged =
        route("old", led(0, 2, 5), led(1, 1, 3)).merge(route("old", led(0, 1, 4), led(1, 2, 4)));

    assertThat(merged.owners()).isEqualTo(Map.of(0, TWO, 1, TWO));
    assertThat(merged.epochSum()).isEqualTo(5 + 4 + 2);
  }

  @Test
  void aLaggingBrokerDoesNotBringAnOldAddressBack() {
    Route merged = route("new", led(0, 1, 5)).merge(route("old", led(0, 1, 4)));

    assertThat(merged.owner(0)).isEqualTo(new Address("new", 1));
  }

  @Test
  void aLeaderThatLostOnlyItsSessionStaysTheOwner() {
    Route expired = route("old", led(0, 1, 5)).merge(route("old", offline(0, 5)));

    assertThat(expired.owner(0)).isEqualTo(ONE);
    assertThat(expired.isOnline(0)).isFalse();
    assertThat(expired.explain(0, "Refused.")).isEqualTo("Refused. It waits.");
    assertThat(expired.merge(route("old", led(0, 1, 5))).isOnline(0)).isTrue();
  }

  @Test
  void aPartitionLeavesABrokerOnlyForAnother() {
    Route leaderless = route("old", led(0, 1, 5)).merge(route("old", offline(0, 6)));

    assertThat(leaderless.owner(0)).isNull();
    assertThat(leaderless.hasLeft(0, ONE)).isFalse();
    assertThat(leaderless.merge(route("old", led(0, 1, 5))).owner(0)).isNull();
    assertThat(leaderless.merge(route("old", led(0, 2, 6))).hasLeft(0, ONE)).isTrue();
  }

  @Test
  void addedPartitionsAreTakenUpAndOutlastALaggingBroker() {
    Route before = route("old", led(0, 1, 5));
    Route grown = before.merge(route("old", led(0, 1, 5), led(1, 2, 1), offline(2, 1)));

    assertThat(grown.partitionIds()).containsExactly(0, 1, 2);
    assertThat(grown.owners()).isEqualTo(Map.of(0, ONE, 1, TWO));
    assertThat(grown.merge(before)).isEqualTo(grown);
  }

  private static PartitionInfo led(int id, int leader, int epoch) {
    return new PartitionInfo(id, leader, epoch, List.of(1, 2), List.of(1, 2), "");
  }

  private static PartitionInfo offline(int id, int epoch) {
    return new PartitionInfo(id, -1, epoch, List.of(1, 2), List.of(1, 2), "It waits.");
  }

  private static Route route(String host, PartitionInfo... partitions) {
    var brokers = List.of(new BrokerInfo(1, host, 1), new BrokerInfo(2, host, 2));
    var topic =
        new TopicInfo("t", ID, 1, Map.of(), List.of(partitions), Lineage.of(partitions.length));
    return Route.allOf(new Metadata(ID, 1, brokers, List.of(topic))).get(0);
  }
}
