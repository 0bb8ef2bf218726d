package dev.gyre.cli.admin;

import dev.gyre.cli.shell.JsonOption;
import dev.gyre.cli.shell.ServerOption;
import dev.gyre.cli.shell.Shell;
import dev.gyre.cli.shell.Table;
import dev.gyre.client.Admin;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code gyre config}. */
@Command(
    name = "config",
    description = "Show and change the cluster's settings.",
    synopsisSubcommandLabel = "COMMAND")
public final class ConfigCommand {
  private final Shell shell;

  public ConfigCommand(Shell shell) {
    this.shell = shell;
  }

  @Command(description = "Show every setting, at its value or default.")
  void list(@Mixin ServerOption server, @Mixin JsonOption json) {
    try (Admin admin = server.admin()) {
      Map<String, String> settings = new TreeMap<>(admin.settings());
      var table = new Table("SETTING", "VALUE");
      settings.forEach(table::row);
      json.print(shell, settings, table::lines);
    }
  }

  @Command(description = "Change settings while the cluster runs.")
  void set(
      @Parameters(paramLabel = "K=V", arity = "1..*", description = "A cluster setting.")
          Map<String, String> settings,
      @Mixin ServerOption server) {
    try (Admin admin = server.admin()) {
      admin.alterSettings(settings);
    }
    shell.note("Set " + String.join(", ", settings.keySet()) + ".");
  }
}
