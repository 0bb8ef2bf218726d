package dev.gyre.cli.access;

import dev.gyre.cli.shell.JsonOption;
import dev.gyre.cli.shell.ServerOption;
import dev.gyre.cli.shell.Shell;
import dev.gyre.cli.shell.Table;
import dev.gyre.client.Admin;
import dev.gyre.protocol.message.Acl;
import dev.gyre.protocol.message.UserInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code gyre acl}. */
@Command(
    name = "acl",
    description = "Grant and revoke rights to topics, groups and the cluster.",
    synopsisSubcommandLabel = "COMMAND")
public final class AclCommand {
  private final Shell shell;

  /** One right, for a script. */
  record Row(String user, String right, String kind, String name) {}

  public AclCommand(Shell shell) {
    this.shell = shell;
  }

  @Command(description = "Give a user rights. The topics and groups need not exist yet.")
  void grant(@Mixin AclArguments given, @Mixin ServerOption server, @Mixin JsonOption json) {
    List<Acl> acls = given.acls();
    UserReport.change(
        shell,
        server,
        json,
        given.user,
        users -> users.grant(given.user, acls),
        "Granted user %s: %s.".formatted(given.user, wordsFor(acls)));
  }

  @Command(description = "Take back rights, as they were granted, and stop what depends on them.")
  void revoke(@Mixin AclArguments given, @Mixin ServerOption server, @Mixin JsonOption json) {
    List<Acl> acls = given.acls();
    var overlapping = new ArrayList<Acl>();
    UserReport.change(
        shell,
        server,
        json,
        given.user,
        users -> {
          // Beforehand, since the caller may be about to give up its own right to ask.
          users.describe(given.user).acls().stream()
              .filter(held -> !acls.contains(held) && acls.stream().anyMatch(held::overlaps))
              .forEach(overlapping::add);
          return users.revoke(given.user, acls);
        },
        "Revoked from user %s: %s.".formatted(given.user, wordsFor(acls)));
    if (!overlapping.isEmpty()) {
      shell.note("It keeps some or all of that through: " + wordsFor(overlapping) + ".");
    }
  }

  @Command(description = "List rights. One who does not administer the cluster sees only its own.")
  void list(
      @Parameters(paramLabel = "USER", arity = "0..1", description = "Only this user's.")
          @Nullable String only,
      @Mixin ServerOption server,
      @Mixin JsonOption json) {
    var rows = new ArrayList<Row>();
    try (Admin admin = server.admin()) {
      for (UserInfo user :
          only == null ? admin.users().list() : List.of(admin.users().describe(only))) {
        for (Acl acl : user.acls()) {
          rows.add(
              new Row(
                  user.name(),
                  acl.right().toString(),
                  acl.resource().kind().toString(),
                  acl.resource().name()));
        }
      }
    }
    var table = new Table("USER", "RIGHT", "KIND", "NAME");
    rows.forEach(
        row ->
            table.row(
                row.user,
                row.right,
                row.kind,
                row.name.isEmpty() && row.kind.endsWith("prefix") ? "''" : row.name));
    json.print(shell, Map.of("acls", rows), table::lines);
  }

  private static String wordsFor(List<Acl> acls) {
    return acls.stream().map(Acl::toString).collect(Collectors.joining(", "));
  }
}
