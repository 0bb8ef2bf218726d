package dev.gyre.client.kryo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.Serde;
import dev.gyre.client.Serdes;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class RoundTripTest {
  @Test
  void everyScalarKeepsItsValue() {
    Object[] values = Samples.SCALARS.toArray();
    Serde<Object[]> serde = Samples.scalarsSerde();
    assertThat(Arrays.deepEquals(serde.deserialize(serde.serialize(values)), values)).isTrue();
  }

  abstract static class Entity<K> {
    private final K id;

    Entity(K id) {
      this.id = id;
    }
  }

  static final class Account extends Entity<UUID> {
    private final long balance;
    private final transient Thread owner = Thread.currentThread();

    Account(UUID id, long balance) {
      super(id);
      this.balance = balance;
    }
  }

  @Test
  void plainClassNeedsNoConstructorAndMayInheritFinalFields() {
    Account read = Samples.roundTrip(new Account(new UUID(3, 4), 9));
    assertThat(((Entity<UUID>) read).id).isEqualTo(new UUID(3, 4));
    assertThat(read.balance).isEqualTo(9);
    assertThat(read.owner).isNull();
  }

  sealed interface Result<V, E> {}

  sealed interface Success<V> extends Result<V, String> {}

  record Ok<T>(T value) implements Success<T> {}

  record Many<T>(T[] values) implements Result<List<T>, String> {}

  record Failed<X, Y>(X error) implements Result<Y, X> {}

  record Ranked<T extends Comparable<T>>(T value) {}

  record Report(
      List<? extends Result<List<LocalDate>, String>> results, Ranked<Long> a, Ranked<String> b) {}

  @Test
  void typeArgumentsReachSubtypes() {
    LocalDate day = LocalDate.of(2020, 1, 2);
    var report =
        new Report(
            List.of(new Ok<>(List.of(day)), new Failed<>("no"), new Many<>(new LocalDate[] {day})),
            new Ranked<>(1L),
            new Ranked<>("x"));
    assertThat(Samples.roundTrip(report)).usingRecursiveComparison().isEqualTo(report);
  }

  record Bag(
      Collection<String> withNull,
      Deque<Integer> deque,
      SortedSet<String> sorted,
      EnumSet<DayOfWeek> days,
      EnumMap<DayOfWeek, List<String>> byDay,
      SortedMap<Integer, Optional<String>> tree,
      ConcurrentMap<String, String> concurrent) {}

  @Test
  void collectionsComeBackAsTheirDeclaredTypes() {
    var bag =
        new Bag(
            Arrays.asList("a", null),
            new LinkedList<>(List.of(2, 1)),
            new TreeSet<>(Set.of("b", "a")),
            EnumSet.noneOf(DayOfWeek.class),
            new EnumMap<>(Map.of(DayOfWeek.MONDAY, List.of("x"), DayOfWeek.FRIDAY, List.of())),
            new TreeMap<>(Map.of(1, Optional.empty(), 2, Optional.of(""))),
            new ConcurrentHashMap<>(Map.of("k", "v")));
    assertThat(Samples.roundTrip(bag)).isEqualTo(bag);
    var nulls = new Bag(null, null, null, null, null, null, null);
    assertThat(Samples.roundTrip(nulls)).isEqualTo(nulls);
  }

  @Test
  void arraysNest() {
    assertThat(Samples.roundTrip(new int[][] {{1}, null, {}}))
        .isDeepEqualTo(new int[][] {{1}, null, {}});
    assertThat(Samples.roundTrip(new String[][] {{"a", null}}))
        .isDeepEqualTo(new String[][] {{"a", null}});
  }

  record Document(Map<String, Object> fields) {}

  @Test
  void objectFieldHoldsWhatWasGivenInAnyOrder() {
    var document = new Document(Map.of("a", List.of(1, Set.of("x"), new Samples.Card("1"))));
    Class<?>[] given = {
      Collection.class, List.class, Set.class, int.class, String.class, Samples.Payment.class
    };
    byte[] bytes = Samples.write(document, given);
    Collections.reverse(Arrays.asList(given));
    assertThat(Samples.write(document, given)).isEqualTo(bytes);
    assertThat(Serdes.kryo(Document.class, given).deserialize(bytes)).isEqualTo(document);
  }

  @Test
  void listMayBeTheWholeValue() {
    var serde = Serdes.kryo(List.class, Samples.Order.class);
    assertThat((Object) serde.deserialize(serde.serialize(List.of(Samples.ORDER))))
        .isEqualTo(List.of(Samples.ORDER));
  }

  @Test
  void threadsShareOneSerde() throws InterruptedException {
    Serde<Samples.Line> serde = Serdes.kryo(Samples.Line.class);
    Set<Integer> intact = ConcurrentHashMap.newKeySet();
    var threads = new ArrayList<Thread>();
    for (int t = 0; t < 4; t++) {
      int first = t * 5000;
      threads.add(
          new Thread(
              () -> {
                for (int i = first; i < first + 5000; i++) {
                  var line = new Samples.Line("sku" + i, i, BigDecimal.valueOf(i));
                  if (serde.deserialize(serde.serialize(line)).equals(line)) {
                    intact.add(i);
                  }
                }
              }));
    }
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }
    assertThat(intact).hasSize(20_000);
  }

  @Property(seed = "1", tries = 300, edgeCases = EdgeCasesMode.NONE)
  void anyOrderSurvives(@ForAll("orders") Samples.Order order) {
    Serde<Samples.Order> serde = Serdes.kryo(Samples.Order.class);
    assertThat(serde.deserialize(serde.serialize(order))).isEqualTo(order);
  }

  @Provide
  Arbitrary<Samples.Order> orders() {
    Arbitrary<String> text =
        Arbitraries.oneOf(Arbitraries.strings().ascii(), Arbitraries.strings().all())
            .injectNull(0.1);
    Arbitrary<Samples.Line> lines =
        Combinators.combine(text, Arbitraries.integers(), Arbitraries.bigDecimals().injectNull(0.1))
            .as(Samples.Line::new);
    Arbitrary<Samples.Payment> payments =
        Arbitraries.recursive(
            () ->
                Arbitraries.<Samples.Payment>oneOf(
                    text.map(Samples.Card::new), Arbitraries.just(Samples.Cash.COINS)),
            parts -> parts.injectNull(0.1).list().ofMaxSize(3).map(Samples.Split::new),
            0,
            3);
    Arbitrary<Long> longs = Arbitraries.longs();
    return Combinators.combine(
            longs.map(bits -> new UUID(bits, ~bits)).injectNull(0.1),
            Arbitraries.of(Samples.Status.class).injectNull(0.1),
            lines.injectNull(0.1).list().ofMaxSize(5).injectNull(0.1),
            payments,
            Arbitraries.maps(text, longs.injectNull(0.1)).ofMaxSize(5),
            Arbitraries.integers().set().ofMaxSize(5),
            longs.map(Instant::ofEpochMilli).optional().injectNull(0.1))
        .as(Samples.Order::new);
  }
}
