package dev.gyre.client.kryo;

import java.lang.reflect.Array;
import java.util.Collection;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A collection, or an array of objects: a count, then the elements. */
record CollectionCodec(Class<?> declared, Codec element, Supplier<Collection<Object>> factory)
    implements Codec {
  @Override
  public WireType type() {
    int code = Set.class.isAssignableFrom(declared) ? WireType.SET : WireType.LIST;
    return WireType.of(code, element.type());
  }

  @Override
  public void write(Encoder out, @Nullable Object value) {
    if (value == null) {
      out.writeNull();
      return;
    }
    Containers.checkOrder(declared, value);
    // A snapshot keeps the count true while another thread changes a concurrent collection.
    Object[] elements = declared.isArray() ? (Object[]) value : ((Collection<?>) value).toArray();
    out.writeCount(elements.length);
    out.enter();
    for (int i = 0; i < elements.length; i++) {
      try {
        element.write(out, elements[i]);
      } catch (RuntimeException e) {
        throw Fault.of(e).inElement(i);
      }
    }
    out.leave();
  }

  @Override
  public @Nullable Object read(Decoder in) {
    int count = in.readCount();
    if (count == Decoder.NULL_COUNT) {
      return null;
    }
    Collection<Object> elements = factory.get();
    in.enter();
    for (int i = 0; i < count; i++) {
      try {
        if (!elements.add(element.read(in))) {
          throw Containers.duplicate();
        }
      } catch (RuntimeException e) {
        throw Fault.of(e).inElement(i);
      }
    }
    in.leave();
    return declared.isArray()
        ? elements.toArray((Object[]) Array.newInstance(declared.componentType(), count))
        : elements;
  }
}
