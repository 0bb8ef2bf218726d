package dev.gyre.client.kryo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.gyre.client.Serde;
import dev.gyre.client.SerdeException;
import dev.gyre.client.Serdes;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class DamagedInputTest {
  /** Skips every field of an order but one. */
  record Order(Samples.Status status) {}

  record Node(Node other, Node keep) {}

  private record Case(Serde<?> serde, byte[] bytes) {}

  private static final List<Case> CASES =
      List.of(
          new Case(Serdes.kryo(Samples.Order.class), Samples.write(Samples.ORDER)),
          new Case(Serdes.kryo(Order.class), Samples.write(Samples.ORDER)),
          new Case(
              Samples.scalarsSerde(), Samples.scalarsSerde().serialize(Samples.SCALARS.toArray())));

  private static long allocated() {
    return ((ThreadMXBean) ManagementFactory.getThreadMXBean()).getCurrentThreadAllocatedBytes();
  }

  private static void assertRefused(Serde<?> serde, byte[] bytes, String message) {
    assertThatThrownBy(() -> serde.deserialize(bytes))
        .isInstanceOf(SerdeException.class)
        .hasMessageContaining(message);
  }

  @Test
  void everyTruncationAndAnyExtraByteIsRefused() {
    for (Case c : CASES) {
      for (int length = 0; length < c.bytes().length; length++) {
        assertRefused(c.serde(), Arrays.copyOf(c.bytes(), length), "Cannot read");
      }
      assertRefused(c.serde(), Arrays.copyOf(c.bytes(), c.bytes().length + 1), "follow the value");
    }
  }

  @Test
  void bytesOfAnotherSerdeAreRefused() {
    assertRefused(CASES.get(0).serde(), "{\"id\":1}".getBytes(UTF_8), "format version is 123");
  }

  @Property(seed = "2", tries = 5000)
  void mutatedBytesGiveAValueOrASerdeException(@ForAll Random random) {
    Case c = CASES.get(random.nextInt(CASES.size()));
    byte[] bytes = c.bytes().clone();
    for (int i = random.nextInt(4); i >= 0; i--) {
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
    }
    byte[] before = bytes.clone();
    try {
      assertThat((Object) c.serde().deserialize(bytes)).isNotNull();
    } catch (SerdeException e) {
      assertThat(e.getMessage()).doesNotContainPattern("\\p{Cntrl}");
    }
    assertThat(bytes).isEqualTo(before);
  }

  @Test
  void hugeLengthAtAnyPositionAllocatesLittle() {
    byte[] hundredsOfMillions = HexFormat.of().parseHex("ffffffff01");
    for (Case c : CASES) {
      for (int at = 0; at + hundredsOfMillions.length <= c.bytes().length; at++) {
        byte[] bytes = c.bytes().clone();
        System.arraycopy(hundredsOfMillions, 0, bytes, at, hundredsOfMillions.length);
        long before = allocated();
        try {
          c.serde().deserialize(bytes);
        } catch (SerdeException e) {
          assertThat(e).hasMessageStartingWith("Cannot read");
        }
        assertThat(allocated() - before).as("at byte %d", at).isLessThan(16 << 20);
      }
    }
  }

  @Test
  void nestedCountsThatEachClaimTheWholeRecordAllocateLittle() {
    Serde<Samples.Payment> serde = Serdes.kryo(Samples.Payment.class);
    byte[] empty = serde.serialize(new Samples.Split(List.of()));
    var out = new Encoder(0);
    out.writeBytes(empty, 0, empty.length - 1);
    for (int i = 0; i < 1000; i++) {
      out.writeCount(900_000);
      out.writeByte(Shape.FIRST_REFERENCE_TAG);
    }
    byte[] bytes = Arrays.copyOf(out.toBytes(), 1_000_000);
    long before = allocated();
    assertRefused(serde, bytes, "nest deeper");
    assertThat(allocated() - before).isLessThan(16 << 20);
  }

  @Test
  void endlessNestingIsRefusedWhetherReadOrSkipped() {
    byte[] start = Samples.write(new Node(null, null));
    byte[] bytes = Arrays.copyOf(start, 100_000);
    Arrays.fill(bytes, start.length - 1, bytes.length, (byte) Shape.FIRST_REFERENCE_TAG);
    assertRefused(Serdes.kryo(Node.class), bytes, "nest deeper");

    interface Trimmed {
      record Node() {}
    }
    assertRefused(Serdes.kryo(Trimmed.Node.class), bytes, "nest deeper");

    Arrays.fill(bytes, 1, bytes.length, (byte) WireType.LIST);
    assertRefused(Serdes.kryo(Node.class), bytes, "type nests deeper");
  }
}
