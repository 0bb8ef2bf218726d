package dev.gyre.cli;

import dev.gyre.broker.settings.Units;
import dev.gyre.cli.access.AclCommand;
import dev.gyre.cli.access.UserCommand;
import dev.gyre.cli.admin.ConfigCommand;
import dev.gyre.cli.admin.GroupCommand;
import dev.gyre.cli.admin.HealthCommand;
import dev.gyre.cli.admin.RecoverCommand;
import dev.gyre.cli.admin.RingCommand;
import dev.gyre.cli.admin.TopicCommand;
import dev.gyre.cli.bench.BenchCommand;
import dev.gyre.cli.rebalance.RebalanceCommand;
import dev.gyre.cli.records.ConsumeCommand;
import dev.gyre.cli.records.LogCommand;
import dev.gyre.cli.records.ProduceCommand;
import dev.gyre.cli.server.BrokerCommand;
import dev.gyre.cli.server.DevCommand;
import dev.gyre.cli.server.ServerCommand;
import dev.gyre.cli.server.ZooKeeperCommand;
import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.ServerOption;
import dev.gyre.cli.shell.Shell;
import dev.gyre.protocol.GyreException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExecutionException;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.RunLast;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;

/** The {@code gyre} command. Every subcommand inherits its options. */
@Command(
    name = "gyre",
    description = "A partitioned message broker. Start with `gyre dev`.",
    versionProvider = Gyre.Version.class,
    synopsisSubcommandLabel = "COMMAND")
public final class Gyre {
  /** In the order of the help. Unlike a constructor reference, a lambda loads no class unused. */
  private static final List<Subcommand> COMMANDS =
      List.of(
          new Subcommand("dev", shell -> new DevCommand(shell)),
          new Subcommand("zookeeper", shell -> new ZooKeeperCommand(shell)),
          new Subcommand("broker", shell -> new BrokerCommand(shell)),
          new Subcommand("topic", shell -> new TopicCommand(shell)),
          new Subcommand("produce", shell -> new ProduceCommand(shell)),
          new Subcommand("consume", shell -> new ConsumeCommand(shell)),
          new Subcommand("group", shell -> new GroupCommand(shell)),
          new Subcommand("ring", shell -> new RingCommand(shell)),
          new Subcommand("rebalance", shell -> new RebalanceCommand(shell)),
          new Subcommand("config", shell -> new ConfigCommand(shell)),
          new Subcommand("health", shell -> new HealthCommand(shell)),
          new Subcommand("user", shell -> new UserCommand(shell)),
          new Subcommand("acl", shell -> new AclCommand(shell)),
          new Subcommand("recover", shell -> new RecoverCommand(shell)),
          new Subcommand("log", shell -> new LogCommand(shell)),
          new Subcommand("bench", shell -> new BenchCommand(shell)),
          new Subcommand("completion", shell -> new CompletionCommand(shell)));

  private record Subcommand(String name, Function<Shell, Object> create) {}

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  @Option(
      names = {"-v", "--verbose"},
      scope = ScopeType.INHERIT,
      description = "Log more, and show stack traces.")
  boolean verbose;

  private Gyre() {}

  public static void main(String[] args) {
    // For every command that it builds, picocli would search for types that no option here has.
    System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
    System.setProperty("picocli.disable.closures", "true");
    System.exit(run(Shell.ofProcess(), args));
  }

  /** Runs one command line, and returns 0 for success, 1 for a failure, 2 for a wrong call. */
  public static int run(Shell shell, String... args) {
    var gyre = new Gyre();
    // Reading a command's annotations takes time, so a call pays only for the one that it names.
    List<Subcommand> named =
        COMMANDS.stream()
            .filter(command -> args.length > 0 && command.name().equals(args[0]))
            .toList();
    CommandLine line = gyre.with(named.isEmpty() ? COMMANDS : named, shell);
    var failures = new FailureReporter(shell, () -> gyre.verbose);
    return line.setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(Duration.class, Gyre::duration)
        .setOut(shell.helpWriter())
        .setErr(shell.err())
        .setParameterExceptionHandler(failures)
        .setExecutionExceptionHandler(failures)
        .setExecutionStrategy(gyre::execute)
        .execute(args);
  }

  static CommandLine withEveryCommand(Shell shell) {
    return new Gyre().with(COMMANDS, shell);
  }

  private CommandLine with(List<Subcommand> commands, Shell shell) {
    var line = new CommandLine(this, new Mixins(shell));
    commands.forEach(command -> line.addSubcommand(command.name(), command.create().apply(shell)));
    return line;
  }

  private int execute(ParseResult parsed) {
    List<CommandLine> path = parsed.asCommandLineList();
    CommandLine called = path.get(path.size() - 1);
    // The JVM has decoded the arguments by now, and the bytes behind a U+FFFD are gone.
    if (parsed.originalArgs().stream().anyMatch(arg -> arg.contains("\uFFFD"))) {
      throw new ExecutionException(
          called,
          "Undecodable argument",
          CommandException.wrongCall(
              "An argument has bytes that are not text in this locale, and Java has lost them."
                  + " Use a UTF-8 locale, such as LC_ALL=C.UTF-8."));
    }
    Logging.configure(called.getCommand() instanceof ServerCommand, verbose);
    return new RunLast().execute(parsed);
  }

  private static Duration duration(String text) {
    try {
      return Units.parseDuration(text);
    } catch (GyreException e) {
      throw new TypeConversionException(e.getMessage());
    }
  }

  /** Gives the mixins that read variables the shell's. */
  private record Mixins(Shell shell) implements CommandLine.IFactory {
    @Override
    public <K> K create(Class<K> type) throws Exception {
      return type == ServerOption.class
          ? type.cast(new ServerOption(shell.environment()))
          : CommandLine.defaultFactory().create(type);
    }
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() throws IOException {
      var build = new Properties();
      try (InputStream in = Gyre.class.getResourceAsStream("version.properties")) {
        build.load(Objects.requireNonNull(in));
      }
      return new String[] {"gyre " + build.getProperty("version")};
    }
  }
}
