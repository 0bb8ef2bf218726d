package dev.gyre.examples;

import dev.gyre.client.Serdes;
import dev.gyre.producer.Producer;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.UUID;

/** Places some random orders. */
public final class Shop {
  private static final int CUSTOMERS = 50;

  private Shop() {}

  public static void main(String[] args) {
    if (args.length != 1 || !args[0].matches("\\d{1,9}")) {
      System.err.println("Usage: Shop NUMBER_OF_ORDERS");
      System.exit(2);
    }
    int count = Integer.parseInt(args[0]);
    String servers = System.getenv().getOrDefault("GYRE_SERVER", "127.0.0.1:7400");
    var random = new Random();

    // Closing waits until every order is stored, and throws if one is not.
    try (Producer<String, Order> orders =
        Producer.builder(servers, Serdes.string(), Serdes.kryo(Order.class)).connect()) {
      for (int i = 0; i < count; i++) {
        Order order = randomOrder(random);
        orders.send(Order.TOPIC, order.customer(), order);
      }
    }
    System.out.println("Placed " + count + " orders.");
  }

  private static Order randomOrder(Random random) {
    return new Order(
        UUID.randomUUID(),
        "customer-" + random.nextInt(CUSTOMERS),
        Instant.now(),
        List.of(
            new Order.Line("tea", 1 + random.nextInt(5), new BigDecimal("4.50")),
            new Order.Line("cup", 1 + random.nextInt(2), new BigDecimal("12.00"))));
  }
}
