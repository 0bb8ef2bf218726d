package dev.gyre.broker.settings;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The address that clients are told to use. Without a port, they get the one that is bound. */
public record Advertised(String host, OptionalInt port) {
  private static final Pattern FORM =
      Pattern.compile("(?:([\\w.-]{1,253})|\\[([\\w:.%]{2,64})])(?::(\\d{1,5}))?");

  static Advertised parse(String text) {
    Matcher form = FORM.matcher(text);
    if (!form.matches()) {
      throw new GyreException(ErrorCode.INVALID_SETTING, "Not HOST or HOST:PORT.");
    }
    return new Advertised(
        form.group(1) != null ? form.group(1) : form.group(2),
        form.group(3) == null
            ? OptionalInt.empty()
            : OptionalInt.of(Integer.parseInt(form.group(3))));
  }

  boolean isDialable() {
    return port.stream().allMatch(number -> number >= 1 && number <= 65_535)
        && !host.equals("0.0.0.0")
        && !host.equals("::");
  }
}
