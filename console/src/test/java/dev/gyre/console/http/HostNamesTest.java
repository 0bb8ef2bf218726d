package dev.gyre.console.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class HostNamesTest {
  private final HostNames names = new HostNames(List.of("Broker-1", "*.svc.example"));

  @Test
  void addressesAndItsOwnNamesPassOnAnyPort() {
    assertThat(
            List.of(
                "10.1.2.3:7480",
                "[fd00::1]:7480",
                "[::1]",
                "localhost:80",
                "BROKER-1",
                "broker-1.:443",
                "gyre-0.gyre.svc.example:7480"))
        .allMatch(names::allows);
  }

  @Test
  void namesThatOnlyResembleThemDoNot() {
    assertThat(
            List.of(
                "",
                "other.example",
                "localhost.other.example",
                "127.0.0.1.other.example",
                "broker-1.other.example",
                "other-broker-1",
                "othersvc.example",
                "a.svc.example.other.example",
                "localhost:80@other.example",
                "localhost, other.example"))
        .noneMatch(names::allows);
  }
}
