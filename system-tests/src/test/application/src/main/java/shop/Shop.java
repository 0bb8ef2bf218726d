package shop;

import dev.gyre.client.Admin;
import dev.gyre.client.Credentials;
import dev.gyre.client.Serdes;
import dev.gyre.consumer.Consumer;
import dev.gyre.producer.Producer;
import dev.gyre.protocol.Compression;
import io.netty.util.Version;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** Prints the versions of Netty that it runs on, and an order that it sent with each codec. */
public final class Shop {
  record Order(String item, int quantity) {}

  private Shop() {}

  /** Takes a server and a topic, and for a secured cluster the authority's certificate. */
  public static void main(String[] args) {
    String server = args[0];
    String topic = args[1];
    Credentials login =
        args.length == 2
            ? Credentials.none()
            : Credentials.password("admin", System.getenv("PASSWORD")).trusting(Path.of(args[2]));
    Version.identify().values().stream()
        .map(Version::artifactVersion)
        .distinct()
        .forEach(version -> System.out.println("Netty " + version));

    var orders = Serdes.kryo(Order.class);
    try (var admin = Admin.connect(server, login)) {
      admin.createTopic(topic, 1, 1, Map.of());
    }
    for (Compression codec : Compression.values()) {
      try (var producer =
          Producer.builder(server, Serdes.string(), orders)
              .credentials(login)
              .compression(codec)
              .connect()) {
        producer.send(topic, codec.name(), new Order("tea".repeat(1000), 2));
      }
    }
    try (var consumer =
        Consumer.builder(server, Serdes.string(), orders)
            .credentials(login)
            .group(topic)
            .topics(topic)
            .connect()) {
      for (int left = Compression.values().length; left > 0; consumer.commit()) {
        for (var message : consumer.poll(Duration.ofSeconds(1))) {
          System.out.println(message.key() + " " + message.value().quantity());
          left--;
        }
      }
    }
  }
}
