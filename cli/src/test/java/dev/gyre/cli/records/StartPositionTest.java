package dev.gyre.cli.records;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.consumer.Position;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StartPositionTest {
  private static final Clock BERLIN =
      Clock.fixed(Instant.parse("2026-01-31T12:00:00Z"), ZoneId.of("Europe/Berlin"));

  @ParameterizedTest
  @CsvSource({
    "10m, 2026-01-31T11:50:00Z",
    "2026-01-31, 2026-01-30T23:00:00Z",
    "2026-01-31T08:30, 2026-01-31T07:30:00Z",
    "2026-07-01 08:30:15, 2026-07-01T06:30:15Z",
    "2026-01-31T08:30:00.250Z, 2026-01-31T08:30:00.250Z",
    "2026-01-31 08:30:00+0530, 2026-01-31T03:00:00Z",
    "2026-01-31 08:30:00+01, 2026-01-31T07:30:00Z",
    "2026-01-31T08:30+05:30, 2026-01-31T03:00:00Z",
    "2026-01-31T08:30-05:00, 2026-01-31T13:30:00Z"
  })
  void readsAgesAndTimes(String text, Instant expected) {
    assertThat(StartPosition.parse("--from", text, BERLIN)).isEqualTo(Position.time(expected));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "-1",
        "01/02/2026",
        "2026-02-30",
        "2026-02-30T08:00",
        "10 minutes",
        "99999999999999999999"
      })
  void refusesWhatItWouldHaveToGuess(String text) {
    assertThatThrownBy(() -> StartPosition.parse("--from", text, BERLIN))
        .hasMessageContaining("--from cannot be");
  }
}
