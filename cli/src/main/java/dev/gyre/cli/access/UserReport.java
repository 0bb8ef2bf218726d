package dev.gyre.cli.access;

import dev.gyre.cli.shell.JsonOption;
import dev.gyre.cli.shell.ServerOption;
import dev.gyre.cli.shell.Shell;
import dev.gyre.cli.shell.Table;
import dev.gyre.client.Admin;
import dev.gyre.client.UserAdmin;
import java.util.List;
import java.util.function.Function;

/** Makes a change of a user, and says what came of it. */
final class UserReport {
  /**
   * A change, for a script.
   *
   * @param unconfirmed the brokers on which it may not be in force yet
   */
  record Changed(String user, List<Integer> unconfirmed) {}

  private UserReport() {}

  static void change(
      Shell shell,
      ServerOption server,
      JsonOption json,
      String user,
      Function<UserAdmin, List<Integer>> change,
      String done) {
    List<Integer> unconfirmed;
    try (Admin admin = server.admin()) {
      unconfirmed = change.apply(admin.users());
    }
    shell.note(done);
    if (!unconfirmed.isEmpty()) {
      shell.note(
          "The change is stored, but brokers %s have not confirmed it. Until they hear from ZooKeeper, they go by what they knew. See `gyre health`."
              .formatted(Table.cell(unconfirmed)));
    }
    json.print(shell, new Changed(user, unconfirmed), List::of);
  }
}
