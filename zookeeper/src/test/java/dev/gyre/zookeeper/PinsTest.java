package dev.gyre.zookeeper;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.ring.Load;
import dev.gyre.ring.Ring;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PinsTest {
  @Test
  void theMostPinsComeBackEqualAndTakeUnderAThirdOfANode() {
    var load = new Load(1L << 34, 1L << 44);
    RebalanceNode node =
        RebalanceNode.FIRST.with(
            new Pins(
                IntStream.range(0, Pins.MAX)
                    .mapToObj(index -> new Pins.Pin(new UUID(1, index), 10_000 + index, load))
                    .toList(),
                1.0 / 3,
                IntStream.range(0, Ring.MAX_MEMBERS)
                    .boxed()
                    .collect(toMap(id -> id, id -> -1L << 34))));

    byte[] bytes = NodeFormat.encode(node);

    assertThat(bytes.length).isLessThan(300 << 10);
    assertThat(NodeFormat.decode(node.path(), bytes, RebalanceNode.class)).isEqualTo(node);
  }
}
