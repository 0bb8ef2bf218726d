package dev.gyre.client.kryo;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An object of one of the classes that are allowed for a declared type. A name in the input only
 * picks among these; no class is ever looked up by it.
 */
final class ObjectCodec implements Codec {
  private static final int MAX_LEARNED_PLANS = 16;
  private static final int MAX_LEARNED_SHAPE_BYTES = 4096;

  private final Class<?> declared;

  // Filled while the serde is built, after this codec is handed out, as types may be recursive.
  private final Map<Class<?>, Layout> byClass = new HashMap<>();
  private final Map<String, Layout> byName = new TreeMap<>();
  private final List<Layout> wrappers = new ArrayList<>();
  private final List<ReadPlan> ownPlans = new ArrayList<>();

  /** Plans for other versions' shapes, newest first. A lost update costs one more planning. */
  private volatile List<ReadPlan> learnedPlans = List.of();

  ObjectCodec(Class<?> declared) {
    this.declared = declared;
  }

  /** A wrapper also stands for its subclasses, as {@code List} does for {@code List.of()}. */
  void allow(Layout layout, boolean wrapper) {
    Layout namesake = byName.put(layout.name(), layout);
    if (namesake != null) {
      throw new Fault(
          "%s and %s are both stored as %s. Rename one."
              .formatted(namesake.type().getName(), layout.type().getName(), layout.name()));
    }
    byClass.put(layout.type(), layout);
    ownPlans.add(new ReadPlan(layout));
    if (wrapper) {
      wrappers.add(layout);
    }
  }

  @Override
  public WireType type() {
    return WireType.of(WireType.OBJECT);
  }

  @Override
  public void write(Encoder out, @Nullable Object value) {
    if (value == null) {
      out.writeNull();
      return;
    }
    Layout layout = byClass.get(value.getClass());
    if (layout == null) {
      layout = closestWrapper(value);
    }
    out.writeShape(layout);
    out.enter();
    layout.writeFields(out, value);
    out.leave();
  }

  private Layout closestWrapper(Object value) {
    Layout closest = null;
    for (Layout wrapper : wrappers) {
      if (wrapper.type().isInstance(value)
          && (closest == null || closest.type().isAssignableFrom(wrapper.type()))) {
        closest = wrapper;
      }
    }
    if (closest == null) {
      throw new Fault(
          "%s is not among the classes allowed for %s: %s. Pass it to Serdes.kryo."
              .formatted(value.getClass().getName(), declared.getSimpleName(), byName.keySet()));
    }
    return closest;
  }

  @Override
  public @Nullable Object read(Decoder in) {
    StoredShape shape = in.readShape();
    if (shape == null) {
      return null;
    }
    in.enter();
    Object value = shape.planFor(this).read(in);
    in.leave();
    return value;
  }

  ReadPlan plan(StoredShape stored) {
    ReadPlan plan = find(ownPlans, stored);
    if (plan == null) {
      plan = find(learnedPlans, stored);
    }
    return plan != null ? plan : learn(stored);
  }

  private static @Nullable ReadPlan find(List<ReadPlan> plans, StoredShape stored) {
    for (ReadPlan plan : plans) {
      if (stored.hasBytes(plan.shape())) {
        return plan;
      }
    }
    return null;
  }

  private ReadPlan learn(StoredShape stored) {
    Shape shape = stored.parsed();
    Layout layout = byName.get(shape.name());
    if (layout == null) {
      throw new Fault(
          ("it was written as %s, which is not among the classes allowed for %s: %s."
                  + " Read with a serde that has that class.")
              .formatted(Fault.printable(shape.name()), declared.getSimpleName(), byName.keySet()));
    }
    var plan = new ReadPlan(layout, shape, stored.copyBytes());
    if (plan.shape().length <= MAX_LEARNED_SHAPE_BYTES) {
      learnedPlans =
          Stream.concat(Stream.of(plan), learnedPlans.stream()).limit(MAX_LEARNED_PLANS).toList();
    }
    return plan;
  }
}
