package dev.gyre.cli;

import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.Shell;
import dev.gyre.protocol.GyreException;
import java.util.List;
import java.util.function.BooleanSupplier;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IExecutionExceptionHandler;
import picocli.CommandLine.IParameterExceptionHandler;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns whatever stopped a command into a message and an exit code. */
final class FailureReporter implements IParameterExceptionHandler, IExecutionExceptionHandler {
  private final Shell shell;
  private final BooleanSupplier verbose;

  FailureReporter(Shell shell, BooleanSupplier verbose) {
    this.shell = shell;
    this.verbose = verbose;
  }

  @Override
  public int handleParseException(ParameterException mistake, String[] args) {
    CommandLine command = mistake.getCommandLine();
    shell.note("gyre: " + mistake.getMessage());
    if (mistake instanceof UnmatchedArgumentException unmatched) {
      List<String> near = Suggestions.of(unmatched);
      if (!near.isEmpty()) {
        shell.note("Did you mean " + String.join(" or ", near) + "?");
      }
    } else if (!command.getSubcommands().isEmpty()) {
      command.usage(shell.err());
      return ExitCode.USAGE;
    }
    shell.note("See `" + command.getCommandSpec().qualifiedName() + " --help`.");
    return ExitCode.USAGE;
  }

  @Override
  public int handleExecutionException(Exception failure, CommandLine command, ParseResult parsed) {
    if (failure instanceof Shell.ReaderLeft) {
      return ExitCode.OK;
    }
    shell.note("gyre: " + CommandException.describe(failure));
    if (verbose.getAsBoolean()) {
      failure.printStackTrace(shell.err());
    }
    return isWrongCall(failure) ? ExitCode.USAGE : ExitCode.SOFTWARE;
  }

  private static boolean isWrongCall(Exception failure) {
    if (failure instanceof GyreException refusal) {
      return switch (refusal.code()) {
        case INVALID_SETTING, INVALID_TOPIC_NAME, INVALID_REQUEST -> true;
        default -> false;
      };
    }
    return failure instanceof CommandException known && known.isWrongCall();
  }
}
