package dev.gyre.client.kryo;

import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A count, then each key and its value. */
record MapCodec(Class<?> declared, Codec keys, Codec values, Supplier<Map<Object, Object>> factory)
    implements Codec {
  @Override
  public WireType type() {
    return WireType.of(WireType.MAP, keys.type(), values.type());
  }

  @Override
  public void write(Encoder out, @Nullable Object value) {
    if (value == null) {
      out.writeNull();
      return;
    }
    Containers.checkOrder(declared, value);
    // A snapshot keeps the count true while another thread changes a concurrent map.
    Object[] entries = ((Map<?, ?>) value).entrySet().toArray();
    out.writeCount(entries.length);
    out.enter();
    for (int i = 0; i < entries.length; i++) {
      var entry = (Map.Entry<?, ?>) entries[i];
      try {
        keys.write(out, entry.getKey());
        values.write(out, entry.getValue());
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
    Map<Object, Object> map = factory.get();
    in.enter();
    for (int i = 0; i < count; i++) {
      try {
        map.put(keys.read(in), values.read(in));
        if (map.size() == i) {
          throw Containers.duplicate();
        }
      } catch (RuntimeException e) {
        throw Fault.of(e).inElement(i);
      }
    }
    in.leave();
    return map;
  }
}
