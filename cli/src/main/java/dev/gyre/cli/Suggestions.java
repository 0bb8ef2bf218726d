package dev.gyre.cli;

import java.util.List;
import java.util.Set;
import org.apache.commons.text.similarity.LevenshteinDistance;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.UnmatchedArgumentException;

/** Finds what a mistyped word stood for. picocli's own guess at an option reads two letters. */
final class Suggestions {
  private static final LevenshteinDistance WITHIN_TWO_EDITS = new LevenshteinDistance(2);

  private Suggestions() {}

  static List<String> of(UnmatchedArgumentException mistake) {
    if (mistake.getUnmatched().isEmpty()) {
      return List.of();
    }
    String typed = mistake.getUnmatched().get(0).split("=", 2)[0];
    CommandSpec command = mistake.getCommandLine().getCommandSpec();
    Set<String> names =
        typed.startsWith("-") ? command.optionsMap().keySet() : command.subcommands().keySet();
    return names.stream()
        .filter(name -> name.length() > 2 && typed.length() > 2)
        .filter(name -> name.startsWith(typed) || WITHIN_TWO_EDITS.apply(typed, name) >= 0)
        .toList();
  }
}
