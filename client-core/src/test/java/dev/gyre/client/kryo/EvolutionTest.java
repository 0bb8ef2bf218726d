package dev.gyre.client.kryo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.client.Serde;
import dev.gyre.client.SerdeException;
import dev.gyre.client.Serdes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedSet;
import org.junit.jupiter.api.Test;

/** Classes match by simple name, so the holders here stand for versions of one application. */
class EvolutionTest {
  interface Old {
    enum Size {
      SMALL,
      LARGE
    }

    record Address(String city) {}

    record User(String name, Address billing, Object[] extras, Address shipping) {}

    record Item(String name) {}

    record Settings(String name) {}

    record Invoice(String id, long cents) {}

    record Note(String id, String text) {}

    record Count(Integer value) {}

    record Tags(List<Integer> tags) {}

    record Shirt(Size size) {}

    record Point(int x, int y) {}

    record Points(Set<Point> points) {}

    record Event(String kind) {}

    record Checked(String id) {}

    record Cart(List<String> items, Set<String> codes, Samples.Card payment) {}
  }

  interface New {
    enum Fit {
      SMALL
    }

    record Address(String city) {}

    record User(Address shipping, String name) {}

    record Item(
        String name,
        int stock,
        Long weight,
        List<String> tags,
        Optional<String> note,
        OptionalInt rank) {}

    final class Settings {
      String name;
      int retries = 3;
      Optional<String> note;
    }

    record Invoice(String id, long amount) {}

    record Note(String id, String body) {}

    record Count(int value) {}

    record Tags(List<Long> tags) {}

    record Shirt(Fit size) {}

    record Point(int x) {}

    record Points(Set<Point> points) {}

    record Event(String topic) {}

    record Cart(String[] items, SortedSet<String> codes, Samples.Payment payment) {}

    record Checked(String id, String owner) {
      public Checked {
        if (owner == null) {
          throw new IllegalStateException("no owner");
        }
      }
    }
  }

  private static void assertRefused(Class<?> type, Object written, String... messageParts) {
    assertThatThrownBy(() -> Samples.readAs(type, written))
        .isInstanceOf(SerdeException.class)
        .hasMessageContainingAll(messageParts);
  }

  @Test
  void removedFieldIsSkippedWithoutItsClassesAndMayDescribeLaterObjects() {
    var extras = new ArrayList<>(Samples.SCALARS);
    extras.add(Samples.ORDER);
    var user =
        new Old.User("Ada", new Old.Address("Oslo"), extras.toArray(), new Old.Address("Rome"));
    byte[] bytes =
        Samples.write(user, extras.stream().map(Samples::declaredClass).toArray(Class<?>[]::new));
    assertThat(Serdes.kryo(New.User.class).deserialize(bytes))
        .isEqualTo(new New.User(new New.Address("Rome"), "Ada"));
  }

  @Test
  void addedComponentIsZeroNullOrEmpty() {
    assertThat(Samples.readAs(New.Item.class, new Old.Item("tea")))
        .isEqualTo(new New.Item("tea", 0, null, null, Optional.empty(), OptionalInt.empty()));
  }

  @Test
  void addedFieldKeepsItsInitializer() {
    New.Settings read = Samples.readAs(New.Settings.class, new Old.Settings("a"));
    assertThat(read.name).isEqualTo("a");
    assertThat(read.retries).isEqualTo(3);
    assertThat(read.note).isEmpty();
    assertThat(Samples.readAs(Old.Settings.class, read)).isEqualTo(new Old.Settings("a"));
  }

  @Test
  void oneSerdeReadsVersionsInTurn() {
    Serde<Old.Item> serde = Serdes.kryo(Old.Item.class);
    for (int i = 0; i < 3; i++) {
      var newer = new New.Item("new" + i, i, 1L, List.of(), null, null);
      assertThat(serde.deserialize(Samples.write(newer)).name()).isEqualTo("new" + i);
      assertThat(serde.deserialize(Samples.write(new Old.Item("old"))).name()).isEqualTo("old");
    }
  }

  @Test
  void renamedPrimitiveIsNotReadAsZero() {
    assertRefused(New.Invoice.class, new Old.Invoice("a", 5), "Invoice.amount", "renamed", "Long");
    assertRefused(Old.Invoice.class, new New.Invoice("a", 5), "Invoice.cents", "renamed");
  }

  @Test
  void renamedReferenceIsNull() {
    assertThat(Samples.readAs(New.Note.class, new Old.Note("a", "b")))
        .isEqualTo(new New.Note("a", null));
  }

  @Test
  void boxingMayChangeUntilANullMeetsAPrimitive() {
    assertThat(Samples.readAs(New.Count.class, new Old.Count(4)).value()).isEqualTo(4);
    assertThat(Samples.readAs(Old.Count.class, new New.Count(4)).value()).isEqualTo(4);
    assertRefused(New.Count.class, new Old.Count(null), "Count.value", "null", "Integer");
  }

  @Test
  void containerMayChangeWithinItsKindAndAClassMayWiden() {
    var cart = new Old.Cart(List.of("b", "a"), Set.of("y", "x"), new Samples.Card("1"));
    New.Cart read = Samples.readAs(New.Cart.class, cart);
    assertThat(read.items()).containsExactly("b", "a");
    assertThat(read.codes()).containsExactly("x", "y");
    assertThat(Samples.readAs(Old.Cart.class, read)).isEqualTo(cart);
  }

  @Test
  void changedTypeIsRefusedWhateverTheValue() {
    assertRefused(New.Tags.class, new Old.Tags(null), "Tags.tags", "List<Integer>", "List<Long>");
    assertRefused(New.Shirt.class, new Old.Shirt(Old.Size.SMALL), "Shirt.size", "enum");
    assertRefused(Long.class, 1, "Integer", "Long");
  }

  @Test
  void otherClassIsRefused() {
    assertRefused(Old.Settings.class, new Old.Item("same fields"), "written as Item");
    assertRefused(New.Event.class, new Old.Event("same name"), "none of the fields [topic]");
  }

  @Test
  void setDoesNotShrinkWhenItsElementsLoseAField() {
    var points = new Old.Points(Set.of(new Old.Point(1, 1), new Old.Point(1, 2)));
    assertRefused(New.Points.class, points, "Points.points[1]", "would be lost");
  }

  @Test
  void recordValidatesWhatIsRead() {
    assertRefused(New.Checked.class, new Old.Checked("a"), "constructor of Checked", "no owner");
  }
}
