package dev.gyre.client.kryo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.client.SerdeException;
import dev.gyre.client.Serdes;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class RefusalTest {
  interface Animal {}

  record Dog(String name) implements Animal {}

  record Home(List<Animal> pets) {}

  record Untyped(Object anything) {}

  record Job(Dog dog, Map<String, Thread> workers) {}

  record Growing<T>(Growing<List<T>> left, Growing<Set<T>> right) {}

  static class Names extends HashSet<String> {}

  static class Base {
    int id;
  }

  static class Derived extends Base {
    int extra;
  }

  static class Hiding extends Base {
    int id;
  }

  record Holder(Base base) {}

  class Inner {}

  interface Elsewhere {
    record Dog(int legs) implements Animal {}
  }

  private static void assertNoSerde(Class<?> type, String... messageParts) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Serdes.kryo(type))
        .withMessageContainingAll(messageParts);
  }

  private static void assertNotWritten(Object value, String... messageParts) {
    assertThatThrownBy(() -> Samples.write(value))
        .isInstanceOf(SerdeException.class)
        .hasMessageContainingAll(messageParts);
  }

  @Test
  void typeThatCannotBeStoredIsRefusedWhenTheSerdeIsMade() {
    assertNoSerde(Home.class, "Home.pets", "Animal", "Serdes.kryo");
    assertNoSerde(Untyped.class, "Untyped.anything", "Serdes.kryo");
    assertNoSerde(List.class, "Serdes.kryo");
    assertNoSerde(Job.class, "Job.workers", "java.lang.Thread", "transient");
    assertNoSerde(Names.class, "java.util.HashSet");
    assertNoSerde(Class.class, "not a supported JDK class");
    assertNoSerde(Hiding.class, "Base.id", "Rename");
    assertNoSerde(Inner.class, "static");
    assertNoSerde(EnumSet.class, "name its enum");
  }

  @Test
  void typeThatGrowsWithoutEndIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Serdes.kryo(Growing.class, String.class))
        .withMessageContaining("does not grow");
  }

  @Test
  void classesOfOneNameCannotShareAField() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Serdes.kryo(Home.class, Dog.class, Elsewhere.Dog.class))
        .withMessageContaining("both stored as Dog");
  }

  @Test
  void subclassIsNeverCutDownToItsDeclaredClass() {
    var derived = new Derived();
    derived.extra = 7;
    assertNotWritten(new Holder(derived), "Holder.base", "Derived", "Serdes.kryo");
    assertThat(Samples.roundTrip(new Holder(derived), Derived.class).base())
        .isInstanceOfSatisfying(Derived.class, read -> assertThat(read.extra).isEqualTo(7));
  }

  @Test
  void classOnTheClassPathIsNotMadeUnlessAllowed() {
    byte[] bytes = Samples.write(new Holder(new Derived()), Derived.class);
    assertThatThrownBy(() -> Serdes.kryo(Holder.class).deserialize(bytes))
        .isInstanceOf(SerdeException.class)
        .hasMessageContainingAll("Holder.base", "written as Derived");
  }

  record Ordered(SortedSet<String> names, Queue<Integer> queue, Date date) {}

  @Test
  void valueThatWouldReadBackDifferentlyIsNotWritten() {
    assertNotWritten(
        new Ordered(new TreeSet<>(Comparator.reverseOrder()), null, null),
        "Ordered.names",
        "order");
    assertNotWritten(new Ordered(null, new PriorityQueue<>(), null), "Ordered.queue", "order");
    assertNotWritten(new Ordered(null, null, new java.sql.Timestamp(1)), "Ordered.date");
  }

  static class Ring {
    Ring next = this;
  }

  @Test
  void cycleIsNamed() {
    assertNotWritten(new Ring(), "Ring.next.next", "cycle", "transient");
  }

  @Test
  void whatIsTooDeepToReadIsNotWritten() {
    Samples.Node chain = null;
    for (int i = 0; i < Decoder.MAX_DEPTH; i++) {
      chain = new Samples.Node(chain);
    }
    assertThat(Samples.write(Samples.roundTrip(chain))).isEqualTo(Samples.write(chain));
    assertNotWritten(new Samples.Node(chain), "deeper than 256");
  }

  @Test
  void valueTooLargeForAnyBrokerIsNotWritten() {
    assertNotWritten(
        Collections.nCopies(1 << 10, new byte[1 << 20]).toArray(byte[][]::new), "16 MiB");
  }
}
