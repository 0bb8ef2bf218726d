package dev.gyre.client.kryo;

import java.lang.reflect.InvocationTargetException;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How this process takes objects of one class apart, and puts them together. */
final class Layout {
  /** Stands for the value of a field that the writer's class did not have. */
  static final Object ABSENT = new Object();

  interface Getter {
    @Nullable Object get(Object owner) throws ReflectiveOperationException;
  }

  interface Creator {
    /** Takes one value per property, or {@link #ABSENT}, and may change the array. */
    Object create(@Nullable Object[] values) throws ReflectiveOperationException;
  }

  /** A field, with its index among the values that the creator takes. */
  record Property(String name, int index, boolean primitive, Codec codec, Getter getter) {}

  private final int id;
  private final Class<?> type;
  private final Property[] properties;
  private final Creator creator;
  private final byte[] shape;

  /** The id is an index that no other layout of the serde has. */
  Layout(int id, Class<?> type, List<Property> properties, Creator creator) {
    this.id = id;
    this.type = type;
    this.creator = creator;
    // Sorted, so that the order of declaration has no effect on the bytes.
    this.properties =
        properties.stream().sorted(Comparator.comparing(Property::name)).toArray(Property[]::new);
    List<Shape.Field> fields =
        properties().stream()
            .map(p -> new Shape.Field(WireType.hash(p.name()), p.codec().type()))
            .toList();
    shape = new Shape(name(), fields).toBytes();
  }

  /** An enum, scalar or container where a supertype is declared: an object of one field. */
  static Layout wrapping(int id, Class<?> type, Codec codec) {
    return new Layout(
        id,
        type,
        List.of(new Property("value", 0, false, codec, owner -> owner)),
        values -> {
          Object value = values[0];
          if (value == null || value == ABSENT) {
            throw Fault.damaged("a " + type.getSimpleName() + " has no value");
          }
          return value;
        });
  }

  int id() {
    return id;
  }

  Class<?> type() {
    return type;
  }

  String name() {
    return type.getSimpleName();
  }

  byte[] shape() {
    return shape;
  }

  List<Property> properties() {
    return List.of(properties);
  }

  void writeFields(Encoder out, Object owner) {
    for (Property property : properties) {
      try {
        property.codec().write(out, property.getter().get(owner));
      } catch (ReflectiveOperationException e) {
        throw new Fault(e.toString(), e).inField(property.name());
      } catch (RuntimeException e) {
        throw Fault.of(e).inField(property.name());
      }
    }
  }

  Object create(@Nullable Object[] values) {
    try {
      return creator.create(values);
    } catch (InvocationTargetException e) {
      throw new Fault(
          "the constructor of " + name() + " threw " + Fault.printable(e.getCause()), e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new Fault(e.toString(), e);
    }
  }
}
