package dev.gyre.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.client.Admin;
import dev.gyre.client.Serdes;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Message;
import dev.gyre.producer.Producer;
import dev.gyre.protocol.message.RingInfo.MemberInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class GyreClusterTest {
  @RegisterExtension
  static final GyreCluster GYRE = GyreCluster.ofBrokers(3).with("throttle", "7MB");

  @Test
  void recordsOutliveABrokerAndItComesBackWhereItWas() throws Exception {
    String servers = GYRE.servers();
    try (var producer = Producer.builder(servers, Serdes.string(), Serdes.string()).connect()) {
      producer.send("orders", "alice", "tea");
    }
    assertThat(GYRE.admin().describeTopic("orders").partitions())
        .allMatch(partition -> partition.replicas().size() == 3);

    GYRE.stopBroker(1);
    try (var consumer =
        Consumer.builder(servers, Serdes.string(), Serdes.string()).topics("orders").connect()) {
      assertThat(consumer.poll(Duration.ofSeconds(60)))
          .extracting(Message::value)
          .containsExactly("tea");
    }
    GYRE.startBroker(1);
    assertThat(GYRE.servers()).isEqualTo(servers);
    assertThat(GYRE.admin().ring().members()).hasSize(3).allMatch(MemberInfo::alive);
  }

  @Test
  void mistakesFailWhereTheyAreMade() {
    assertThatThrownBy(() -> GyreCluster.ofBrokers(1).with("trottle", "1MB"))
        .hasMessageContaining("Did you mean throttle?");
    assertThatThrownBy(() -> GyreCluster.ofBrokers(1).with("port", "1"))
        .hasMessageContaining("port itself");
    assertThatThrownBy(() -> GyreCluster.ofBrokers(1).servers())
        .hasMessageContaining("@RegisterExtension");
    assertThatThrownBy(() -> GYRE.stopBroker(4)).hasMessageContaining("only [1, 2, 3]");
  }

  @Test
  void aJvmWithoutTheOptionsIsToldAllThatABrokerNeeds() throws IOException {
    List<String> options =
        Files.readAllLines(Path.of("../conf/broker.jvm-options")).stream()
            .filter(line -> line.startsWith("--"))
            .toList();
    Module withoutOptions = java.sql.Date.class.getModule();
    assertThatThrownBy(() -> JvmOptions.check(withoutOptions))
        .hasMessageEndingWith(": " + String.join(" ", options));
    assertThat(Files.readString(Path.of("../docs/testing.md"))).contains(options);
  }

  @Nested
  class InAnInstanceField {
    @RegisterExtension final GyreCluster own = GyreCluster.ofBrokers(1);

    @RepeatedTest(2)
    void eachTestHasAnEmptyClusterAndTheOuterOneGoesOn() {
      assertThat(own.admin().listTopics()).isEmpty();
      own.admin().createTopic("orders", 1, 1, Map.of());
      assertThat(GYRE.admin().settings()).containsEntry("throttle", "7MB");
    }
  }

  @Test
  void closingFreesThePorts() throws Exception {
    String servers;
    try (var cluster = GyreCluster.ofBrokers(1).start()) {
      servers = cluster.servers();
    }
    assertThatThrownBy(() -> Admin.connect(servers)).hasMessageContaining("refused");
  }
}
