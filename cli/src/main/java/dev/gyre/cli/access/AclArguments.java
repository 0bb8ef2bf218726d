package dev.gyre.cli.access;

import dev.gyre.cli.shell.CommandException;
import dev.gyre.protocol.message.Acl;
import dev.gyre.protocol.message.Resource;
import dev.gyre.protocol.message.Right;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The mixin that names a user, some rights, and what they are to. */
final class AclArguments {
  @Parameters(index = "0", paramLabel = "USER", description = "The user's name.")
  String user = "";

  @Parameters(
      index = "1",
      arity = "1",
      split = ",",
      paramLabel = "RIGHT",
      description = "Any of read, write and admin.")
  List<Right> rights = new ArrayList<>();

  @Option(names = "--topic", paramLabel = "NAME", description = "The topic of this name.")
  List<String> topics = new ArrayList<>();

  @Option(
      names = "--topic-prefix",
      paramLabel = "PREFIX",
      description = "Every topic whose name starts so. '' is all topics.")
  List<String> topicPrefixes = new ArrayList<>();

  @Option(names = "--group", paramLabel = "NAME", description = "The group of this name.")
  List<String> groups = new ArrayList<>();

  @Option(
      names = "--group-prefix",
      paramLabel = "PREFIX",
      description = "Every group whose name starts so. '' is all groups.")
  List<String> groupPrefixes = new ArrayList<>();

  @Option(names = "--cluster", description = "The cluster: its settings, moves and users.")
  boolean cluster;

  /** Each of the rights to each of the resources. */
  List<Acl> acls() {
    List<Acl> acls =
        Stream.of(
                topics.stream().map(Resource::topic),
                topicPrefixes.stream().map(Resource::topicPrefix),
                groups.stream().map(Resource::group),
                groupPrefixes.stream().map(Resource::groupPrefix),
                Stream.of(Resource.CLUSTER).filter(only -> cluster))
            .flatMap(resources -> resources)
            .flatMap(resource -> resource.acls(rights.toArray(Right[]::new)).stream())
            .toList();
    if (acls.isEmpty()) {
      throw CommandException.wrongCall(
          "Name the rights, and what they are to: --topic, --topic-prefix, --group, --group-prefix or --cluster.");
    }
    return acls;
  }
}
