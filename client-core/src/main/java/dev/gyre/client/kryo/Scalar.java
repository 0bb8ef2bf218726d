package dev.gyre.client.kryo;

import java.lang.invoke.MethodType;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A JDK type that is written whole. {@link Scalars} lists them. */
record Scalar(
    int code,
    Class<?> javaClass,
    BiConsumer<Encoder, @Nullable Object> writer,
    Function<Decoder, @Nullable Object> reader) {

  static Class<?> boxed(Class<?> type) {
    return MethodType.methodType(type).wrap().returnType();
  }

  WireType type(boolean nullable) {
    return WireType.of(nullable ? code | WireType.NULLABLE : code);
  }

  String name(boolean nullable) {
    return (nullable ? boxed(javaClass) : javaClass).getSimpleName();
  }

  @Nullable Object read(Decoder in, boolean nullable) {
    return nullable && !in.readFlag() ? null : reader.apply(in);
  }
}
