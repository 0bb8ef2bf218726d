package dev.gyre.examples;

import static java.util.Objects.requireNonNull;

import dev.gyre.client.Serdes;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Message;
import dev.gyre.producer.Producer;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Turns orders into invoices until it is stopped. Any number of these share the orders. */
public final class Billing {
  private static final Duration POLL = Duration.ofMillis(200);

  private Billing() {}

  public static void main(String[] args) {
    String servers = System.getenv().getOrDefault("GYRE_SERVER", "127.0.0.1:7400");

    // On Ctrl-C or SIGTERM the JVM waits for the hook, and the hook for the last commit.
    var stop = new CompletableFuture<Void>();
    var stopped = new CompletableFuture<Void>();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  stop.complete(null);
                  stopped.join();
                }));

    try (Producer<String, Invoice> invoices =
            Producer.builder(servers, Serdes.string(), Serdes.kryo(Invoice.class)).connect();
        Consumer<String, Order> orders =
            Consumer.builder(servers, Serdes.string(), Serdes.kryo(Order.class))
                .group("billing")
                .topics(Order.TOPIC)
                .connect()) {
      while (!stop.isDone()) {
        List<Message<String, Order>> batch = orders.poll(POLL);
        if (!batch.isEmpty()) {
          bill(batch, invoices);
          commit(orders);
        }
      }
    } finally {
      stopped.complete(null);
    }
  }

  /** Returns once the invoices are stored, so that no order is committed without one. */
  private static void bill(List<Message<String, Order>> batch, Producer<String, Invoice> invoices) {
    List<Invoice> made =
        batch.stream().map(message -> Invoice.of(requireNonNull(message.value()))).toList();
    made.forEach(invoice -> invoices.send(Invoice.TOPIC, invoice.order().toString(), invoice));
    invoices.flush();
    made.forEach(System.out::println);
  }

  private static void commit(Consumer<String, Order> orders) {
    try {
      orders.commit();
    } catch (GyreException e) {
      if (e.code() != ErrorCode.NOT_MEMBER) {
        throw e;
      }
      // It was frozen or cut off. The batch is billed again, and the next poll rejoins the group.
      System.err.println(e.getMessage());
    }
  }
}
