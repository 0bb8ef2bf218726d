package dev.gyre.client.kryo;

import dev.gyre.client.kryo.Layout.Property;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How to read objects of the writer's shape into the reader's class. The rules for changing a class
 * are all applied when the plan is made.
 */
final class ReadPlan {
  /** One stored field. It is skipped if it has no target. */
  private record Step(WireType stored, @Nullable Property target, boolean boxingChanged) {}

  private final byte[] shape;
  private final Layout layout;
  private final Step[] steps;
  private final int propertyCount;

  /** The plan for objects that this very version of the class wrote. */
  ReadPlan(Layout layout) {
    this(layout, Shape.parse(layout.shape()), layout.shape());
  }

  ReadPlan(Layout layout, Shape stored, byte[] shape) {
    this.shape = shape;
    this.layout = layout;
    Map<Integer, Property> missing = new LinkedHashMap<>();
    layout.properties().forEach(property -> missing.put(WireType.hash(property.name()), property));
    propertyCount = missing.size();
    steps = new Step[stored.fields().size()];
    for (int i = 0; i < steps.length; i++) {
      Shape.Field field = stored.fields().get(i);
      steps[i] = step(field.type(), missing.remove(field.nameHash()));
    }
    if (steps.length > 0 && propertyCount > 0 && missing.size() == propertyCount) {
      throw new Fault(
          "the %s that was written has none of the fields %s. It is another class, or they were renamed."
              .formatted(layout.name(), missing.values().stream().map(Property::name).toList()));
    }
    missing.values().forEach(this::refuseLikelyRename);
  }

  private static Step step(WireType stored, @Nullable Property target) {
    if (target == null) {
      return new Step(stored, null, false);
    }
    WireType declared = target.codec().type();
    if (!declared.matches(stored)) {
      throw declared.changedFrom(stored).inField(target.name());
    }
    return new Step(stored, target, !declared.equals(stored));
  }

  /**
   * A null shows that a field is absent. A zero in place of a renamed field would pass for data.
   */
  private void refuseLikelyRename(Property missing) {
    if (!missing.primitive()) {
      return;
    }
    WireType type = missing.codec().type();
    if (Arrays.stream(steps).anyMatch(s -> s.target() == null && s.stored().matches(type))) {
      throw new Fault(
              ("the record lacks this field and has an unknown %s, so it may have been renamed."
                      + " Restore the old field, or declare this one as %s to read it as null.")
                  .formatted(type, type.scalar().name(true)))
          .inField(missing.name());
    }
  }

  byte[] shape() {
    return shape;
  }

  Object read(Decoder in) {
    @Nullable Object[] values = new Object[propertyCount];
    Arrays.fill(values, Layout.ABSENT);
    for (Step step : steps) {
      Property target = step.target();
      if (target == null) {
        Skipper.skip(in, step.stored());
        continue;
      }
      try {
        values[target.index()] =
            step.boxingChanged() ? readReboxed(in, step.stored(), target) : target.codec().read(in);
      } catch (RuntimeException e) {
        throw Fault.of(e).inField(target.name());
      }
    }
    return layout.create(values);
  }

  private static @Nullable Object readReboxed(Decoder in, WireType stored, Property target) {
    Object value = stored.scalar().read(in, stored.nullable());
    if (value == null && target.primitive()) {
      throw new Fault(
          "null was written and the field is now %s. Declare it as %s."
              .formatted(target.codec().type(), stored));
    }
    return value;
  }
}
