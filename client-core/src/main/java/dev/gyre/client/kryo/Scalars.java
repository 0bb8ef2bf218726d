package dev.gyre.client.kryo;

import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.serializers.TimeSerializers;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Currency;
import java.util.Date;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The table of scalars. Codes and encodings are stored data: add to them, and change none. */
final class Scalars {
  private static final Map<Integer, Scalar> BY_CODE = new HashMap<>();
  private static final Map<Class<?>, Scalar> BY_CLASS = new HashMap<>();

  static {
    add(1, boolean.class, Encoder::writeBoolean, Decoder::readFlag);
    add(2, byte.class, (out, v) -> out.writeByte(v.byteValue()), Decoder::readByte);
    add(3, short.class, (out, v) -> out.writeShort(v), Decoder::readShort);
    add(4, char.class, Encoder::writeChar, Decoder::readChar);
    add(5, int.class, (out, v) -> out.writeVarInt(v, false), in -> in.readVarInt(false));
    add(6, long.class, (out, v) -> out.writeVarLong(v, false), in -> in.readVarLong(false));
    add(7, float.class, Encoder::writeFloat, Decoder::readFloat);
    add(8, double.class, Encoder::writeDouble, Decoder::readDouble);
    add(9, String.class, Encoder::writeString, Decoder::readString);
    add(10, BigInteger.class, Scalars::writeBigInteger, Scalars::readBigInteger);
    add(11, BigDecimal.class, Scalars::writeBigDecimal, Scalars::readBigDecimal);
    add(12, UUID.class, Scalars::writeUuid, in -> new UUID(in.readLong(), in.readLong()));
    add(13, URI.class, Scalars::writeText, in -> URI.create(in.readString()));
    add(14, Currency.class, Scalars::writeText, in -> Currency.getInstance(in.readString()));
    add(15, Date.class, Scalars::writeDate, Scalars::readDate);

    add(16, Instant.class, new TimeSerializers.InstantSerializer());
    add(17, Duration.class, new TimeSerializers.DurationSerializer());
    add(18, Period.class, new TimeSerializers.PeriodSerializer());
    add(19, LocalDate.class, new TimeSerializers.LocalDateSerializer());
    add(20, LocalTime.class, new TimeSerializers.LocalTimeSerializer());
    add(21, LocalDateTime.class, new TimeSerializers.LocalDateTimeSerializer());
    add(22, OffsetTime.class, new TimeSerializers.OffsetTimeSerializer());
    add(23, OffsetDateTime.class, new TimeSerializers.OffsetDateTimeSerializer());
    add(24, ZonedDateTime.class, Scalars::writeZoned, Scalars::readZoned);
    add(25, ZoneId.class, new TimeSerializers.ZoneIdSerializer());
    add(26, ZoneOffset.class, new TimeSerializers.ZoneOffsetSerializer());
    add(27, Year.class, new TimeSerializers.YearSerializer());
    add(28, YearMonth.class, new TimeSerializers.YearMonthSerializer());
    add(29, MonthDay.class, new TimeSerializers.MonthDaySerializer());

    add(
        32,
        boolean[].class,
        (out, v) -> out.writeBooleans(v, 0, counted(out, v.length)),
        in -> in.readBooleans(in.readLength()));
    add(33, byte[].class, Scalars::writeBytes, in -> in.readBytes(in.readLength()));
    add(
        34,
        short[].class,
        (out, v) -> out.writeShorts(v, 0, counted(out, v.length)),
        in -> in.readShorts(in.readLength()));
    add(
        35,
        char[].class,
        (out, v) -> out.writeChars(v, 0, counted(out, v.length)),
        in -> in.readChars(in.readLength()));
    add(
        36,
        int[].class,
        (out, v) -> out.writeInts(v, 0, counted(out, v.length), false),
        in -> in.readInts(in.readLength(), false));
    add(
        37,
        long[].class,
        (out, v) -> out.writeLongs(v, 0, counted(out, v.length), false),
        in -> in.readLongs(in.readLength(), false));
    add(
        38,
        float[].class,
        (out, v) -> out.writeFloats(v, 0, counted(out, v.length)),
        in -> in.readFloats(in.readLength()));
    add(
        39,
        double[].class,
        (out, v) -> out.writeDoubles(v, 0, counted(out, v.length)),
        in -> in.readDoubles(in.readLength()));

    add(
        40,
        OptionalInt.class,
        (out, v) -> {
          out.writeBoolean(v.isPresent());
          v.ifPresent(number -> out.writeVarInt(number, false));
        },
        in -> in.readFlag() ? OptionalInt.of(in.readVarInt(false)) : OptionalInt.empty());
    add(
        41,
        OptionalLong.class,
        (out, v) -> {
          out.writeBoolean(v.isPresent());
          v.ifPresent(number -> out.writeVarLong(number, false));
        },
        in -> in.readFlag() ? OptionalLong.of(in.readVarLong(false)) : OptionalLong.empty());
    add(
        42,
        OptionalDouble.class,
        (out, v) -> {
          out.writeBoolean(v.isPresent());
          v.ifPresent(out::writeDouble);
        },
        in -> in.readFlag() ? OptionalDouble.of(in.readDouble()) : OptionalDouble.empty());
  }

