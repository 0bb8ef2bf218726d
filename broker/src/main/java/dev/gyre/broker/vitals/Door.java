package dev.gyre.broker.vitals;

/** A broker's listeners. */
public enum Door {
  NATIVE,
  KAFKA,
  HTTP
}
