package dev.gyre.broker.settings;

import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.StringEscapeUtils;

/** Makes a user's text safe to repeat in a message or a log. */
public final class Text {
  private static final int MAX_QUOTED_CHARS = 260;

  private Text() {}

  /** The text in quotes, cut short if it is long, with control characters escaped. */
  public static String quote(String text) {
    return '"' + StringEscapeUtils.escapeJava(StringUtils.abbreviate(text, MAX_QUOTED_CHARS)) + '"';
  }
}
