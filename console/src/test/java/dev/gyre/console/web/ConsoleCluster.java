package dev.gyre.console.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.broker.disk.LocalDisk;
import dev.gyre.client.Admin;
import dev.gyre.client.Credentials;
import dev.gyre.client.Serdes;
import dev.gyre.console.ServedCluster;
import dev.gyre.producer.Producer;
import dev.gyre.protocol.message.Resource;
import dev.gyre.protocol.message.Right;
import dev.gyre.testsupport.SecuredFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A cluster in which nothing moves by itself, and the ways in that the console's tests share. */
record ConsoleCluster(ServedCluster served, @Nullable SecuredFiles files) implements AutoCloseable {
  static final String PASSWORD = "the-password-of-every-user";

  static ConsoleCluster open(Path root, int brokers) throws IOException {
    return open(root, brokers, Map.of());
  }

  static ConsoleCluster open(Path root, int brokers, Map<String, String> settings)
      throws IOException {
    return new ConsoleCluster(new ServedCluster(root, 0), null).with(brokers, settings);
  }

  static ConsoleCluster secured(Path root, int brokers) throws IOException {
    var files = new SecuredFiles(root);
    return new ConsoleCluster(new ServedCluster(root, 0, files), files).with(brokers, Map.of());
  }

  private ConsoleCluster with(int brokers, Map<String, String> settings) {
    IntStream.rangeClosed(1, brokers).forEach(id -> start(id, settings));
    admin()
        .alterSettings(
            Map.of("auto-rebalance", "false", "default-replicas", "" + Math.min(3, brokers)));
    return this;
  }

  void start(int id, Map<String, String> settings) {
    served.start(id, settings, new LocalDisk());
  }

  Admin admin() {
    return served.admin();
  }

  /** Of broker 1, which is the one that the tests ask. */
  String url() {
    return served.url(1);
  }

  Api api() {
    return new Api(served.http(1));
  }

  Api api(String user) {
    return new Api(served.http(1).as(user, PASSWORD));
  }

  /** Adds a user who may read the resources. */
  void addUser(String name, Resource... readable) {
    admin().users().create(name, PASSWORD);
    Arrays.stream(readable).forEach(resource -> admin().users().grant(name, resource, Right.READ));
  }

  Admin logIn(String user, String password) {
    return Admin.connect(
        served.servers(),
        Credentials.password(user, password).trusting(files.authority().certificate()));
  }

  Producer<byte[], byte[]> producer() {
    return Producer.builder(served.servers(), Serdes.bytes(), Serdes.bytes())
        .credentials(served.credentials())
        .connect();
  }

  /** Sends {@code value-0} and so on, under keys that repeat. */
  void fill(String topic, int count) {
    try (var producer = served.producer().connect()) {
      IntStream.range(0, count).forEach(i -> producer.send(topic, "key-" + i % 23, "value-" + i));
    }
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  @Override
  public void close() {
    served.close();
  }
}
