package dev.gyre.protocol.message;

import java.util.Map;

/** Asks any broker for the cluster's settings. */
public record FetchSettings() implements Request<FetchSettings.Reply> {
  @Override
  public Class<Reply> replyType() {
    return Reply.class;
  }

  @Override
  public void write(FieldWriter out) {}

  /** Every setting, at its value or default, as a user would type it. */
  public record Reply(Map<String, String> settings) implements Control {
    static Reply read(FieldReader in) {
      return new Reply(in.getMap());
    }

    @Override
    public void write(FieldWriter out) {
      out.putMap(settings);
    }
  }
}
