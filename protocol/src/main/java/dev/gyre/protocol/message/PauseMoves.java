package dev.gyre.protocol.message;

/** Cancels every unfinished move and stops the automatic ones, or allows those again. */
public record PauseMoves(boolean paused) implements Command {
  @Override
  public void write(FieldWriter out) {
    out.putBoolean(paused);
  }
}
