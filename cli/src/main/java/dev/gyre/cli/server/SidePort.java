package dev.gyre.cli.server;

import dev.gyre.broker.settings.BrokerSettings;
import java.util.OptionalInt;
import java.util.function.Function;

/** A port that each of {@code gyre dev}'s brokers has besides its main one, unless it is off. */
record SidePort(String key, int usual, String purpose, Function<BrokerSettings, String> setting) {
  String flag() {
    return "--" + key;
  }

  boolean isOff(BrokerSettings sample) {
    return setting.apply(sample).equals(BrokerSettings.OFF);
  }

  /** The first broker's port, or empty if it has to be searched for. */
  OptionalInt given(BrokerSettings sample, boolean anyWillDo) {
    String wanted = setting.apply(sample);
    return switch (wanted) {
      case BrokerSettings.AUTO -> anyWillDo ? OptionalInt.of(0) : OptionalInt.empty();
      case BrokerSettings.OFF -> OptionalInt.of(0);
      default -> OptionalInt.of(Integer.parseInt(wanted));
    };
  }
}
