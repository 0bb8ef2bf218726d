package dev.gyre.broker.settings;

import dev.gyre.broker.settings.Setting.Kind;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The settings of a broker's HTTP port.
 *
 * @param port a number, {@code auto} or {@code off}
 * @param hosts the names that it answers to: the broker's own, and those that were given
 */
public record HttpSettings(String port, List<String> hosts) {
  public static final int USUAL_PORT = 7480;

  static final Setting<String> PORT =
      new Setting<>(
          "http-port",
          BrokerSettings.AUTO,
          Kind.optionalPort(),
          "The port for health, metrics and the console. With auto, 7480, or any free one if that"
              + " is taken.");

  static final Setting<List<String>> HOSTS =
      new Setting<>(
          "http-hosts",
          "",
          new Kind<>(
              "host names with commas between them, where `*.` may stand for any beginning",
              text ->
                  text.isEmpty()
                      ? List.of()
                      : Arrays.stream(text.split(",", -1)).map(String::strip).toList(),
              names -> names.stream().allMatch(name -> name.matches("(\\*\\.)?[\\w.-]{1,253}"))),
          "Names that the HTTP port answers to, besides IP addresses, localhost and the broker's"
              + " own.");

  static HttpSettings of(Map<String, String> given, Stream<String> ownHosts) {
    return new HttpSettings(
        PORT.get(given), Stream.concat(ownHosts, HOSTS.get(given).stream()).toList());
  }
}
