package dev.gyre.broker;

import dev.gyre.broker.server.Listener;
import dev.gyre.broker.server.Ports;
import dev.gyre.broker.server.Protocol;
import dev.gyre.broker.settings.Advertised;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where others are told to find a broker.
 *
 * @param forKafka null if it does not serve Kafka's clients
 */
record Addresses(Address forClients, Address forPeers, @Nullable Address forKafka) {

  /**
   * Binds the port for Kafka's clients too, if there is to be one. Throws {@link GyreException}
   * with a message for the operator.
   */
  static Addresses of(BrokerSettings settings, Listener listener, @Nullable Protocol kafka) {
    if (settings.advertise().isEmpty() && listener.address().getAddress().isAnyLocalAddress()) {
      throw new GyreException(
          ErrorCode.INVALID_SETTING,
          "Clients cannot connect to "
              + settings.host()
              + ". Give --advertise the name or address that they should use.");
    }
    int port = listener.address().getPort();
    Address forClients = resolve(settings.advertise(), settings.host(), port);
    return new Addresses(
        forClients,
        settings.advertisePeers().isEmpty()
            ? forClients
            : resolve(settings.advertisePeers(), settings.host(), port),
        kafka == null || settings.kafkaPort().equals(BrokerSettings.OFF)
            ? null
            : resolve(
                settings.advertiseKafka(),
                forClients.host(),
                bind(settings.kafkaPort(), listener, kafka)));
  }

  private static int bind(String wanted, Listener listener, Protocol kafka) {
    return Ports.choose(
        wanted,
        BrokerSettings.USUAL_KAFKA_PORT,
        "Kafka's clients are",
        port -> listener.bind(port, "--kafka-port", kafka).getPort());
  }

  private static Address resolve(Optional<Advertised> given, String host, int port) {
    return given
        .map(one -> new Address(one.host(), one.port().orElse(port)))
        .orElse(new Address(host, port));
  }
}
