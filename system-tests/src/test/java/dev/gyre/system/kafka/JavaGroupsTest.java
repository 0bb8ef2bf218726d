package dev.gyre.system.kafka;

import static dev.gyre.system.kafka.KafkaClients.takeValues;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.junit.jupiter.api.Test;

/** Groups of the current kafka-clients. */
class JavaGroupsTest extends ListenerTest {
  @Test
  void anEagerMemberGivesUpEverythingForANewcomer() {
    assertThat(revokedForANewcomer(RangeAssignor.class)).isEqualTo(PARTITIONS);
  }

  @Test
  void aCooperativeMemberGivesUpOnlyWhatMoves() {
    assertThat(revokedForANewcomer(CooperativeStickyAssignor.class)).isEqualTo(PARTITIONS / 2);
  }

  @Test
  void aStaticMemberRestartsWithoutDisturbingTheOther() {
    String topic = newTopic();
    var read = new ArrayList<String>();
    try (var steady = kafka.member(topic, "group.instance.id=steady")) {
      Set<TopicPartition> share;
      try (var first = kafka.member(topic, "group.instance.id=restarted")) {
        awaitEvenShares(List.of(steady, first), read);
        share = first.assignment();
      }
      int generation = steady.groupMetadata().generationId();

      try (var second = kafka.member(topic, "group.instance.id=restarted")) {
        kafka.send(topic, values(0, 100));
        repeatUntil("records", () -> poll(List.of(steady, second), read), () -> read.size() >= 100);
        assertThat(second.assignment()).isEqualTo(share);
        assertThat(second.groupMetadata().generationId()).isEqualTo(generation);
        assertThat(steady.groupMetadata().generationId()).isEqualTo(generation);
      }
    }
    assertThat(read).containsExactlyInAnyOrderElementsOf(values(0, 100));
  }

  @Test
  void aStaticMemberIsFencedByItsDouble() {
    String topic = newTopic();
    try (var old = kafka.member(topic, "group.instance.id=only", "enable.auto.commit=false");
        var twin = kafka.member(topic, "group.instance.id=only")) {
      awaitEvenShares(List.of(old), new ArrayList<>());
      awaitEvenShares(List.of(twin), new ArrayList<>());

      assertThatThrownBy(() -> takeValues(old, 1)).isInstanceOf(FencedInstanceIdException.class);
    }
  }

  @Test
  void aGroupStopsOnOneKindOfClientAndResumesOnTheOther() {
    String topic = newTopic();
    kafka.send(topic, values(0, 100));
    try (var member = kafka.member(topic)) {
      assertThat(takeValues(member, 100)).containsExactlyInAnyOrderElementsOf(values(0, 100));
    }

    kafka.send(topic, values(100, 200));
    try (var member = gyreConsumer(topic).group(topic).connect()) {
      var read = new ArrayList<String>();
      repeatUntil(
          "records",
          () -> member.poll(POLL).forEach(message -> read.add(message.value())),
          () -> read.size() >= 100);
      member.commit();
      assertThat(read).containsExactlyInAnyOrderElementsOf(values(100, 200));
    }

    kafka.send(topic, values(200, 300));
    try (var member = kafka.member(topic)) {
      assertThat(takeValues(member, 100)).containsExactlyInAnyOrderElementsOf(values(200, 300));
    }
  }

  /** A member joins and leaves while records flow. None may be lost or repeated. */
  private int revokedForANewcomer(Class<?> assignor) {
    String topic = newTopic();
    String strategy = "partition.assignment.strategy=" + assignor.getName();
    var revoked = new CopyOnWriteArrayList<TopicPartition>();
    var read = new ArrayList<String>();
    int count;
    try (var first = kafka.member(topic, strategy)) {
      first.subscribe(List.of(topic), recording(revoked));
      kafka.send(topic, values(0, 100));
      read.addAll(takeValues(first, 100));

      try (var second = kafka.member(topic, strategy)) {
        awaitEvenShares(List.of(first, second), read);
        count = revoked.size();
        kafka.send(topic, values(100, 200));
        repeatUntil("records", () -> poll(List.of(first, second), read), () -> read.size() >= 200);
      }

      kafka.send(topic, values(200, 300));
      read.addAll(takeValues(first, 100));
    }
    assertThat(read).containsExactlyInAnyOrderElementsOf(values(0, 300));
    return count;
  }

  private static void awaitEvenShares(
      List<KafkaConsumer<String, String>> members, List<String> read) {
    repeatUntil(
        "even shares",
        () -> poll(members, read),
        () -> members.stream().allMatch(m -> m.assignment().size() == PARTITIONS / members.size()));
  }

  private static void poll(List<KafkaConsumer<String, String>> members, List<String> read) {
    members.forEach(member -> member.poll(POLL).forEach(record -> read.add(record.value())));
  }

  private static ConsumerRebalanceListener recording(List<TopicPartition> revoked) {
    return new ConsumerRebalanceListener() {
      @Override
      public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        revoked.addAll(partitions);
      }

      @Override
      public void onPartitionsAssigned(Collection<TopicPartition> partitions) {}
    };
  }
}
