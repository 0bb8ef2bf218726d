package dev.gyre.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AddressTest {
  @Test
  void takesSpacesMissingPortsAndIpv6() {
    assertThat(Address.parseAll("a:1, b_2.example ,[::1]:3"))
        .containsExactly(
            new Address("a", 1), new Address("b_2.example", 7400), new Address("::1", 3));
    assertThat(new Address("::1", 3)).hasToString("[::1]:3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a:", ":1", "a:0", "a:65536", "a:1,", "http://a:1", "::1"})
  void refusesWhatIsNoAddress(String text) {
    assertThatThrownBy(() -> Address.parseAll(text)).hasMessageContaining("Write HOST:PORT");
  }
}