  private Scalars() {}

  static @Nullable Scalar forClass(Class<?> type) {
    return BY_CLASS.get(Scalar.boxed(type));
  }

  static Scalar withCode(int code) {
    Scalar scalar = BY_CODE.get(code);
    if (scalar == null) {
      throw Fault.damaged("type code " + code + " is unknown");
    }
    return scalar;
  }

  /** Only for serializers that keep no state and make no use of a Kryo instance. */
  private static <T> void add(int code, Class<T> type, Serializer<T> serializer) {
    add(
        code,
        type,
        (out, v) -> serializer.write(null, out, v),
        in -> serializer.read(null, in, type));
  }

  @SuppressWarnings("unchecked") // A writer casts its own argument.
  private static <T> void add(
      int code, Class<T> type, BiConsumer<Encoder, T> writer, Function<Decoder, T> reader) {
    var scalar =
        new Scalar(
            code, type, (BiConsumer<Encoder, Object>) writer, (Function<Decoder, Object>) reader);
    BY_CODE.put(code, scalar);
    BY_CLASS.put(Scalar.boxed(type), scalar);
  }

  private static int counted(Encoder out, int length) {
    out.writeCount(length);
    return length;
  }

  private static void writeBytes(Encoder out, byte[] bytes) {
    out.writeBytes(bytes, 0, counted(out, bytes.length));
  }

  private static void writeText(Encoder out, Object value) {
    out.writeString(value.toString());
  }

  private static void writeBigInteger(Encoder out, BigInteger value) {
    writeBytes(out, value.toByteArray());
  }

  private static BigInteger readBigInteger(Decoder in) {
    return new BigInteger(in.readBytes(in.readLength()));
  }

  private static void writeBigDecimal(Encoder out, BigDecimal value) {
    writeBigInteger(out, value.unscaledValue());
    out.writeVarInt(value.scale(), false);
  }

  private static BigDecimal readBigDecimal(Decoder in) {
    return new BigDecimal(readBigInteger(in), in.readVarInt(false));
  }

  private static void writeUuid(Encoder out, UUID value) {
    out.writeLong(value.getMostSignificantBits());
    out.writeLong(value.getLeastSignificantBits());
  }

  @SuppressWarnings("JavaUtilDate") // The application chose it.
  private static void writeDate(Encoder out, Date value) {
    if (value.getClass() != Date.class) {
      throw new Fault(
          "a %s would be read as a plain Date. Use java.time."
              .formatted(value.getClass().getName()));
    }
    out.writeVarLong(value.getTime(), false);
  }

  private static Date readDate(Decoder in) {
    return Date.from(Instant.ofEpochMilli(in.readVarLong(false)));
  }

  // Kryo's serializer stores the local time, which is ambiguous in the hour when clocks go back.
  private static void writeZoned(Encoder out, ZonedDateTime value) {
    out.writeVarLong(value.toEpochSecond(), false);
    out.writeVarInt(value.getNano(), true);
    out.writeString(value.getZone().getId());
  }

  private static ZonedDateTime readZoned(Decoder in) {
    return Instant.ofEpochSecond(in.readVarLong(false), in.readVarInt(true))
        .atZone(ZoneId.of(in.readString()));
  }
}
