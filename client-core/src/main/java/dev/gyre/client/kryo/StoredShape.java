package dev.gyre.client.kryo;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A shape in the record that is being read. It is parsed at most once, and only if no codec knows
 * its bytes. It is planned at most once per codec, however many objects refer to it.
 */
final class StoredShape {
  private record Binding(ObjectCodec codec, ReadPlan plan, @Nullable Binding next) {}

  private final byte[] record;
  private final int start;
  private final int end;
  private @Nullable Shape parsed;
  private @Nullable Binding bindings;

  StoredShape(byte[] record, int start, int end) {
    this.record = record;
    this.start = start;
    this.end = end;
  }

  boolean hasBytes(byte[] shape) {
    return shape.length == end - start && Arrays.equals(record, start, end, shape, 0, shape.length);
  }

  byte[] copyBytes() {
    return Arrays.copyOfRange(record, start, end);
  }

  Shape parsed() {
    if (parsed == null) {
      parsed = Shape.parse(copyBytes());
    }
    return parsed;
  }

  ReadPlan planFor(ObjectCodec codec) {
    for (Binding binding = bindings; binding != null; binding = binding.next()) {
      if (binding.codec() == codec) {
        return binding.plan();
      }
    }
    ReadPlan plan = codec.plan(this);
    bindings = new Binding(codec, plan, bindings);
    return plan;
  }
}
