package dev.gyre.zookeeper;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;

/**
 * Keeps Gyre's nodes to those who have its password. The server turns the ACL {@code auth} into the
 * identities of the session that sets it, so nothing here depends on how the server hashes them.
 */
final class Protection implements ACLProvider {
  private static final int ANY_VERSION = -1;

  // These come with a session's certificate or ticket, so they differ from broker to broker.
  private static final Set<String> PERSONAL_SCHEMES = Set.of("x509", "sasl");

  @Override
  public List<ACL> getDefaultAcl() {
    return ZooDefs.Ids.CREATOR_ALL_ACL;
  }

  @Override
  public List<ACL> getAclForPath(String path) {
    return getDefaultAcl();
  }

  /**
   * Protects the nodes that were made without a password, or with another. A parent comes before
   * its children are listed, so nobody can add one unseen.
   */
  static void extendToAll(NodeReader reader) {
    List<String> level = List.of(IdentityNode.PATH);
    protect(reader, level);
    Set<Id> wanted = admitted(acls(reader, level).getOrDefault(IdentityNode.PATH, List.of()));
    while (!level.isEmpty()) {
      level = reader.children(level);
      Map<String, List<ACL>> found = acls(reader, level);
      found.values().removeIf(acl -> admitted(acl).equals(wanted));
      protect(reader, List.copyOf(found.keySet()));
    }
  }

  private static Set<Id> admitted(List<ACL> acl) {
    return acl.stream()
        .map(ACL::getId)
        .filter(id -> !PERSONAL_SCHEMES.contains(id.getScheme()))
        .collect(Collectors.toSet());
  }

  private static Map<String, List<ACL>> acls(NodeReader reader, List<String> paths) {
    return reader.ask(
        paths,
        (path, answer) ->
            reader
                .handle()
                .getACL(
                    path,
                    null,
                    (code, at, context, acl, stat) ->
                        NodeReader.settle(answer, code, at, () -> acl),
                    null));
  }

  private static void protect(NodeReader reader, List<String> paths) {
    reader.ask(
        paths,
        (String path, CompletableFuture<Optional<String>> answer) ->
            reader
                .handle()
                .setACL(
                    path,
                    ZooDefs.Ids.CREATOR_ALL_ACL,
                    ANY_VERSION,
                    (code, at, context, stat) -> NodeReader.settle(answer, code, at, () -> at),
                    null));
  }
}
