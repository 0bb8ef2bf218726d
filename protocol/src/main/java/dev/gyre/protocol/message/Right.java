package dev.gyre.protocol.message;

import java.util.Locale;

/** What a user may do with something. No right implies another, and each lets the user see it. */
public enum Right {
  /** A topic: consume it. A group: be a member, and commit. The cluster: see all but records. */
  READ,
  /** A topic: produce to it. A group: reset its offsets. */
  WRITE,
  /**
   * A topic: create, change and delete it. A group: delete it. The cluster: change it, and its
   * users.
   */
  ADMIN;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
