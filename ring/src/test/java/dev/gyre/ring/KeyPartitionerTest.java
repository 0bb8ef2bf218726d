package dev.gyre.ring;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.kafka.clients.producer.internals.BuiltInPartitioner;

class KeyPartitionerTest {
  @Property(seed = "1", tries = 5_000)
  void picksThePartitionThatKafkaPicks(@ForAll byte[] key, @ForAll @IntRange(min = 1) int count) {
    assertThat(KeyPartitioner.partition(key, count))
        .isEqualTo(BuiltInPartitioner.partitionForKey(key, count));
  }

  @Example
  void refusesATopicWithoutPartitions() {
    RingTest.assertRefused(() -> KeyPartitioner.partition(new byte[1], 0), "0 partitions");
  }
}
