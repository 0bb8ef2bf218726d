package dev.gyre.system.process;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;

/** The code in the README, as a reader would copy it. */
record Readme(String text) {
  static Readme read() throws IOException {
    return new Readme(Files.readString(Terminal.CHECKOUT.resolve("README.md")));
  }

  /** The shell commands above the first subheading. */
  List<String> firstCommands() {
    String firstScreen = text.substring(0, text.indexOf("\n## "));
    return blocks(firstScreen, "sh").stream().flatMap(String::lines).toList();
  }

  String javaExample() {
    return blocks(text, "java").get(0);
  }

  static List<String> blocks(String markdown, String language) {
    return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
        .matcher(markdown)
        .results()
        .map(block -> block.group(1))
        .toList();
  }
}
