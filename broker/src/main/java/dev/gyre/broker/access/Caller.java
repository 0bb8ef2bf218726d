package dev.gyre.broker.access;

import java.util.UUID;

/**
 * Who is at the other end of a connection. That of a user comes from its {@link Account}.
 *
 * @param credential what a user had when it logged in. The login is void once that changes.
 */
public record Caller(Kind kind, String name, UUID credential) {
  static final UUID FIXED = new UUID(0, 0);

  /** Has not logged in. It may do everything on a broker that is not secured, and else nothing. */
  public static final Caller ANYONE = new Caller(Kind.ANYONE, "anyone", FIXED);

  /** Has proved that it knows the cluster's secret. */
  public static final Caller BROKER = new Caller(Kind.BROKER, "a broker", FIXED);

  /** What a login has shown. */
  public enum Kind {
    ANYONE,
    USER,
    BROKER
  }

  @Override
  public String toString() {
    return kind == Kind.USER ? "user " + name : name;
  }
}
