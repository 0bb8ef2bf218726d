package dev.gyre.cli.access;

import dev.gyre.broker.settings.Units;
import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.ConfirmOption;
import dev.gyre.cli.shell.JsonOption;
import dev.gyre.cli.shell.ServerOption;
import dev.gyre.cli.shell.Shell;
import dev.gyre.cli.shell.Table;
import dev.gyre.client.Admin;
import dev.gyre.client.UserAdmin;
import dev.gyre.protocol.message.UserInfo;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code gyre user}. */
@Command(
    name = "user",
    description = "Create and delete users, and set their passwords and quotas.",
    synopsisSubcommandLabel = "COMMAND")
public final class UserCommand {
  private static final String UNLIMITED = "unlimited";

  private final Shell shell;

  /** A user, for a script. A rate is in bytes a second, and null for no limit. */
  record Row(
      String user,
      boolean hasPassword,
      int acls,
      @Nullable Long produceRate,
      @Nullable Long consumeRate) {}

  public UserCommand(Shell shell) {
    this.shell = shell;
  }

  @Command(description = "Create a user. It has no rights until `gyre acl grant` gives it some.")
  void create(@Mixin NewLogin login, @Mixin ServerOption server, @Mixin JsonOption json) {
    Function<UserAdmin, List<Integer>> change =
        login.read(shell, UserAdmin::create, UserAdmin::createWithoutPassword);
    UserReport.change(
        shell,
        server,
        json,
        login.user,
        change,
        "Created user %s. `gyre acl grant %1$s read,write --topic NAME` gives it rights."
            .formatted(login.user));
  }

  @Command(description = "Give a user another password, or none, and close its connections.")
  void password(@Mixin NewLogin login, @Mixin ServerOption server, @Mixin JsonOption json) {
    String done =
        "%s the password of user %s, and closed its connections."
            .formatted(login.certificateOnly ? "Removed" : "Changed", login.user);
    UserReport.change(
        shell,
        server,
        json,
        login.user,
        login.read(shell, UserAdmin::setPassword, UserAdmin::removePassword),
        done);
  }

  @Command(
      description = "Limit the bytes a second that a user may send to each broker, or get from it.")
  void quota(
      @Parameters(paramLabel = "USER", description = "The user's name.") String user,
      @Option(names = "--produce", paramLabel = "RATE", description = "Such as 10MB, or unlimited.")
          @Nullable String produce,
      @Option(names = "--consume", paramLabel = "RATE", description = "Such as 10MB, or unlimited.")
          @Nullable String consume,
      @Mixin ServerOption server,
      @Mixin JsonOption json) {
    if (produce == null && consume == null) {
      throw CommandException.wrongCall(
          "Give --produce, --consume or both. `gyre user list` shows the quotas.");
    }
    long produceRate = parseRate(produce);
    long consumeRate = parseRate(consume);
    UserReport.change(
        shell,
        server,
        json,
        user,
        users -> users.setQuotas(user, produceRate, consumeRate),
        "Set the quotas of user " + user + ".");
  }

  @Command(description = "Delete a user with its rights, and close its connections.")
  void delete(
      @Parameters(paramLabel = "USER", description = "The user's name.") String user,
      @Mixin ConfirmOption confirm,
      @Mixin ServerOption server,
      @Mixin JsonOption json)
      throws IOException {
    confirm.checkPossible(shell, "Deleting user " + user);
    confirm.beforeDeleting(
        shell,
        () -> {
          try (Admin admin = server.admin()) {
            admin.users().describe(user);
          }
        },
        "Delete user " + user + " and its rights?");
    UserReport.change(
        shell, server, json, user, users -> users.delete(user), "Deleted user " + user + ".");
  }

  @Command(
      description = "List the users. One who does not administer the cluster sees only itself.")
  void list(@Mixin ServerOption server, @Mixin JsonOption json) {
    var rows = new ArrayList<Row>();
    try (Admin admin = server.admin()) {
      for (UserInfo user : admin.users().list()) {
        rows.add(
            new Row(
                user.name(),
                user.hasPassword(),
                user.acls().size(),
                limitOf(user.produceRate()),
                limitOf(user.consumeRate())));
      }
    }
    var table = new Table("USER", "LOGIN", "ACLS", "PRODUCE", "CONSUME");
    rows.forEach(
        row ->
            table.row(
                row.user,
                row.hasPassword ? "password" : "certificate",
                row.acls,
                formatRate(row.produceRate),
                formatRate(row.consumeRate)));
    json.print(shell, Map.of("users", rows), table::lines);
  }

  /** 0 leaves a rate as it is. */
  private static long parseRate(@Nullable String text) {
    if (text == null) {
      return 0;
    }
    long rate =
        text.equals(UNLIMITED) ? UserInfo.UNLIMITED : Units.parseBytes(text.replaceAll("/s$", ""));
    if (rate == 0) {
      throw CommandException.wrongCall(
          "A quota cannot be 0. `unlimited` lifts it, and `gyre acl revoke` stops a user.");
    }
    return rate;
  }

  private static @Nullable Long limitOf(long rate) {
    return rate == UserInfo.UNLIMITED ? null : rate;
  }

  private static String formatRate(@Nullable Long limit) {
    return limit == null ? UNLIMITED : Units.formatBytes(limit) + "/s";
  }
}
