package dev.gyre.broker.access;

import dev.gyre.protocol.message.Acl;
import dev.gyre.protocol.message.Resource;
import dev.gyre.protocol.message.Right;
import dev.gyre.zookeeper.UserNode;
import java.util.List;
import java.util.stream.Stream;

/** Turns ACLs into their stored form, and back. */
final class Grants {
  private Grants() {}

  static UserNode.Grant of(Acl acl) {
    return new UserNode.Grant(
        acl.right().name(), acl.resource().kind().name(), acl.resource().name());
  }

  /** A right or a kind that this version does not know grants nothing. */
  static List<Acl> aclsOf(UserNode user) {
    return user.grants().stream().flatMap(Grants::parse).toList();
  }

  private static Stream<Acl> parse(UserNode.Grant grant) {
    try {
      return Stream.of(
          new Acl(
              Right.valueOf(grant.right()),
              new Resource(Resource.Kind.valueOf(grant.kind()), grant.name())));
    } catch (IllegalArgumentException unknown) {
      return Stream.empty();
    }
  }
}
