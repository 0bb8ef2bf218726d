package dev.gyre.zookeeper;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A user, with its rights and quotas.
 *
 * @param credential changes with the password, and differs from that of any earlier user of the
 *     name. A login holds for as long as it stays the same.
 * @param verifier what checks its password; null if it logs in by certificate only
 * @param produceRate bytes a second at each broker, or {@link Long#MAX_VALUE} for no limit
 */
public record UserNode(
    String name,
    UUID credential,
    @Nullable String verifier,
    List<Grant> grants,
    long produceRate,
    long consumeRate)
    implements Node {

  /** A right, such as {@code READ}, to a kind of resource, such as {@code TOPIC_PREFIX}. */
  public record Grant(String right, String kind, String name) {}

  public UserNode withLogin(UUID newCredential, @Nullable String newVerifier) {
    return new UserNode(name, newCredential, newVerifier, grants, produceRate, consumeRate);
  }

  public UserNode withGrants(List<Grant> others) {
    return new UserNode(name, credential, verifier, others, produceRate, consumeRate);
  }

  public UserNode withRates(long produce, long consume) {
    return new UserNode(name, credential, verifier, grants, produce, consume);
  }

  @Override
  public String path() {
    return UserCountNode.PATH + "/" + name;
  }

  /** Without the verifier, which would let a password be guessed at leisure. */
  @Override
  public String toString() {
    return "user " + name;
  }
}
