package dev.gyre.console.http;

/** Answers requests for a path. Several threads call it at once, and it may block for a while. */
@FunctionalInterface
public interface Route {
  /** A {@code GyreException} becomes the status that fits its code, with its message as text. */
  Response answer(Request request);
}
