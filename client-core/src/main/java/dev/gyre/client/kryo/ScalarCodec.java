package dev.gyre.client.kryo;

import java.lang.reflect.Array;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A scalar, behind a flag for null unless it is a primitive or a string, which has its own. */
final class ScalarCodec implements Codec {
  private static final Map<Class<?>, Object> EMPTY =
      Map.of(
          OptionalInt.class, OptionalInt.empty(),
          OptionalLong.class, OptionalLong.empty(),
          OptionalDouble.class, OptionalDouble.empty());

  private final Scalar scalar;
  private final boolean nullable;
  private final @Nullable Object absent;

  ScalarCodec(Scalar scalar, Class<?> declared) {
    this.scalar = scalar;
    nullable = !declared.isPrimitive() && declared != String.class;
    absent =
        declared.isPrimitive() ? Array.get(Array.newInstance(declared, 1), 0) : EMPTY.get(declared);
  }

  @Override
  public WireType type() {
    return scalar.type(nullable);
  }

  @Override
  public void write(Encoder out, @Nullable Object value) {
    if (nullable) {
      out.writeBoolean(value != null);
      if (value == null) {
        return;
      }
    }
    scalar.writer().accept(out, value);
  }

  @Override
  public @Nullable Object read(Decoder in) {
    return scalar.read(in, nullable);
  }

  @Override
  public @Nullable Object absent() {
    return absent;
  }
}
