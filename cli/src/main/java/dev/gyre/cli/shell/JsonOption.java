package dev.gyre.cli.shell;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.util.List;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** The mixin that lets a script have a command's result as JSON. */
public final class JsonOption {
  @Option(names = "--json", description = "Print one line of JSON.")
  boolean json;

  public boolean isSet() {
    return json;
  }

  /** Prints the result, made of records, maps and lists, as JSON if asked, or else the text. */
  public void print(Shell shell, Object result, Supplier<List<String>> text) {
    shell.print(json ? List.of(Encoder.encode(result)) : text.get());
  }

  /** A class of its own, so that Jackson is loaded only when it is used. */
  private static final class Encoder {
    static String encode(Object result) {
      try {
        return JsonMapper.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .build()
            .writeValueAsString(result);
      } catch (JsonProcessingException e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
