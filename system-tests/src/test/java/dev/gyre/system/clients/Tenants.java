package dev.gyre.system.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.gyre.client.Admin;
import dev.gyre.client.Credentials;
import dev.gyre.client.UserAdmin;
import dev.gyre.client.net.ClusterLink;
import dev.gyre.consumer.Consumer;
import dev.gyre.producer.Producer;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Resource;
import dev.gyre.protocol.message.Right;
import dev.gyre.testsupport.SecuredFiles;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.AbstractStringAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** A secured cluster of two brokers, and the users of it. */
final class Tenants implements AutoCloseable {
  /** Longer than any test may take, so a client that retried a refusal would fail its test. */
  private static final Duration FOREVER = Duration.ofHours(1);

  final SecuredFiles files;
  final LocalCluster cluster;
  final UserAdmin users;
  private final AtomicInteger count = new AtomicInteger();

  Tenants(Path root) throws Exception {
    files = new SecuredFiles(root.resolve("files"));
    cluster = LocalCluster.secured(root, files);
    cluster.start(1);
    cluster.start(2);
    users = cluster.admin().users();
  }

  /** One of the users. */
  final class User {
    final String name;
    final Credentials credentials;

    User(String name, String password) {
      this.name = name;
      credentials = Credentials.password(name, password).trusting(files.authority().certificate());
    }

    User with(Resource resource, Right... rights) {
      users.grant(name, resource, rights);
      return this;
    }

    void loses(Resource resource, Right... rights) {
      users.revoke(name, resource, rights);
    }

    Admin admin() {
      return Admin.connect(cluster.servers(), credentials, FOREVER);
    }

    Producer.Builder<String, String> producer() {
      return cluster.producer().credentials(credentials).deliveryTimeout(Duration.ofMinutes(5));
    }

    Consumer.Builder<String, String> consumer() {
      return cluster.consumer().credentials(credentials).timeout(FOREVER);
    }

    ClusterLink link() {
      return ClusterLink.connect(Address.parseAll(cluster.servers()), credentials, "test");
    }
  }

  /** It has no rights. */
  User newUser() {
    String name = "user-" + count.incrementAndGet();
    users.create(name, "password of " + name);
    return new User(name, "password of " + name);
  }

  /** Asserts the code, and offers the message. */
  static AbstractStringAssert<?> assertFails(ErrorCode code, ThrowingCallable call) {
    Throwable thrown = catchThrowable(call);
    assertThat(thrown).as("the failure").isNotNull();
    GyreException failure = GyreException.from(thrown);
    assertThat(failure.code()).as(failure.toString()).isEqualTo(code);
    return assertThat(failure.getMessage());
  }

  @Override
  public void close() throws Exception {
    cluster.close();
  }
}
