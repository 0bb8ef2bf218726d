package dev.gyre.client.kryo;

import dev.gyre.client.Serde;
import dev.gyre.client.Serdes;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Currency;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;

/** Types and values that several tests share. */
final class Samples {
  enum Status {
    NEW,
    PAID {}
  }

  sealed interface Payment {}

  record Card(String last4) implements Payment {}

  record Split(List<Payment> parts) implements Payment {}

  enum Cash implements Payment {
    COINS
  }

  record Line(String sku, int quantity, BigDecimal price) {}

  record Order(
      UUID id,
      Status status,
      List<Line> lines,
      Payment payment,
      Map<String, Long> totals,
      Set<Integer> codes,
      Optional<Instant> shipped) {}

  record Node(Node next) {}

  static final Order ORDER =
      new Order(
          new UUID(1, 2),
          Status.PAID,
          List.of(new Line("tea", 2, new BigDecimal("3.50")), new Line("é", -1, null)),
          new Split(List.of(new Card("4242"), Cash.COINS)),
          Map.of("net", 700L),
          Set.of(7),
          Optional.of(Instant.ofEpochSecond(1_700_000_000)));

  private static final LocalDateTime CLOCKS_GO_BACK = LocalDateTime.of(2024, 10, 27, 2, 30);

  /** One value of each scalar, in the order of their codes. */
  static final List<Object> SCALARS =
      List.of(
          true,
          (byte) -2,
          (short) -3,
          'é',
          -5,
          1L << 40,
          1.5f,
          -0.0,
          "a\ud800é",
          BigInteger.TWO.pow(70),
          new BigDecimal("-1.50"),
          new UUID(1, -1),
          URI.create("urn:a"),
          Currency.getInstance("EUR"),
          new Date(-1),
          Instant.ofEpochSecond(-1, 5),
          Duration.ofMillis(-1500),
          Period.of(1, -2, 3),
          LocalDate.of(-4, 2, 29),
          LocalTime.of(1, 2, 3, 4),
          CLOCKS_GO_BACK,
          OffsetTime.of(1, 2, 0, 0, ZoneOffset.ofTotalSeconds(61)),
          CLOCKS_GO_BACK.atOffset(ZoneOffset.ofHours(-3)),
          CLOCKS_GO_BACK.atZone(ZoneId.of("Europe/Paris")).withLaterOffsetAtOverlap(),
          ZoneId.of("Asia/Tokyo"),
          ZoneOffset.ofHours(2),
          Year.of(2024),
          YearMonth.of(2024, 2),
          MonthDay.of(2, 29),
          new boolean[] {true, false},
          new byte[] {1, -1},
          new short[] {-2},
          new char[] {'é'},
          new int[] {-1, 300},
          new long[] {Long.MIN_VALUE},
          new float[] {1f},
          new double[] {2d},
          OptionalInt.of(1),
          OptionalLong.of(2),
          OptionalDouble.of(3));

  private Samples() {}

  static Class<?> declaredClass(Object scalar) {
    return scalar instanceof ZoneId && !(scalar instanceof ZoneOffset)
        ? ZoneId.class
        : scalar.getClass();
  }

  /** A serde for arrays that hold any of {@link #SCALARS}. */
  static Serde<Object[]> scalarsSerde() {
    return Serdes.kryo(
        Object[].class, SCALARS.stream().map(Samples::declaredClass).toArray(Class<?>[]::new));
  }

  @SuppressWarnings("unchecked")
  static byte[] write(Object value, Class<?>... alsoAllowed) {
    return Serdes.kryo((Class<Object>) declaredClass(value), alsoAllowed).serialize(value);
  }

  static <T> T readAs(Class<T> type, Object written, Class<?>... alsoAllowed) {
    return Serdes.kryo(type, alsoAllowed).deserialize(write(written, alsoAllowed));
  }

  @SuppressWarnings("unchecked")
  static <T> T roundTrip(T value, Class<?>... alsoAllowed) {
    return (T) readAs(declaredClass(value), value, alsoAllowed);
  }
}
